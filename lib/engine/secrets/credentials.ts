// The secrets that we know by value: those in the files of credentials, in variables, and all that were ever masked.
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { decodeText } from '../../base/decode.js';
import { findByForm } from '../../base/secrets/by-form.js';
import { type Credential, findInCredentialLine, findInVariable } from '../../base/secrets/by-place.js';
import { KnownValues } from '../../base/secrets/by-value.js';
import { findPrivateKeys } from '../../base/secrets/private-keys.js';
import { isDistinct } from '../../base/secrets/values.js';
import { stampOf } from '../../base/stamp.js';

export const LARGEST_FILE = 256 * 1024;
const MOST_VALUES = 20_000;

export interface Source {
  name?: string;
  path?: string;
}

/** A value stays known after its file has changed, since the old one is still in outputs and in git. */
export class Credentials {
  readonly known = new KnownValues();
  readonly sources = new Map<string, Source>();
  private readonly stamps = new Map<string, string | undefined>();
  private readonly variables = new Map<string, string>();

  learnValue(value: string, source: Source = {}): void {
    if (this.sources.has(value) || this.sources.size >= MOST_VALUES || !isDistinct(value)) return;
    this.sources.set(value, source);
    for (const spelling of spellingsOf(value)) this.known.add(spelling);
  }

  learnVariables(variables: NodeJS.ProcessEnv): void {
    for (const [name, value] of Object.entries(variables)) {
      if (!value || this.variables.get(name) === value) continue;
      this.variables.set(name, value);
      this.learnLine(`${name}=${value}`, findInVariable(name, value));
      for (const { start, end } of findPrivateKeys(value)) this.learnValue(value.slice(start, end), { name });
    }
  }

  /** Costs one look at its time stamp while the file stays as it is. */
  learnFile(path: string): void {
    const stamp = stampOf(path);
    if (stamp !== undefined && this.stamps.get(path) === stamp) return;
    this.stamps.set(path, stamp);
    this.learnText(path, textOf(path));
  }

  learnText(path: string, text: string): void {
    for (const line of text.split('\n')) this.learnLine(line, findInCredentialLine(line, basename(path)), path);
    for (const { start, end } of findByForm(text)) this.learnValue(text.slice(start, end), { path });
  }

  /** For a file of any name, of which a result may show only the middle. */
  learnKeysIn(path: string, text: string): void {
    for (const { start, end } of findPrivateKeys(text)) this.learnValue(text.slice(start, end), { path });
  }

  private learnLine(line: string, found: Credential[], path?: string): void {
    for (const { start, end, name, markedFrom } of found) {
      const value = line.slice(start, end);
      if (markedFrom === undefined) this.learnValue(value, { name, path });
      else this.known.add(value, line.slice(markedFrom, start));
    }
  }
}

/** As JSON and addresses write it, and as a program has it once it has read it from either. */
function spellingsOf(value: string): string[] {
  const unescaped = value.replace(/%([2-7][\da-f])/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  const others = [JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed()), unescaped];
  return [value, ...[...others, value.replace(/\\(["\\$])/g, '$1')].filter(isDistinct)];
}

export function asText(bytes: Buffer): string {
  const { text } = decodeText(bytes);
  return text.includes('\0') ? '' : text;
}

/** Empty for what is not a small text file that we may read. A pipe is never opened, since that could block. */
export function textOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= LARGEST_FILE ? asText(readFileSync(path)) : '';
  } catch {
    return '';
  }
}
