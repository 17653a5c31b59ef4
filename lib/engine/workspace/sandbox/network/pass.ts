// Where one command may connect to: by the rules, and else by the user's answer, which holds until it ends.
import type { LookupAddress } from 'node:dns';
import { setMaxListeners } from 'node:events';
import { abortable } from '../../../../base/waiting.js';
import { destinationOf } from '../../../net/destination.js';
import { resolveOnce } from '../../../net/resolve.js';
import type { Action, Destination } from '../../../policy/action.js';
import { hostAndPort } from '../../../policy/hosts.js';
import type { Verdict } from '../../../policy/situation.js';
import { COMMON_REGISTRIES, type PackageSettings } from '../package-settings.js';

const MOST_QUESTIONS = 10;
const MOST_TOLD = 10;

/** Whoever started a command. */
export interface Caller {
  /** Has the action judged, asked about and recorded. Resolves with why it is refused, if it is. */
  permit(action: Action, signal: AbortSignal): Promise<string | undefined>;
  /** Takes what the model should be told. */
  onBlocked(text: string): void;
}

export interface Checkpoint {
  /** By the rules alone. */
  judge(action: Action): Promise<Verdict>;
  /** One at a time, since an answer may hold for those that wait behind it. */
  inTurn<Value>(ask: () => Promise<Value>): Promise<Value>;
  note(place: string, isAllowed: boolean): void;
}

/** The message is for the program and for the model. */
export class Refusal extends Error {}

export class Pass {
  private readonly ending = new AbortController();
  readonly signal = this.ending.signal;
  private readonly answers = new Map<string, Promise<string | undefined>>();
  private readonly waiting = new Set<string>();
  private readonly told = new Set<string>();
  private questions = 0;

  constructor(
    private readonly checkpoint: Checkpoint,
    private readonly caller: Caller,
    readonly settings: PackageSettings,
  ) {
    setMaxListeners(0, this.signal);
  }

  /** The addresses to connect to, or undefined if the user's proxy connects. Rejects unless all of it is granted. */
  async clear(url: URL): Promise<LookupAddress[] | undefined> {
    const destination = this.destinationOf(url);
    const place = hostAndPort(destination);
    await this.demand(place, [destination], this.introduce(destination));
    const { signal, settings } = this;
    // A company's own registry is expected on a private network.
    const addresses = await resolveOnce(url, { signal, proxies: settings.proxies }, async (hidden, detour) => {
      if (!settings.registries.includes(place)) await this.demand(place, hidden, detour);
    });
    this.checkpoint.note(place, true);
    return addresses;
  }

  async isAllowedByRule(url: URL): Promise<boolean> {
    const verdict = await this.checkpoint.judge({ kind: 'fetch', destinations: [this.destinationOf(url)] });
    return verdict.decision === 'allow';
  }

  tell(text: string): void {
    if (this.told.has(text) || this.told.size >= MOST_TOLD || this.signal.aborted) return;
    this.told.add(text);
    this.caller.onBlocked(text);
  }

  close(): void {
    for (const place of this.waiting) this.refuse(place, 'the command ended before the user answered');
    this.ending.abort();
  }

  private destinationOf(url: URL): Destination {
    const destination = destinationOf(new URL(url.origin));
    const isRegistry = [...COMMON_REGISTRIES, ...this.settings.registries].includes(hostAndPort(destination));
    return { ...destination, isRegistry };
  }

  private introduce({ isRegistry }: Destination): string {
    if (!isRegistry) return 'A sandboxed command is waiting to connect.';
    const own = this.settings.registries.filter((place) => !COMMON_REGISTRIES.includes(place));
    const yours = own.length > 0 ? `, and yours (${own.join(', ')})` : '';
    return `A yes opens the common package registries${yours} to the sandbox, without your tokens.`;
  }

  private async demand(place: string, destinations: Destination[], detour: string): Promise<void> {
    const action: Action = { kind: 'fetch', destinations, detour };
    // The rules may change while a server runs, so they are read for each connection.
    const { decision, rule } = await this.checkpoint.judge(action);
    const subjects = destinations.map((each) => (each.isRegistry ? 'registry' : hostAndPort(each) + each.isPrivate));
    const key = [decision, rule, ...subjects].join(' ');
    const answer = this.answers.get(key) ?? (decision === 'ask' ? this.ask(place, action) : this.permit(action));
    this.answers.set(key, answer);
    const refusal = await abortable(answer, this.signal);
    if (refusal) throw this.refuse(place, refusal);
  }

  private async ask(place: string, action: Action): Promise<string | undefined> {
    if (++this.questions > MOST_QUESTIONS) return `one command may ask about only ${MOST_QUESTIONS} hosts`;
    this.waiting.add(place);
    return this.checkpoint.inTurn(() => this.permit(action)).finally(() => this.waiting.delete(place));
  }

  private async permit(action: Action): Promise<string | undefined> {
    this.signal.throwIfAborted();
    return this.caller.permit(action, this.signal);
  }

  private refuse(place: string, why: string): Refusal {
    const refusal = new Refusal(`The sandbox blocked a connection to ${place}: ${why}`);
    this.checkpoint.note(place, false);
    this.tell(refusal.message);
    return refusal;
  }
}
