import type { Grammar, Verb } from '../../base/grammar/grammar.js';
import { toggle } from '../../base/grammar/parameters.js';
import type { Capability } from '../capabilities.js';

/** What a command, or one verb of it, is allowed. A verb's own traits replace the command's. */
export interface Traits {
  /** It changes nothing, so it needs only `session:read` and works at any time. `alone`: if nothing follows the name. */
  reports?: true | 'alone';
  /** What it takes unless it reports; by default `session:control`. */
  needs?: readonly Capability[];
  /** The screen has the handler, and the engine refuses it. */
  runsIn?: 'client';
}

export interface CommandSpec extends Grammar<Verb & Traits>, Traits {
  aliases?: readonly string[];
  /** It may change things during a turn. */
  midTurn?: boolean;
  /** During a turn it waits for no observer. */
  isUrgent?: boolean;
  /** It sets up work that takes turns by itself, so a loop may not run it. */
  setsStandingWork?: boolean;
  /** For what the engine refuses: what a program can do instead. */
  hint?: string;
  /** For what the screen runs: what its request to the engine takes. */
  requests?: Capability;
  /** What to say to a first word that Hermes Agent takes and we do not. Keys are words parted by spaces, or `*`. */
  lacks?: Record<string, string>;
}

export type Family = Record<string, CommandSpec>;

/** For whatever lets more run unasked. */
export const LOOSENS = ['session:control', 'session:approve'] as const;
export const SUBMITS = ['session:control', 'session:submit'] as const;

export const yes = toggle('Do not ask', { short: 'y' });
