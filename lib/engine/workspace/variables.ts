// The exported variables that one conversation's commands hand on to the next.
import { mayGiveSecret } from '../../base/secrets/names.js';
import { holdsSecret, rememberSecretVariables } from '../../base/secrets/redact.js';
import type { CarriedVariable } from '../store/sessions/records.js';
import type { SessionLog } from '../store/sessions/session-log.js';

const MOST_CHARACTERS = 64_000;
/** The shell changes these by itself. */
const BOOKKEEPING = /^(_|PWD|OLDPWD|SHLVL|PS1|_OLD_VIRTUAL_\w+)$/;

/** With null, it is unset. */
export type Changes = Record<string, string | null>;

export interface Carried {
  /** From commands that the user, or a rule of theirs, let run outside the sandbox. */
  trusted: Changes;
  /** From any other. Outside the sandbox, they reach only a command that the user is asked about. */
  confined: Changes;
}

export interface Origin {
  sandboxed: boolean;
  /** Nobody vouched for the command, or for all that it was given. */
  isConfined: boolean;
  isSecret: (assignment: string) => boolean;
}

export function withChanges(env: NodeJS.ProcessEnv, changes: Changes): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries({ ...env, ...changes }).filter(([, value]) => value !== null)) as typeof env;
}

export function changesBetween(before: NodeJS.ProcessEnv, after: NodeJS.ProcessEnv): Changes {
  const names = Object.keys({ ...before, ...after }).filter((name) => /^[A-Za-z_]\w*$/.test(name));
  const changed = names.filter((name) => before[name] !== after[name] && !BOOKKEEPING.test(name));
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}

export const LIST_VARIABLES = 'command -p env -0';

/** From what `env -0` prints. Undefined if that is empty or was cut short. */
export function parseVariables(listing: string): NodeJS.ProcessEnv | undefined {
  if (!listing.endsWith('\0')) return undefined;
  const pairs = listing.split('\0').map((line) => /^([^=]+)=(.*)$/s.exec(line)?.slice(1) ?? []);
  return Object.fromEntries(pairs.filter(({ length }) => length > 0)) as NodeJS.ProcessEnv;
}

export class ShellVariables {
  /** The lists of this run with their secrets, by entry. The log has them without. */
  private readonly whole = new Map<string, CarriedVariable[]>();
  private readonly inherited: CarriedVariable[];
  private hasToldOfLoss = false;

  /** A subagent starts with its parent's, and hands none back. */
  constructor(
    private readonly log: SessionLog,
    parent?: ShellVariables,
  ) {
    this.inherited = parent?.list ?? [];
  }

  get carried(): Carried {
    return this.select();
  }

  /** A secret from outside stays there, unless the user passes it through. */
  forSandbox(passthrough: readonly string[]): Carried {
    const { trusted, confined } = this.select();
    const barred = this.list.filter(({ name, stays_outside }) => stays_outside && !passthrough.includes(name));
    for (const each of barred) (each.confined ? confined : trusted)[each.name] = null;
    return { trusted, confined };
  }

  /** The secrets that a resume has lost. They are named once. */
  takeLost(): string[] {
    const lost = this.hasToldOfLoss ? [] : this.list.filter(({ value }) => value === undefined);
    this.hasToldOfLoss ||= lost.length > 0;
    return lost.map(({ name }) => name);
  }

  /** `base` is the environment with nothing carried. Resolves with the names that do not carry over. */
  async learn(changes: Changes, base: NodeJS.ProcessEnv, origin: Origin): Promise<string[]> {
    const { carriesOver, isHarmless } = await import('../policy/carried.js');
    let list = this.list.filter(({ value }) => value !== undefined);
    const refused: string[] = [];
    for (const [name, value] of Object.entries(changes)) {
      const confined = origin.isConfined && !isHarmless(name, value);
      const others = list.filter((each) => each.name !== name || (confined && !each.confined));
      const beneath = others.find((each) => each.name === name) ?? { value: base[name] ?? null };
      const assignment = `${name}=${value}`;
      const isSecret =
        Boolean(value) &&
        name !== 'PATH' &&
        (mayGiveSecret(name) || holdsSecret(assignment) || origin.isSecret(assignment));
      const variable: CarriedVariable = {
        name,
        value,
        ...(confined && { confined }),
        ...(isSecret && { secret: true, stays_outside: !origin.sandboxed }),
      };
      if (variable.stays_outside) rememberSecretVariables({ [name]: value ?? '' });
      const next = value === beneath.value ? others : [...others, variable];
      if (carriesOver(name, value) && JSON.stringify(next).length <= MOST_CHARACTERS) list = next;
      else refused.push(name);
    }
    if (refused.length === Object.keys(changes).length) return refused;
    const variables = list.map((each) => (each.secret ? { ...each, value: undefined } : each));
    this.whole.set(this.log.append({ type: 'variables', variables }).id, list);
    return refused;
  }

  private get list(): CarriedVariable[] {
    const entry = this.log.branch.findLast((each) => each.type === 'variables');
    return entry ? (this.whole.get(entry.id) ?? entry.variables) : this.inherited;
  }

  private select(): Carried {
    const { list } = this;
    const layer = (isConfined: boolean) =>
      Object.fromEntries(
        list.flatMap(({ name, value, confined = false }) =>
          value !== undefined && confined === isConfined ? [[name, value]] : [],
        ),
      );
    return { trusted: layer(false), confined: layer(true) };
  }
}
