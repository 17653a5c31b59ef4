// Notices a model whose calls get nowhere. It warns the model first, and where nobody watches it ends the turn.
import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../../../config/settings.js';
import type { ToolItem } from '../../../protocol/shapes.js';
import type { BoundCall } from '../toolbox/toolbox.js';

const LONGEST_CYCLE = 4;
const LAPS_TO_WARN = 3;
const MOST_REMEMBERED = 200;
/** A call that takes this long is waiting for something, so its like may well be made again. */
const WAITING_MS = 5000;
const CHANGES_THINGS = ['write_file', 'patch', 'terminal'];
const RATIONS = { web_search: 'max_web_searches', delegate_task: 'max_subagents' } as const;

type Pattern = 'exact_failure' | 'same_tool_failure' | 'idempotent_no_progress';

interface Step {
  name: string;
  input: unknown;
  text: string;
  hasFailed: boolean;
}

const isSameCall = (one: Step, other: Step) => one.name === other.name && isDeepStrictEqual(one.input, other.input);
const isSame = (one: Step, other?: Step) => other?.text === one.text && isSameCall(one, other);

/** For one turn of one agent. */
export class Guardrails {
  /** Why the turn is to end after this round. */
  stop: string | undefined;
  private steps: Step[] = [];
  /** The steps since the last edit or command that succeeded. */
  private fruitless: Step[] = [];
  private readonly failedRounds = new Map<string, Set<string>>();
  private readonly rationed = new Map<string, number>();

  constructor(
    private readonly settings: () => Settings,
    private readonly isWatched: () => boolean,
  ) {}

  /** Throws, in words for the model, if the call would pass what one turn may use. */
  admit({ name, input }: BoundCall): void {
    if (!Object.hasOwn(RATIONS, name) || (input.action && input.action !== 'spawn')) return;
    const key = `tool_loop_guardrails.loop_caps.${RATIONS[name as keyof typeof RATIONS]}` as const;
    const most = this.settings()[key] || Infinity;
    const used = (this.rationed.get(name) ?? 0) + ((Array.isArray(input.tasks) && input.tasks.length) || 1);
    if (used > most) throw new Error(`Nothing ran: one turn may have ${most} (${key}). Go on with what you have.`);
    this.rationed.set(name, used);
  }

  /** Takes note of a result, and gives the warning that belongs under it. `round` is the same for a reply's calls. */
  note(
    { input, readOnly }: Pick<BoundCall, 'input' | 'readOnly'>,
    item: ToolItem,
    text: string,
    round: string,
  ): string {
    const { name, state, duration_ms = 0 } = item;
    const hasFailed = state !== 'succeeded';
    if (state === 'cancelled' || (/^process(_manage)?$/.test(name) && !hasFailed)) return '';
    const step = { name, input, text, hasFailed };
    this.steps = duration_ms >= WAITING_MS ? [] : [...this.steps.slice(-MOST_REMEMBERED), step];
    const isProgress = !hasFailed && CHANGES_THINGS.includes(name);
    this.fruitless = isProgress ? [] : [...this.fruitless.slice(-MOST_REMEMBERED), step];
    // Several misses in one reply are one try.
    const rounds = hasFailed ? (this.failedRounds.get(name) ?? new Set<string>()).add(round) : new Set<string>();
    this.failedRounds.set(name, rounds);

    const alike = this.fruitless.filter((earlier) => isSameCall(earlier, step));
    const failures = hasFailed ? alike.filter((earlier) => earlier.hasFailed).length : 0;
    const repeats = readOnly && !hasFailed ? alike.filter((earlier) => earlier.text === text).length : 0;
    const laps = this.laps();
    const lapsToStop = 2 * this.limit('hard_stop_after', 'idempotent_no_progress');
    const [warning] = [
      this.judge('exact_failure', failures, `this very call of ${name} has failed ${failures} times`),
      this.judge('idempotent_no_progress', repeats, `this very call of ${name} has given this result ${repeats} times`),
      this.judge('same_tool_failure', rounds.size, `${name} has failed ${rounds.size} times in a row`, name),
      this.weigh(laps, LAPS_TO_WARN, lapsToStop, `the same calls have given the same results ${laps} times over`),
    ].filter(Boolean);
    return warning ? `\n\n[Warning: ${warning}. Do not repeat it; try another way, or say what blocks you.]` : '';
  }

  private limit(level: 'warn_after' | 'hard_stop_after', pattern: Pattern): number {
    return this.settings()[`tool_loop_guardrails.${level}.${pattern}`];
  }

  /** Different commands that fail are ordinary debugging. */
  private judge(pattern: Pattern, count: number, finding: string, tool?: string): string | undefined {
    const toStop = tool === 'terminal' ? Infinity : this.limit('hard_stop_after', pattern);
    return this.weigh(count, this.limit('warn_after', pattern), toStop, finding);
  }

  private weigh(count: number, toWarn: number, toStop: number, finding: string): string | undefined {
    const settings = this.settings();
    const mayStop =
      settings['tool_loop_guardrails.hard_stop_enabled'] ||
      (settings['tool_loop_guardrails.non_interactive_hard_stop_enabled'] && !this.isWatched());
    if (mayStop && count >= toStop) this.stop ??= `Stopped, because ${finding} (tool_loop_guardrails)`;
    return settings['tool_loop_guardrails.warnings_enabled'] && count >= toWarn ? finding : undefined;
  }

  /** How often the latest steps have come round, each with the result that it had before. */
  private laps(): number {
    const latest = this.steps.toReversed();
    const lapsOf = (length: number) => {
      const end = latest.findIndex((step, index) => !isSame(step, latest[index + length]));
      return Math.floor(end / length) + 1;
    };
    return Math.max(...Array.from({ length: LONGEST_CYCLE }, (_, index) => lapsOf(index + 1)));
  }
}
