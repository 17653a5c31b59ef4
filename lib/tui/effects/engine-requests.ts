import { countOf } from '../../base/amounts.js';
import { messageOf } from '../../base/errors.js';
import type { OtherHost } from '../../client/all-sessions.js';
import { ConnectionLost } from '../../client/connection.js';
import { SessionLink, type EngineSource, type Left, type SessionTarget } from '../../client/session-link.js';
import { RequestError } from '../../protocol/errors.js';
import type { Effect, ScreenEvent } from '../state/events.js';
import type { State } from '../state/state.js';
import type { AgentsRequests } from './agents-requests.js';
import { sendAnswer } from './answers.js';
import { Completions } from './completions.js';
import type { LocalWork } from './local-work.js';
import { lookUp } from './lookups.js';

export type EngineEffect = Exclude<
  Effect,
  { type: 'start_demo' | 'open_editor' | 'copy' | 'repaint' | 'save_theme' | 'suspend' | 'quit' | 'fail' }
>;

// The engine runs requests concurrently, so an interrupt could otherwise overtake the message it is meant to stop.
const IN_ORDER: readonly Effect['type'][] = [
  'submit',
  'interrupt',
  'stop',
  'new_session',
  'observe',
  'resume',
  'switch',
  'worktree',
  'detach',
  'set_mode',
];
// These wait their turn too, but may take any time to answer, so nothing waits for them.
const LONG_RUNNING: readonly Effect['type'][] = ['run_command', 'run_shell'];

const LAST_WORDS_MS = 1500;
// Finding the other engines costs this one some work, which must not come before a first reply.
const LIST_AFTER_MS = 1000;

/** Carries effects to one engine, and reports what came of them as events. */
export class EngineRequests {
  private completions: Completions;
  private link: SessionLink;
  private lastInOrder: Promise<unknown> = Promise.resolve();
  private lastKeys: Promise<unknown> = Promise.resolve();
  private local: LocalWork | undefined;
  private others: Promise<AgentsRequests> | undefined;
  private reached: AgentsRequests | undefined;
  private listing: NodeJS.Timeout | undefined;
  private state: State | undefined;
  private isClosed = false;

  constructor(
    engines: EngineSource,
    target: SessionTarget,
    private readonly post: (event: ScreenEvent) => void,
    private readonly wants: { wantsTail: boolean; hosts?: OtherHost[] },
  ) {
    const link: SessionLink = (this.link = new SessionLink(
      engines,
      target,
      (event) => this.link === link && this.report(event),
      wants,
    ));
    this.completions = new Completions(this.link, (event) => this.report(event));
  }

  follow(state: State): void {
    this.state = state;
    this.completions.follow(state.composer.list);
    this.reached?.follow(state);
    if (state.session && !state.remoteHost && !state.readOnly)
      this.listing ??= setTimeout(() => void this.reachOthers(), LIST_AFTER_MS);
  }

  perform(effect: EngineEffect): void {
    const run = () => this.send(effect).catch((error: unknown) => this.report(failureOf(effect, error)));
    if (effect.type === 'switch') this.reached?.prepareSwitch(effect.sessionId);
    if (IN_ORDER.includes(effect.type)) this.lastInOrder = this.lastInOrder.then(run);
    else if (LONG_RUNNING.includes(effect.type)) void this.lastInOrder.then(run);
    else if (effect.type === 'send_keys') this.lastKeys = this.lastKeys.then(run);
    else void run();
  }

  /**
   * What was asked still goes out. After a hang-up, the engine first decides whether the turn goes on.
   * After a quit it does go on, and is resolved with.
   */
  async close(cause?: 'ssh' | 'local' | 'quit'): Promise<Left | undefined> {
    this.isClosed = true;
    clearTimeout(this.listing);
    this.local?.close();
    const lastWords =
      cause && cause !== 'quit'
        ? this.link.request('session.detach', { hang_up: cause }).then(() => undefined)
        : Promise.all([this.lastInOrder, this.reached?.sent]).then(() => (cause ? this.link.leave() : undefined));
    const patience = new Promise<undefined>((resolve) => setTimeout(resolve, LAST_WORDS_MS, undefined));
    const left = await Promise.race([lastWords.catch(() => undefined), patience]);
    // In this order, since the link may run over a host's connection.
    const closed = this.link.close();
    if (this.link.engines.remoteHost) await closed;
    this.reached?.close();
    await closed;
    return left;
  }

  private reachOthers(): Promise<AgentsRequests> {
    return (this.others ??= import('./agents-requests.js').then(({ AgentsRequests }) => {
      this.reached = new AgentsRequests(this.link, this.wants.hosts ?? [], {
        report: (event) => this.report(event),
        adopt: (link) => {
          this.link = link;
          this.completions = new Completions(link, (event) => this.report(event));
        },
      });
      if (this.state) this.reached.follow(this.state);
      return this.reached;
    }));
  }

  private async move(moving: Promise<Left | undefined>): Promise<void> {
    const left = await moving;
    this.report(left && { type: 'left', left });
  }

