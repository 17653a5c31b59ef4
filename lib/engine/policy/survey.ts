import { isWithin } from '../../base/paths.js';
import { resolve } from 'node:path';
import type { Preset } from '../../protocol/presets.js';
import type { Destination } from './action.js';
import { hostAndPort } from './hosts.js';
import { Places } from './places.js';
import type { Finding, Listing, Situation, Span } from './situation.js';

/** One argument after expansion. */
export interface Arg {
  /** When it is not `known`, the text as written. */
  value: string;
  known: boolean;
  written: string;
  span: Span;
  /** The wildcard pattern that it came from. */
  glob?: string;
  /** It may stand for several arguments, or come in another place among them. */
  many?: boolean;
  /** It stands for any file below this path, as `{}` does for `find`. */
  below?: boolean;
  /** Of those files, it stands only for the ones whose name passes. */
  isPicked?: (name: string) => boolean;
}

/** One simple command. */
export interface Command {
  program: Arg;
  /** The program without its folder. */
  name: string;
  args: Arg[];
  /** `NAME=value` for each variable set for it that is not known to be harmless. */
  settings: Arg[];
  cwd: string | undefined;
  span: Span;
  /** The wrapper or shell that runs it. */
  parent: Command | undefined;
  /** It runs code that its arguments do not show. */
  runsInput?: boolean;
  /** It does no more than run the command that follows it, as `timeout` does. */
  isTransparent?: boolean;
  /** The presets that cover it, narrowest first. */
  presets?: Preset[];
  /** Set for a git command that the sandbox can run in git's own profile. */
  git?: 'changes' | 'commits' | 'compares';
}

/** Gravest first. */
export const RISK_KINDS = [
  'floor',
  'destructive',
  'protected-write',
  'credential',
  /** Not even the program is known. */
  'opaque',
  'outside-write',
  'outside-read',
  'fetch',
  /** Needs the user's credentials, which the sandbox never has. */
  'sign-in',
  /** Changes `.git`, which in the sandbox only a local git command can. */
  'repository',
  /** A program that is not known to be read-only. */
  'program',
  'write',
  /** Shell text whose effect cannot be worked out. */
  'unresolved',
] as const;

export interface Risk extends Finding {
  kind: (typeof RISK_KINDS)[number];
  command?: Command | undefined;
  path?: string;
  variable?: string;
  destination?: Destination;
}

export interface Origin extends Pick<Finding, 'weight'> {
  span?: Span;
  command?: Command | undefined;
}

export interface Access extends Origin {
  mode: 'read' | 'write';
  /** As named, and with links resolved. */
  paths: [named: string, real: string];
  deep: boolean;
  reach?: Reach;
}

/** The files that a program prints from without their being named. `shows` narrows the listing. */
export interface Selection {
  listing: Listing;
  shows?: (path: string) => boolean;
}

export interface Sweep extends Selection {
  /** All of its files lie below this. */
  root: string;
  span?: Span;
}

export function everyFileIn(folder: string, flags: string[] = []): Listing {
  return { program: 'ripgrep', cwd: folder, args: ['--no-ignore', '--hidden', ...flags, '--', '.'] };
}

/** How much of a path a reader shows: names and sizes, a file's content, or the content of all below it. */
export type Reach = 'names' | 'content' | 'tree';

const KEPT_WHEN_GUESSING = new Set<Risk['kind']>(['floor', 'destructive', 'protected-write', 'credential', 'sign-in']);
const MAX_PATH = 4096;
const HARMLESS_SOURCES = /^\/dev\/(null|zero|u?random|stdin|fd\/0)$/;
const HARMLESS_SINKS = /^\/dev\/(null|stdout|stderr|fd\/[12])$/;

/** Everything that one call would do, gathered before any rule or mode is looked at. */
export class Survey {
  readonly places: Places;
  readonly commands: Command[] = [];
  readonly accesses: Access[] = [];
  readonly sweeps: Sweep[] = [];
  readonly risks: Risk[] = [];
  private guessingFor: Command | undefined;

  constructor(readonly situation: Situation) {
    this.places = new Places(situation);
  }

  get guessing(): boolean {
    return this.guessingFor !== undefined;
  }

  flag(kind: Risk['kind'], reason: string, { span, command, weight }: Origin, path?: string): void {
    if (this.guessing && !KEPT_WHEN_GUESSING.has(kind)) return;
    this.risks.push({ kind, reason, span, command: this.guessingFor ?? command, path, weight });
  }

