import { resolve } from 'node:path';
import { messageOf } from '../../../../base/errors.js';
import { isFolder } from '../../../../base/folders.js';
import { clipEnd } from '../../../../base/clip.js';
import { realPathOf } from '../../../../base/real-path.js';
import { redact } from '../../../../base/secrets/redact.js';
import { environmentForCommands } from '../../../../config/providers/credentials.js';
import type { Permissions } from '../../../agent/approvals/permissions.js';
import type { Notify } from '../../../agent/feed.js';
import { combine, type HookAnswer, type HookCall } from '../../../agent/hooks.js';
import type { Services } from '../../../agent/services.js';
import type { OfferedTool } from '../../../agent/toolbox/tool.js';
import type { ClaudeEvent, ClaudeHook, Handler } from '../../../project/claude/hooks.js';
import type { HookInForce } from '../../../project/claude/in-force.js';
import { textOf } from '../../../project/front-matter.js';
import { farPathsOf, localPathOf } from '../../../workspace/far/mounts.js';
import { doubting, MAX_REASON, runHookProgram } from '../listener.js';
import { asClaudeCalls, type ClaudeCall, type Side } from './calls.js';
import { meetsCondition } from './condition.js';
import { readVerdict } from './verdict.js';

const MODE_NAMES = { manual: 'default', smart: 'acceptEdits', plan: 'plan' };

interface Occasion {
  event: ClaudeEvent;
  /** What matchers are tried on. Without any, they are passed over. */
  names?: string[];
  call?: ClaudeCall;
  fields: Record<string, unknown>;
}

export interface ClaudeHookParts {
  sessionId: string;
  cwd: string;
  services: Services;
  permissions: Permissions;
  notify: Notify;
  allTools(): OfferedTool[];
}

/** Runs the hooks of Claude Code's settings, and speaks to them as it would. */
export class ClaudeHooks {
  private hasStarted = false;
  private source: string | undefined;

  constructor(
    private readonly parts: ClaudeHookParts,
    private readonly warn: (text: string) => void,
    private readonly lifetime: AbortSignal,
  ) {}

  /** Rejects only on abort. */
  async fire(call: HookCall, signal: AbortSignal): Promise<HookAnswer> {
    const { project } = this.parts.permissions;
    if (project.claude.length === 0) return {};
    const answers: HookAnswer[] = [];
    const occasions = await this.occasionsIn(call);
    for (const occasion of occasions) {
      // A command may just have changed a script. Policy reports a project's broken settings.
      await project.refresh().catch(() => {});
      const hooks = await this.hooksFor(occasion);
      const heard = hooks.length > 0 && this.asHeardHere(occasion);
      if (heard) answers.push(...(await Promise.all(hooks.map((hook) => this.run(hook, heard, signal)))));
      if (occasion.event === 'PreToolUse' && combine(answers).block) break;
    }
    const answer = combine(answers);
    // What they said at the start is withdrawn with a refused message.
    if (answer.halt && occasions[0]?.event === 'SessionStart') this.hasStarted = false;
    return answer;
  }

  private async occasionsIn(call: HookCall): Promise<Occasion[]> {
    const { workspace } = this.parts.permissions;
    if (!workspace.far || !call.tool) return this.occasionsOf(call, realPathOf);
    const { realPathIn } = await import('../../../workspace/far/files.js');
    return workspace.look((files) => this.occasionsOf(call, (path) => realPathIn(files, path)));
  }

  /** Hooks run on this machine, where one that follows an edit, such as a formatter, would take another file for it. */
  private asHeardHere(occasion: Occasion): Occasion | undefined {
    const { far } = this.parts.permissions.workspace;
    const input = occasion.call?.tool_input;
    if (!far || typeof input?.file_path !== 'string') return occasion;
    const file_path = localPathOf(far.mounts, input.file_path);
    // A link in a mount leads to another file here than there.
    const isSame = file_path && farPathsOf(far.mounts, realPathOf(file_path)).length > 0;
    if (isSame) return { ...occasion, fields: { ...occasion.fields, tool_input: { ...input, file_path } } };
    if (occasion.event === 'PreToolUse') return occasion;
    this.warn(`The ${occasion.event} hooks do not run for files in ${far.name}, since they run on this machine.`);
    return undefined;
  }

  private occasionsOf({ name, tool, extra = {} }: HookCall, follow: Side['realPathOf']): Occasion[] {
    const agent_type = extra.subagent ? textOf(extra.subagent_name) || 'general-purpose' : undefined;
    switch (name) {
      case 'pre_llm_call': {
        const source = (this.source ??= extra.is_first_turn ? 'startup' : 'resume');
        const start: Occasion[] = this.hasStarted
          ? []
          : [{ event: 'SessionStart', names: [source], fields: { source } }];
        this.hasStarted = true;
        return [...start, { event: 'UserPromptSubmit', fields: { prompt: extra.user_message } }];
      }
      case 'before_steer':
        return [{ event: 'UserPromptSubmit', fields: { prompt: extra.user_message } }];
      case 'pre_tool_call':
      case 'post_tool_call':
        return tool ? this.occasionsOfTool(name === 'pre_tool_call', tool, extra, agent_type, follow) : [];
      case 'before_stop': {
        const fields = { stop_hook_active: extra.is_held, last_assistant_message: extra.reply, agent_type };
        return [agent_type ? { event: 'SubagentStop', names: [agent_type], fields } : { event: 'Stop', fields }];
      }
      case 'on_session_finalize':
        return this.hasStarted ? [{ event: 'SessionEnd', fields: { reason: 'other' } }] : [];
      default:
        return [];
    }
  }

