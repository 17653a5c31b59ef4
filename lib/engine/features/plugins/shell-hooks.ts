import { environmentForCommands } from '../../../config/providers/credentials.js';
import { listHooks, matcherOf, unknownEvents } from '../../../config/settings/hook-kinds.js';
import { messageOf } from '../../../base/errors.js';
import type { Project } from '../../project/project.js';
import type { HookEvent, HookName } from './api.js';
import { Consent, type ConsentParts, keyOf, type ShellHook } from './consent.js';
import { BLOCKING_EXIT, blocking, doubting, endingOf, type Listener, readReply, runHookProgram } from './listener.js';
import { TimedOut } from '../../../base/waiting.js';
import { splitLikeShell } from '../../../base/shell-words.js';
import { expandTilde } from '../../../base/paths.js';
import { jsonIn } from '../../../base/json.js';
import type { HookAnswer } from '../../agent/hooks.js';
import type { Launch } from '../../process/launch.js';

// Every hook is asked about at these, since at some others, such as the session's close, nobody could answer.
const ASKING_EVENTS: HookName[] = ['on_session_start', 'pre_llm_call', 'pre_tool_call'];

export interface ShellHookParts extends ConsentParts {
  project: Project;
}

/** The `hooks` of the user's settings, and of a trusted project's. */
export class ShellHooks {
  readonly consent: Consent;
  private readonly hung = new Set<string>();

  constructor(
    private readonly parts: ShellHookParts,
    private readonly warn: (text: string) => void,
    private readonly lifetime: AbortSignal,
  ) {
    this.consent = new Consent(parts);
  }

  get all(): ShellHook[] {
    const { project } = this.parts;
    const brought = listHooks(project.settings.hooks).map((hook) => ({ ...hook, project: project.root }));
    const own = listHooks(this.parts.services.config.settings.hooks);
    return brought.length > 0 && project.trust === 'trusted' ? [...own, ...brought] : own;
  }

  async prepareFor(name: HookName, signal: AbortSignal): Promise<void> {
    if (!ASKING_EVENTS.includes(name)) return;
    const { project } = this.parts;
    const files = { 'config.yaml': this.parts.services.config.settings, [project.configPath]: project.settings };
    for (const [file, { hooks }] of Object.entries(files)) {
      for (const unknown of unknownEvents(hooks)) {
        this.warn(`hooks.${unknown} in ${file} names no known event, so it never runs.`);
      }
    }
    await this.consent.askAbout(this.all, signal).catch((error: unknown) => this.warn(messageOf(error)));
  }

  listeners({ hook_event_name, tool_name }: HookEvent): Listener[] {
    return this.all
      .filter(({ event }) => event === hook_event_name)
      .filter(({ matcher }) => !matcher || tool_name === null || matcherOf(matcher).test(tool_name))
      .map((hook) => ({ key: keyOf(hook), hear: (event, signal) => this.run(hook, event, signal) }));
  }

  private async run(hook: ShellHook, event: HookEvent, signal: AbortSignal): ReturnType<Listener['hear']> {
    if (this.hung.has(keyOf(hook))) return {};
    const failed = (why: string) => (hook.fail_closed ? blocking(`The fail_closed hook ${hook.command}`, why) : {});
    try {
      const consent = this.consent.of(hook);
      if (consent === 'declined') return failed('the user declined to run it');
      if (consent === 'unasked') throw new Error('it has no consent yet; give it on the screen, or use --accept-hooks');
      const env = { ...environmentForCommands(this.parts.services.config), HERMES_SESSION_ID: event.session_id };
      return await runShellHook(hook, event, env, signal, this.lifetime);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof TimedOut && hook.event === 'pre_command') this.hung.add(keyOf(hook));
      this.warn(`The ${hook.event} hook ${hook.command} failed: ${messageOf(error)}.`);
      const asks = hook.event === 'pre_tool_call' && typeof hook.fail_closed !== 'boolean';
      return asks ? doubting(`The hook ${hook.command}`, messageOf(error)) : failed(messageOf(error));
    }
  }
}

/** Throws when the hook fails, as opposed to objecting. */
async function runShellHook(
  hook: ShellHook,
  event: HookEvent,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  jobsLastUntil: AbortSignal,
): Promise<HookAnswer> {
  const [program = '', ...args] = splitLikeShell(hook.command).map((word) => expandTilde(word));
  const launch: Launch = { argv: [program, ...args], cwd: hook.project ?? event.cwd, env };
  const output = await runHookProgram(launch, event, hook.timeout, signal, jobsLastUntil);
  const { exitCode, stdout, stderr } = output;

  const source = `The hook ${hook.command}`;
  const isGuard = hook.event === 'pre_tool_call';
  const reply = jsonIn(stdout);
  const answer = readReply(reply, source);
  if (isGuard && answer.block) return answer;
  if (isGuard && exitCode === BLOCKING_EXIT) return blocking(source, stderr || stdout);
  if (exitCode !== 0) throw new Error(endingOf(output));
  // What a guard printed in place of JSON may have been meant to block.
  if (isGuard && reply === undefined && stdout.trim()) throw new Error('what it printed is not JSON');
  return answer;
}
