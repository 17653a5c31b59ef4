import type { Capability } from '../../../protocol/capabilities.js';
import type { Directive, Input, SessionInfo } from '../../../protocol/shapes.js';
import { lastEntry } from '../../agent/context/conversation.js';
import type { Extension } from '../../agent/session/extension.js';
import type { Session } from '../../agent/session/session.js';
import type { TurnEnd } from '../../agent/turn/turn.js';
import type { Clock } from '../../../base/time.js';
import type { Driver } from './driver.js';

/** Ends the message of a /moa turn, which so stays one whichever client submits it, and when it is retried. */
export const MOA_MARK = '\n\n[Other models are asked for advice on this message.]';

export interface Surroundings {
  isDraining(): boolean;
  runCommand(line: string, capabilities: ReadonlySet<Capability>): Promise<Directive>;
  clock?: Clock;
}

/** Goals, loops, heartbeats and plans. The rest of this folder is loaded only for a session that has used one. */
export class StandingWork implements Extension {
  private driver: Driver | undefined;
  private loading: Promise<Driver> | undefined;
  private wasUsed: boolean | undefined;
  private isClosed = false;

  constructor(
    private readonly session: Session,
    private readonly surroundings: Surroundings,
  ) {}

  load(): Promise<Driver> {
    this.loading ??= import('./driver.js').then(({ Driver }) => {
      this.driver = new Driver(this.session, this.surroundings);
      if (this.isClosed) this.driver.close();
      else this.driver.recover();
      return this.driver;
    });
    return this.loading;
  }

  wake(): void {
    void this.loadIfUsed()?.then((driver) => driver.wake());
  }

  async beforeTurn(signal: AbortSignal, { text }: Input): Promise<void> {
    await this.loadIfUsed();
    if (text.endsWith(MOA_MARK)) await (await import('./moa.js')).gatherAdvice(this.session, signal);
  }

  afterTurn(input: Input, end: TurnEnd): void {
    this.driver?.afterTurn(input, end);
  }

  onInput(): void {
    this.driver?.giveWay();
  }

  onIdle(): void {
    this.driver?.advance();
  }

  hasWork(): boolean {
    return this.driver?.hasWork ?? false;
  }

  restate(): string[] {
    return this.driver?.restate() ?? [];
  }

  info(): Partial<SessionInfo> {
    return this.driver ? { standing: this.driver.cards } : {};
  }

  /** For /stop, which also reaches work that is between turns. */
  stop(): void {
    this.driver?.pauseAll('you stopped it');
  }

  close(): void {
    this.isClosed = true;
    this.driver?.close();
  }

  private loadIfUsed(): Promise<Driver> | undefined {
    this.wasUsed ??= lastEntry(this.session.log.entries, 'standing') !== undefined;
    return this.wasUsed ? this.load() : this.loading;
  }
}
