// Shell checks that must pass before a goal is judged.
import { USUAL_RESULT_BYTES } from '../../../config/settings/topics/tools.js';
import { tail } from '../../../base/clip.js';
import type { Config } from '../../../config/config.js';
import { reasonsOf } from '../../agent/approvals/approval-request.js';
import type { OpenGate } from '../../agent/approvals/gate.js';
import { runCommand } from '../../workspace/foreground.js';
import { type LoadFilter, withNote } from '../../secrets/notes.js';
import { newId } from '../../store/sessions/records.js';
import type { GoalGate } from '../../store/sessions/standing.js';
import type { Permissions } from '../../agent/approvals/permissions.js';
import type { Terminals } from '../../workspace/terminals.js';
import type { Workspace } from '../../workspace/workspace.js';

const TIMEOUT_S = 300;
const MAX_OUTPUT = 3000;

const NOT_WHILE_PLANNING = 'Plan mode allows only reading.';
const REFUSALS = {
  denied: 'You denied it.',
  expired: 'The request expired.',
  cancelled: 'The request was cancelled.',
  unattended: 'It needs approval, and there is nobody to ask here.',
};

interface GateParts {
  workspace: Workspace;
  config: Config;
  permissions: Permissions;
  terminals: Terminals;
  openGate: OpenGate;
  secrets: LoadFilter;
  refreshConfig(): Promise<void>;
}

export class Gates {
  constructor(private readonly parts: GateParts) {}

  /** Puts the command to policy and, if that asks, to the user. */
  async approve(
    command: string,
    { attends, signal }: { attends: boolean; signal: AbortSignal },
  ): Promise<GoalGate | { refusal: string }> {
    const { workspace, openGate } = this.parts;
    await workspace.open(signal);
    const cwd = workspace.folder;
    const gate = openGate({ onAsking() {} }, false);
    const close = () => gate.close();
    if (!attends) close();
    signal.addEventListener('abort', close);
    try {
      await this.parts.refreshConfig();
      const asker = 'A gate, run after every turn of the goal';
      const proposal = { asker, tool: 'terminal', itemId: newId(), cwd, isDivisible: false };
      const { outcome, by, action, verdict } = await gate.pass(
        { ...proposal, action: { kind: 'command', command, cwd } },
        () => Promise.resolve(),
      );
      if (verdict.frozen) return { refusal: NOT_WHILE_PLANNING };
      if (outcome === 'blocked') return { refusal: reasonsOf(verdict) };
      if (outcome !== 'granted') return { refusal: REFUSALS[attends ? outcome : 'unattended'] };
      const allowed = action.kind === 'command' ? action.command : command;
      return { command: allowed, sandboxed: verdict.sandboxed, approved: by === 'user' };
    } finally {
      signal.removeEventListener('abort', close);
    }
  }

  /** Undefined if it passes; otherwise how it failed, for the model. Rejects if policy no longer lets it run. */
  async run(gate: GoalGate, signal: AbortSignal): Promise<string | undefined> {
    const { workspace, config, permissions, terminals } = this.parts;
    await workspace.open(signal);
    const cwd = workspace.folder;
    const { command, approved } = gate;
    const verdict = await permissions.judge('terminal', { kind: 'command', command, cwd });
    if (verdict.decision === 'deny') throw new Error(`the gate \`${command}\` may not run. ${reasonsOf(verdict)}`);
    if (verdict.frozen) throw new Error(`the gate \`${command}\` may not run. ${NOT_WHILE_PLANNING}`);
    // A grant or a bypass may have lapsed. The sandbox stands in for those, but not for a rule that asks.
    const isContained = async () =>
      gate.sandboxed &&
      (await permissions.judge('terminal', { kind: 'command', command, cwd }, 'smart')).decision === 'allow';
    if (verdict.decision === 'ask' && !approved && !(await isContained()))
      throw new Error(`the gate \`${command}\` now needs approval; add it again`);

    const { settings } = config;
    const result = await runCommand(
      {
        id: newId(),
        command,
        cwd,
        signal,
        env: await workspace.environment(permissions.skillVariables),
        passthrough: [...settings['terminal.env_passthrough'], ...permissions.skillVariables],
        sandboxed: gate.sandboxed || (!approved && verdict.sandboxed),
        unasked: !approved && verdict.readOnly,
        timeoutMs: TIMEOUT_S * 1000,
        patienceMs: 0,
        maxBytes: settings['tool_output.max_bytes'] ?? USUAL_RESULT_BYTES,
        onOutput() {},
        onInteractive() {},
      },
      terminals,
    );
    signal.throwIfAborted();
    if (result.ending === 'exited' && result.exitCode === 0) return undefined;
    const ending = result.ending === 'exited' ? `exit code ${result.exitCode}` : `not finished in ${TIMEOUT_S} s`;
    const { text, masked } = await (await this.parts.secrets()).apply(result.output, { signal });
    return `The gate \`${command}\` failed (${ending}). The end of its output:\n<output>\n${withNote({ text: tail(text.trimEnd(), MAX_OUTPUT), masked })}\n</output>`;
  }
}
