// Checks the `keys` section of config.yaml, and lays it over the table of keys.
import { oneLine } from '../../base/sanitize.js';
import { parseKeyName } from './key-names.js';
import { DEFAULT_KEYS, useKeys, type KeyRow } from './keymap.js';

/** Where nothing is typed, so that any action may have a letter. */
const WITHOUT_TEXT = ['overlay', 'pager', 'tools', 'review', 'board'];
const IN_OVERLAY = ['picker', 'sessions', 'search', 'pager', 'tools', 'review', 'board'];
/** Without one of these the user would be stuck. */
const ESSENTIAL = ['composer.submit', 'approval.deny', 'overlay.close', 'command.step-out'];
const ANSWERS = /^approval\.(allow|deny|give-reason|edit-command)/;
const ON_EVERY_TERMINAL = /^(Esc|Ctrl\+[A-Z]|F\d+)$/;

const idOf = ({ context, action }: KeyRow) => `${context}.${action}`;
const isCharacter = (key: string) => /^(Space|.)$/u.test(key);

function entriesOf(section: unknown, name: string): [string, unknown][] {
  if (section === undefined || section === null) return [];
  if (typeof section !== 'object' || Array.isArray(section))
    throw new Error(`${name} must be a section of "name: value" lines`);
  return Object.entries(section);
}

function keyOf(written: unknown, row: KeyRow): string {
  const name = `keys.${idOf(row)}`;
  // YAML 1.1 reads a bare y or n as true or false.
  const text = typeof written === 'boolean' ? (written ? 'y' : 'n') : written;
  const key = typeof text === 'string' || typeof text === 'number' ? parseKeyName(String(text)) : undefined;
  if (!key) throw new Error(`${name}: ${JSON.stringify(written)} is not a key; write one such as Ctrl+G, Alt+Up or F2`);
  const takesCharacters = row.keys.some(isCharacter);
  // Answers go through the guard against typing, which knows only characters.
  if (ANSWERS.test(idOf(row)) && !isCharacter(key))
    throw new Error(`${name} must be one character, so that ${key} alone never answers a request`);
  if (isCharacter(key) && !takesCharacters && !WITHOUT_TEXT.includes(row.context))
    throw new Error(`${name}: ${key} is typed as text there; add Ctrl or Alt`);
  return key;
}

function chosenKeys(section: unknown): Map<KeyRow, string[]> {
  const chosen = new Map<KeyRow, string[]>();
  for (const [context, actions] of entriesOf(section, 'keys')) {
    const rows = DEFAULT_KEYS.filter((row) => row.context === context);
    const contexts = [...new Set(DEFAULT_KEYS.map((row) => row.context))].join(', ');
    if (rows.length === 0) throw new Error(`keys.${context} is not a context; there are ${contexts}`);
    for (const [action, keys] of entriesOf(actions, `keys.${context}`)) {
      const row = rows.find((each) => each.action === action);
      const known = rows.map((each) => each.action).join(', ');
      if (!row) throw new Error(`keys.${context}.${action} is not an action; there are ${known}`);
      chosen.set(row, [...new Set([keys ?? []].flat().map((key) => keyOf(key, row)))]);
    }
  }
  return chosen;
}

/** Whether a key of `inner` hides the same key of `outer`. */
function covers(inner: string, outer: string): boolean {
  if (outer === 'anywhere') return inner !== 'overlay' && inner !== 'agents' && !IN_OVERLAY.includes(inner);
  if (outer === 'overlay') return IN_OVERLAY.includes(inner);
  if (outer === 'composer') return inner === 'completion';
  return (inner === 'board' && outer === 'pager') || (inner === 'sessions' && outer === 'picker');
}

/** Two actions that share a key from the start are made to take turns. */
function mayShare(one: KeyRow, other: KeyRow): boolean {
  if (one.context === other.context) return false;
  const meet = covers(one.context, other.context) || covers(other.context, one.context);
  return !meet || one.keys.some((key) => other.keys.includes(key));
}

function rebound(section: unknown): typeof DEFAULT_KEYS {
  const chosen = chosenKeys(section);
  const keysOf = (row: KeyRow) => chosen.get(row) ?? row.keys;
  for (const [row, keys] of chosen) {
    if (keys.length === 0 && ESSENTIAL.includes(idOf(row))) throw new Error(`keys.${idOf(row)} needs a key`);
    for (const other of DEFAULT_KEYS) {
      const shared = other !== row && !mayShare(row, other) && keys.find((key) => keysOf(other).includes(key));
      if (shared)
        throw new Error(
          `${shared} is bound to both ${idOf(row)} and ${idOf(other)}; give one of them another key, or []`,
        );
    }
  }
  const stops = DEFAULT_KEYS.filter((row) => ['anywhere.interrupt', 'anywhere.cancel'].includes(idOf(row)));
  if (!stops.flatMap(keysOf).some((key) => ON_EVERY_TERMINAL.test(key)))
    throw new Error('to stop a turn, anywhere.interrupt or anywhere.cancel needs Esc, an F key or Ctrl with a letter');
  return DEFAULT_KEYS.map((row) => ({ ...row, keys: keysOf(row) })) as unknown as typeof DEFAULT_KEYS;
}

/** Puts the user's keys in force. With any fault none of them is, and the fault is returned. */
export function rebind(section: unknown): string | undefined {
  try {
    useKeys(rebound(section));
    return undefined;
  } catch (error) {
    useKeys(DEFAULT_KEYS);
    return `config.yaml: ${oneLine((error as Error).message)}. The usual keys are in force.`;
  }
}