  private occasionsOfTool(
    isBefore: boolean,
    { name, input }: NonNullable<HookCall['tool']>,
    { tool_cwd, tool_call_id, status, result, duration_ms }: Record<string, unknown>,
    agent_type: string | undefined,
    follow: Side['realPathOf'],
  ): Occasion[] {
    const { far, home } = this.parts.permissions.workspace;
    const event = isBefore ? 'PreToolUse' : status === 'ok' ? 'PostToolUse' : 'PostToolUseFailure';
    const { unmendedName = name } = this.parts.allTools().find((tool) => tool.name === name) ?? {};
    const folder = resolve(String(tool_cwd), name === 'terminal' ? textOf(input.workdir) : '');
    const cwd = far || isFolder(folder) ? folder : String(tool_cwd);
    return asClaudeCalls(unmendedName, input, { cwd, home, realPathOf: follow }, isBefore).map((call) => {
      const { tool_name, tool_input } = call;
      const tool_response =
        tool_name === 'Bash'
          ? { stdout: result, stderr: '', interrupted: false }
          : { filePath: tool_input.file_path, content: result };
      const outcome = { PreToolUse: {}, PostToolUse: { tool_response }, PostToolUseFailure: { error: result } }[event];
      const names = tool_name === 'Agent' ? ['Agent', 'Task'] : [tool_name];
      return {
        event,
        names,
        call,
        fields: { cwd, agent_type, ...call, tool_use_id: tool_call_id, ...outcome, duration_ms },
      };
    });
  }

  /** The same command runs once, wherever it is listed. */
  private async hooksFor({ event, names, call, fields }: Occasion) {
    const { permissions } = this.parts;
    const chosen = new Map<string, HookInForce>();
    for (const hook of permissions.project.claudeHooks) {
      if (hook.event !== event || hook.state === 'waits') continue;
      if (names && !names.some(hook.matches)) continue;
      const condition = hook.handler?.if;
      if (
        condition &&
        !(
          call && (await meetsCondition(condition, call, { folder: hook.folder, cwd: String(fields.cwd) }, permissions))
        )
      )
        continue;
      chosen.set(JSON.stringify([hook.label, hook.folder]), hook);
    }
    return [...chosen.values()];
  }

  private async run(hook: HookInForce, occasion: Occasion, signal: AbortSignal): Promise<HookAnswer> {
    const { event, handler, label, state } = hook;
    const source = `The hook ${label}`;
    const failed = (error: unknown) => {
      this.warn(`The ${event} hook ${label} failed: ${messageOf(error)}.`);
      return event === 'PreToolUse' ? doubting(source, messageOf(error)) : {};
    };
    if (!handler) return doubting(source, 'it is of a kind that cannot run here, as /context shows');
    if (state === 'changed') return failed('it or its script is not what you trusted, so it waits for /trust review');
    const hear = async (until: AbortSignal) => {
      const { notice, ...answer } = readVerdict(event, source, await this.start(hook, handler, occasion, until));
      if (notice) this.parts.notify('info', clipEnd(redact(notice), MAX_REASON));
      return answer;
    };
    if (handler.async) {
      hear(this.lifetime).catch(failed);
      return {};
    }
    return hear(signal).catch((error: unknown) => {
      signal.throwIfAborted();
      return failed(error);
    });
  }

  private start({ folder }: ClaudeHook, { command, args, timeout }: Handler, occasion: Occasion, signal: AbortSignal) {
    const { sessionId, cwd, services, permissions } = this.parts;
    const env = { ...environmentForCommands(services.config), CLAUDE_PROJECT_DIR: folder };
    const fill = (word: string) => word.replaceAll('${CLAUDE_PROJECT_DIR}', () => folder);
    const argv: [string, ...string[]] = args ? [fill(command), ...args.map(fill)] : ['/bin/sh', '-c', command];
    const input = {
      session_id: sessionId,
      // Ours has another format, and a script that opens this must not fail.
      transcript_path: '/dev/null',
      cwd,
      permission_mode: permissions.bypass ? 'bypassPermissions' : MODE_NAMES[permissions.mode],
      hook_event_name: occasion.event,
      ...occasion.fields,
    };
    return runHookProgram({ argv, cwd: folder, env }, input, timeout, signal, this.lifetime);
  }
}