  private async localWork(): Promise<LocalWork> {
    const { LocalWork } = await import('./local-work.js');
    return (this.local ??= new LocalWork((event) => this.report(event)));
  }

  private report(event: ScreenEvent | undefined): void {
    if (event?.type === 'event' && event.event.type === 'message.complete') this.local?.speak(event.event.payload.text);
    if (event && !this.isClosed) this.post(event);
  }

  private async send(effect: EngineEffect): Promise<unknown> {
    const { link } = this;
    switch (effect.type) {
      case 'submit': {
        const { mentions, attachments: given } = effect;
        const warn = (message: string) => this.post({ type: 'request_failed', message });
        const attachments = mentions
          ? await (await import('../../client/mentions.js')).attachMentions(link, mentions, given ?? [], warn)
          : given;
        const { status } = await link.submit(effect.text, effect.inputId, {
          display: effect.display,
          attachments,
          typed: true,
        });
        return this.report({ type: 'submit_acknowledged', inputId: effect.inputId, finished: status === 'terminal' });
      }
      case 'run_command': {
        const directive = await link.request('slash.exec', { command: effect.line });
        if (directive.type !== 'exec') return this.report({ ...directive, type: 'command_message' });
        if (directive.switch_to) await this.move(link.resume(directive.switch_to));
        return this.report({ ...directive, type: 'command_output', line: effect.line });
      }
      case 'unqueue':
        return link.request('prompt.cancel', { admission_id: effect.admissionId, queued_only: true });
      case 'check_attachment':
        return link.request('attachment.check', { attachment: effect.attachment });
      case 'run_shell': {
        const { state } = await link.request('shell.exec', { command: effect.command });
        return this.report(state === 'blocked' ? { type: 'shell_refused', line: effect.line } : undefined);
      }
      case 'set_mode':
        return link
          .request('session.mutate', { operation: 'mode', payload: { mode: effect.mode } })
          .finally(() => this.report({ type: 'mode_settled', mode: effect.mode }));
      case 'send_keys':
        return link.request('terminal.input', { id: effect.id, data: effect.data });
      case 'new_session':
        return this.move(link.startNewSession(effect.title));
      case 'observe':
        return link.request('command.observe', { name: effect.name, arg: effect.arg }).catch(() => {});
      case 'run_local': {
        const output = await (await this.localWork()).run(effect.name, effect.arg);
        return this.report({ type: 'command_output', line: effect.line, output });
      }
      case 'dictate':
        return (await this.localWork()).dictate();
      case 'worktree': {
        const { output, switch_to } = await link.request('session.worktree', { arg: effect.arg });
        if (switch_to) await this.move(link.resume(switch_to));
        return this.report({ type: 'command_output', line: effect.line, output });
      }
      case 'save': {
        const { saveTranscript } = await import('../../client/save-transcript.js');
        return this.report({
          type: 'command_output',
          line: effect.line,
          output: await saveTranscript(effect.args, link),
        });
      }
      case 'detach':
        if (!link.engines.readOnly) await link.request('session.detach', {});
        return this.report({ type: 'detached' });
      case 'resume':
        return this.move(link.resume(effect.idOrTitle));
      case 'switch':
        return this.move(this.reached?.crossTo(effect.sessionId) ?? link.resume(effect.sessionId));
      case 'look_up':
        return this.report({ type: 'found', finding: await lookUp(link, effect.lookup) });
      case 'interrupt':
        return link.request('session.interrupt', {});
      case 'stop': {
        const { stopped } = await link.request('session.stop', {});
        const output = `Stopped ${countOf(stopped, 'background process', 'background processes')}.`;
        return this.report({ type: 'command_output', line: effect.line, output });
      }
      case 'touch':
        return link.request('approval.touch', { prompt_id: effect.promptId });
      case 'agents':
        return (await this.reachOthers()).perform(effect.request);
      case 'for_session':
        return (await this.reachOthers()).answer(effect.sessionId, effect.effect);
      case 'read_board':
        return (await this.reachOthers()).readBoard(effect.line);
      default:
        return this.report(await sendAnswer((method, params) => link.request(method, params), effect));
    }
  }
}

function failureOf(effect: EngineEffect, error: unknown): ScreenEvent | undefined {
  const message = messageOf(error);
  if (effect.type === 'submit') return { type: 'submit_refused', inputId: effect.inputId, message };
  if (effect.type === 'check_attachment') return { ...effect, type: 'attachment_refused', message };
  if (error instanceof RequestError && error.leads.command)
    return { type: 'alias_resolved', line: error.leads.command };
  if (effect.type === 'switch') return { type: 'switch_refused', message };
  if ('line' in effect) return { type: 'command_refused', line: effect.line, message };
  // The link reports a lost engine itself, and a touch may well arrive after its prompt has settled.
  if (error instanceof ConnectionLost || effect.type === 'touch' || effect.type === 'observe') return undefined;
  if (effect.type === 'dictate') return { type: 'dictation_failed', message };
  if (effect.type === 'send_keys') return { type: 'keys_refused', message };
  return 'promptId' in effect
    ? { type: 'answer_refused', promptId: effect.promptId, message }
    : { type: 'request_failed', message };
}
