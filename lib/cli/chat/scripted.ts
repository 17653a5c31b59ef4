// Turns the options for scripts and for one run into what a chat takes.
import { randomUUID } from 'node:crypto';
import { messageOf, UsageError } from '../../base/errors.js';
import type { Wishes } from '../../headless/one-shot.js';
import { formatResult, type RunResult } from '../../headless/result.js';
import { ENDING_SIGNALS, EXIT, exitCodeFor } from '../../protocol/conventions.js';
import { useProfile } from '../options.js';
import { warn } from '../output.js';
import type { RunOptions } from '../program/run-options.js';
import type { ChatOptions } from './chat.js';

type Chat = (options: ChatOptions) => Promise<number>;

export async function runChat(
  chat: Chat,
  options: ChatOptions & RunOptions & { profile?: string },
  prompt?: string,
): Promise<number> {
  const start = async (result?: Wishes['result']) => {
    await useProfile(options.profile);
    return chat(await chatOptionsOf(options, prompt, result));
  };
  if (!options.resultJson) return start();

  // However it ends, there is one object.
  const print = (result: RunResult) => new Promise((resolve) => process.stdout.write(formatResult(result), resolve));
  const onSignal = (signal: NodeJS.Signals) => {
    const code = exitCodeFor(signal);
    void print({ outcome: 'interrupted', code }).then(() => process.exit(code));
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, onSignal);
  let taken: RunResult | undefined;
  try {
    return await start({
      onStart: () => ENDING_SIGNALS.forEach((signal) => process.off(signal, onSignal)),
      take: (result) => void print((taken = result)),
    });
  } catch (error) {
    if (!taken) await print({ outcome: 'failed', code: EXIT.failed, error: messageOf(error) });
    throw error;
  }
}

async function chatOptionsOf(
  options: ChatOptions & RunOptions,
  prompt: string | undefined,
  result: Wishes['result'],
): Promise<ChatOptions> {
  const { approvals, allow, deny, maxCost, appendSystemPrompt, mcpConfig, set = [], jsonSchema } = options;
  const shaped = result ? '--result-json' : jsonSchema !== undefined && '--json-schema';
  if (prompt && (options.z ?? options.query ?? options.bg) !== undefined)
    throw new UsageError('There are two prompts; put all of it in one pair of quotes.');
  if (shaped && (options.json || options.bg !== undefined || options.command))
    throw new UsageError(`${shaped} prints the one answer of -z; drop ${options.json ? '--json' : 'it here'}.`);
  if (options.yolo && approvals && approvals !== 'off')
    throw new UsageError(`--yolo and --approvals ${approvals} both say what asks; use one.`);

  // The run's own cap takes the place of the usual bound.
  const settings = [...(maxCost ? ['spending.unattended_usd=0'] : []), ...set];
  const overrides = {
    // As --yolo, it stays off once the user has switched it off.
    approvals: approvals === 'off' ? 'manual' : approvals,
    allow,
    deny,
    max_cost_usd: maxCost,
    run_id: maxCost ? randomUUID() : undefined,
    append_system_prompt: appendSystemPrompt,
    settings: settings.length > 0 ? settings : undefined,
  };
  const schema =
    jsonSchema === undefined
      ? undefined
      : (await import('../../headless/answer-schema.js')).readAnswerSchema(jsonSchema, warn);
  return {
    ...options,
    query: prompt ?? options.query,
    quiet: options.quiet || Boolean(shaped),
    yolo: options.yolo || approvals === 'off' || undefined,
    forRun: {
      overrides: Object.values(overrides).some(Boolean) ? overrides : undefined,
      mcp_servers: mcpConfig && (await (await import('./mcp-config.js')).readMcpConfig(mcpConfig)),
    },
    wishes: { schema, result },
  };
}
