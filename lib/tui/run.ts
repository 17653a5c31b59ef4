import { constants, homedir } from 'node:os';
import type { ReadStream } from 'node:tty';
import { messageOf } from '../base/errors.js';
import { oneLine } from '../base/sanitize.js';
import type { OtherHost } from '../client/all-sessions.js';
import type { EngineSource, SessionTarget } from '../client/session-link.js';
import { findHome } from '../config/home.js';
import { ScreenSettingsSource } from '../config/screen-settings.js';
import type { Attachment } from '../protocol/shapes.js';
import { loadAgents } from './agents/index.js';
import { Alerts } from './effects/alerts.js';
import { Keeper } from './effects/draft-keeper.js';
import type { Editor } from './effects/editor.js';
import { EngineRequests } from './effects/engine-requests.js';
import { farewell, whatGoesOn } from './farewell.js';
import { readKeyboard } from './input/reader.js';
import { rebind } from './input/rebind.js';
import { capabilitiesOf } from './paint/capabilities.js';
import type { PlainLoop } from './plain/loop.js';
import { EventQueue } from './queue.js';
import { Screen } from './screen.js';
import type { Effect, ScreenEvent } from './state/events.js';
import { isMouseOn, themeOf } from './state/preferences.js';
import { attended, initialState, type State } from './state/state.js';
import { loadCommandTable } from './state/command-table.js';
import { Terminal } from './terminal.js';
import { loadDiffView } from './views/diff/index.js';
import { loadDialogs } from './widgets/popup/index.js';
import { loadToolLog } from './widgets/tool-log/index.js';

export interface ScreenOptions {
  engines(options: { demo: boolean }): EngineSource;
  hosts?: OtherHost[];
  target: SessionTarget;
  demo: boolean;
  /** Line by line, as a dumb terminal always is. */
  plain?: boolean;
  /** Submitted at once. */
  prompt?: string;
  /** A slash command to run at once. */
  command?: string;
  /** They go with the first message. */
  attachments?: Attachment[];
  /** Stdin, or /dev/tty when stdin was a pipe. */
  input: ReadStream;
  /** Told the workspace that was left, if it is on this machine. */
  onLeave?(cwd: string): Promise<void>;
  /** Writes details to the redacted log, and resolves with its path. */
  logError(error: unknown): Promise<string | undefined>;
  onTurnEnd?(): void;
}

type Ending =
  | { type: 'quit' }
  | { type: 'signal'; signal: (typeof ENDING_SIGNALS)[number] }
  | { type: 'fail'; message: string }
  | { type: 'crash'; error: unknown };

const ENDING_SIGNALS = ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGQUIT'] as const;

/** Resolves with the exit code, once the terminal is restored and the engine let go. The process should then exit. */
export async function runScreen(options: ScreenOptions): Promise<number> {
  const plain = options.plain || process.env.TERM === 'dumb' ? await import('./plain/loop.js') : undefined;
  return new Promise((resolve) => void new App(options, resolve, plain?.PlainLoop).start());
}

/** Joins the terminal, the queue and the engine, and takes them apart again on every way out. */
class App {
  private readonly terminal: Terminal;
  private readonly screen: Screen;
  private readonly loop: EventQueue | PlainLoop;
  private readonly alerts = new Alerts((output) => this.terminal.write(output), process.env);
  private saving: Promise<unknown> = Promise.resolve();
  private readonly home = findHome();
  private readonly settings: ScreenSettingsSource;
  private readonly keeper = new Keeper(this.home, (event) => this.loop.post(event));
  /** Set while it has the terminal. */
  private editor: Editor | undefined;
  private engine: EngineRequests | undefined;
  private enginesClosed: Promise<unknown> = Promise.resolve();
  private stopReading: (() => void) | undefined;
  private hasStartedUp = false;
  private hasEnded = false;