  flagCommand(kind: Risk['kind'], reason: string, command: Command): void {
    this.flag(kind, reason, { span: command.span, command });
  }

  /** Looks into what an already flagged command may run. Only grave risks are kept, and they count as its own. */
  guess(command: Command, look: () => void): void {
    const outer = this.guessingFor;
    this.guessingFor ??= command;
    look();
    this.guessingFor = outer;
  }

  /** Of a tree, `selection` says which files are printed from: by default all, and with null none. */
  read(path: string, reach: Reach, origin: Origin, selection?: Partial<Selection> | null): void {
    if (HARMLESS_SOURCES.test(path)) return;
    const { places } = this;
    const [named, real] = this.record('read', path, reach === 'tree', origin, reach);
    if (reach === 'tree' && selection !== null) this.sweep(real, origin, selection);
    const shown = places.show(real);
    const { outputFolder } = this.situation;
    if (outputFolder && isWithin(outputFolder, real)) return;
    const inside = places.inReach(real) || places.inTempFolder(real);
    if ((reach !== 'names' || !inside) && (places.isCredential(real) || places.isCredential(named))) {
      this.flag('credential', `Reads ${shown}, which may hold credentials.`, origin, real);
    } else if (reach === 'tree' && places.holdsCredentials(real)) {
      this.flag('credential', `Searches ${real}, which has credentials below it.`, origin, real);
    } else if (!inside) this.flag('outside-read', `Reads ${shown}, outside the workspace.`, origin, real);
  }

  sweep(folder: string, { span }: Origin, selection?: Partial<Selection>): void {
    if (this.places.kind(folder) !== 'folder') return;
    this.sweeps.push({ root: folder, span, listing: everyFileIn(folder), ...selection });
  }

  fetch(destinations: Destination[], detour?: string): void {
    for (const destination of destinations) {
      const where = destination.isPrivate ? ', which is this machine or on a private network' : '';
      const reason = `${detour ? `${detour} ` : ''}Sends a request to ${hostAndPort(destination)}${where}.`;
      this.risks.push({ kind: 'fetch', reason, destination, weight: destination.isPrivate ? 'grave' : undefined });
    }
  }

  /** For an argument of an unknown program, which may or may not be a path. */
  mention(path: string, origin: Origin): void {
    const real = this.places.resolve(path);
    if (!this.places.kind(real)) return;
    this.record('read', path, false, origin);
    if (!this.places.isCredential(real)) return;
    this.flag('credential', `Names ${this.places.show(real)}, which may hold credentials.`, origin, real);
  }

  /** With `implied`, a plain write in the workspace is no risk beyond that of the program which makes it. */
  write(path: string, origin: Origin, { implied = false, deep = false } = {}): void {
    if (HARMLESS_SINKS.test(path)) return;
    const { places } = this;
    const [named, real] = this.record('write', path, deep, origin);
    const shown = places.show(real);
    const protection = places.protection(real) ?? (named === real ? undefined : places.protection(named));
    // Where a link leads is news.
    const weight = named === real ? 'obvious' : undefined;
    if (protection) this.flag('protected-write', `Changes ${shown}: ${protection}.`, origin, real);
    else if (!places.inReach(real) && !places.inTempFolder(real)) {
      this.flag('outside-write', `Changes ${shown}, outside the workspace.`, origin, real);
    } else if (!implied || !places.inWorkspace(real))
      this.flag('write', `Changes the file ${shown}.`, { ...origin, weight }, real);
  }

  private record(mode: Access['mode'], path: string, deep: boolean, { span, command }: Origin, reach?: Reach) {
    const paths: Access['paths'] = [resolve(path), this.places.resolve(path)];
    this.accesses.push({ mode, paths, deep, reach, span, command });
    return paths;
  }
}

/** The absolute path that an argument names. It is not tidied, since `..` after a link is not the folder before it. */
export function pathOf(arg: Pick<Arg, 'value' | 'known'>, cwd: string | undefined): string | undefined {
  if (!arg.known || arg.value.length > MAX_PATH) return undefined;
  if (arg.value.startsWith('/')) return arg.value;
  return cwd === undefined ? undefined : `${cwd}/${arg.value}`;
}

export const valuesOf = (args: Arg[]) => args.map((arg) => arg.value);

/** A set from names parted by white space. */
export const setOf = (names: string) => new Set(names.trim().split(/\s+/));