  constructor(
    private readonly options: ScreenOptions,
    private readonly exit: (code: number) => void,
    Plain?: typeof PlainLoop,
  ) {
    this.settings = new ScreenSettingsSource(this.home, options.target.params.overrides?.settings);
    this.terminal = new Terminal(
      options.input,
      process.stdout,
      process.env.TERM === 'dumb' ? 'dumb' : Plain ? 'plain' : 'screen',
    );
    this.screen = new Screen((output) => this.terminal.write(output), capabilitiesOf(process.env));
    // Unique enough within one session, without loading node:crypto before the first frame.
    const inputIdPrefix = `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;
    const initial = initialState(this.terminal.size, homedir(), inputIdPrefix);
    const perform = (effect: Effect) => this.perform(effect);
    const observe = (state: State) => this.alerts.observe(state);
    const follow = (state: State) => {
      this.keeper.follow(state);
      this.editor?.follow(attended(state));
      this.engine?.follow(state);
    };
    this.loop = Plain
      ? new Plain(initial, { write: (output) => this.terminal.write(output), observe, follow, perform })
      : new EventQueue(initial, {
          screen: this.screen,
          paint: (frame, state) => {
            this.terminal.trackMouse(isMouseOn(state));
            this.screen.paint(frame, state.size, themeOf(state));
            observe(state);
          },
          perform,
          follow,
        });
  }

  async start(): Promise<void> {
    const { input, prompt, command, attachments } = this.options;
    try {
      this.watchProcess();
      this.terminal.take();
      this.applySettings();
      await Promise.all([loadCommandTable(), command && loadAgents()]);
      this.stopReading = readKeyboard(input, (strokes) => this.loop.dispatch(this.alerts.takeFocusReports(strokes)));
      // Starting a process takes a while, so the keys that were typed meanwhile are shown first.
      setImmediate(() => this.startUp());
      if (attachments) this.loop.dispatch([{ type: 'attached', attachments }]);
      if (prompt?.trim()) this.loop.dispatch([{ type: 'initial_prompt', text: prompt }]);
      if (command) this.loop.dispatch([{ type: 'initial_command', line: command }]);
    } catch (error) {
      this.end({ type: 'crash', error });
    }
  }

  private startUp(): void {
    if (this.hasStartedUp || this.hasEnded) return;
    this.hasStartedUp = true;
    this.connect(this.options.target, this.options.demo);
    this.refreshSettings();
    void Promise.all([loadDiffView(), loadAgents()]);
    if (this.loop instanceof EventQueue) void Promise.all([loadDialogs(), loadToolLog()]);
  }

  /** The listeners stay to the end, so that a second signal or a dead terminal cannot cut the clean-up short. */
  private watchProcess(): void {
    const crash = (error: unknown) => this.end({ type: 'crash', error });
    const hangUp = () => this.end({ type: 'signal', signal: 'SIGHUP' });
    for (const signal of ENDING_SIGNALS) {
      // In an editor, Ctrl+C and Ctrl+\ reach this process too.
      const isKey = signal === 'SIGINT' || signal === 'SIGQUIT';
      process.on(signal, () => (isKey && this.editor) || this.end({ type: 'signal', signal }));
    }
    process.on('uncaughtException', crash).on('unhandledRejection', crash);
    process.on('SIGCONT', () => this.takeTerminalBack());
    this.options.input.on('end', hangUp).on('error', hangUp);
    process.stdout.on('error', hangUp);
    // Not stdout's 'resize', which misses a window that shrank and grew back, though the terminal has cut its cells.
    process.on('SIGWINCH', () => {
      this.screen.invalidate();
      this.loop.dispatch([{ type: 'resized', size: this.terminal.size }]);
    });
  }

  private applySettings(problem?: string): void {
    const settings = this.settings.current;
    const keyProblem = rebind(settings.keys);
    this.loop.dispatch([{ type: 'settings', settings, problem: problem ?? keyProblem }]);
  }

  private refreshSettings(): void {
    void this.settings.refresh().then(
      (isRenewed) => isRenewed && this.applySettings(),
      // An engine on this machine reports a broken file itself.
      (error: unknown) => this.loop.state.remoteHost && this.applySettings(messageOf(error)),
    );
  }

  private saveTheme(name: string): void {
    this.saving = this.saving
      .then(() => this.settings.save('display.skin', name))
      .catch((error: unknown) =>
        this.loop.post({ type: 'request_failed', message: `The theme was not saved: ${messageOf(error)}` }),
      );
  }

  private takeTerminalBack(): void {
    if (this.hasEnded || this.editor) return;
    this.terminal.take();
    this.loop.dispatch([{ type: 'continued' }]);
    // A stopped program is not told when the window changes.
    process.kill(process.pid, 'SIGWINCH');
  }

  private async lendTerminal(text: string, fileName?: string): Promise<void> {
    const { input } = this.options;
    const { Editor } = await import('./effects/editor.js');
    if (this.hasEnded) return;
    this.stopReading?.();
    this.terminal.giveBack();
    this.editor = new Editor(input, (effect) => this.perform(effect));
    this.editor.follow(attended(this.loop.state));
    const event = await this.editor.edit(text, fileName);
    this.editor = undefined;
    if (this.hasEnded) return;
    this.takeTerminalBack();
    this.loop.dispatch([{ type: 'composer', event }]);
    this.stopReading = readKeyboard(input, (strokes) => this.loop.dispatch(this.alerts.takeFocusReports(strokes)));
  }

  private connect(target: SessionTarget, demo: boolean): void {
    this.closeEngine();
    const engines = this.options.engines({ demo });
    this.loop.post({ type: 'connecting', readOnly: engines.readOnly, remoteHost: engines.remoteHost });
    const post = (event: ScreenEvent) => {
      this.loop.post(event);
      if (event.type === 'event' && event.event.type === 'message.complete') this.options.onTurnEnd?.();
    };
    // Lines that plain mode has printed cannot be replaced.
    this.engine = new EngineRequests(engines, target, post, {
      wantsTail: this.loop instanceof EventQueue,
      hosts: demo ? [] : this.options.hosts,
    });
  }

  private closeEngine(cause?: 'ssh' | 'local' | 'quit'): void {
    const closed = this.engine?.close(cause).then((left) => {
      if (cause === 'quit') process.stdout.write(whatGoesOn(this.loop.state, left));
    });
    this.enginesClosed = Promise.allSettled([this.enginesClosed, closed]);
    this.engine = undefined;
  }

  private perform(effect: Effect): void {
    switch (effect.type) {
      case 'start_demo':
        return this.connect({ method: 'session.create', params: {} }, true);
      case 'open_editor':
        return void this.lendTerminal(effect.text, effect.fileName);
      case 'copy':
        return void this.copy(effect);
      case 'repaint':
        return this.screen.invalidate();
      case 'save_theme':
        return this.saveTheme(effect.name);
      case 'suspend':
        this.terminal.suspend();
        return this.loop.dispatch([{ type: 'continued' }]);
      case 'quit':
        return this.end({ type: 'quit' });
      case 'fail':
        return this.end(effect);
      default:
        this.startUp();
        return this.engine?.perform(effect);
    }
  }

  private async copy({ text, what }: { text: string; what: string }): Promise<void> {
    const { copyToClipboard } = await import('./effects/clipboard.js');
    const { env, platform } = process;
    const writeToTerminal = (output: string) => this.terminal.write(output);
    this.loop.post({ type: 'copied', outcome: await copyToClipboard(text, what, { env, platform, writeToTerminal }) });
  }

  private end(ending: Ending): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.loop.stop();
    this.editor?.stop();
    this.stopReading?.();
    this.terminal.giveBack();
    process.stdout.write(farewell(this.loop.state));
    const { running, remoteHost } = this.loop.state;
    const isHangUp = ending.type === 'signal' && ending.signal === 'SIGHUP' && running;
    const isSsh = remoteHost ?? process.env.SSH_CONNECTION ?? process.env.SSH_TTY;
    this.closeEngine(isHangUp ? (isSsh ? 'ssh' : 'local') : ending.type === 'quit' ? 'quit' : undefined);
    const kept = this.keeper.close(this.loop.state);
    const cwd = this.loop.state.session?.info.cwd;
    const left = cwd && !remoteHost ? this.options.onLeave?.(cwd) : undefined;
    void Promise.all([this.explain(ending), left, this.saving, kept, this.enginesClosed]).then(([code]) =>
      this.exit(code),
    );
  }

  /** Says what went wrong, if anything did, and gives the exit code. */
  private async explain(ending: Ending): Promise<number> {
    if (ending.type === 'quit') return 0;
    if (ending.type === 'signal') return 128 + constants.signals[ending.signal];
    const message = ending.type === 'fail' ? ending.message : await this.describeCrash(ending.error);
    process.stderr.write(`hermes-tui: ${oneLine(message)}\n`);
    return ending.type === 'fail' ? 2 : 1;
  }

  private async describeCrash(error: unknown): Promise<string> {
    const path = await this.options.logError(error).catch(() => undefined);
    return `An internal error closed the screen${path ? `; the details are in ${path}` : `: ${messageOf(error)}`}`;
  }
}
