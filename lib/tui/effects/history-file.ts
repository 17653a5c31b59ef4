// Sent lines, in numbered files that are only ever appended to, so that several screens need no lock.
import { appendFile, mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnvFile } from '../../config/env-file.js';
import type { Home } from '../../config/home.js';
import { speaksOfSecret } from '../../base/secrets/names.js';
import { decodeText } from '../../base/decode.js';
import { holdsSecret, rememberSecretVariables } from '../../base/secrets/redact.js';
import { sanitize } from '../../base/sanitize.js';

const FULL_BYTES = 256_000;

function textOf(line: string): string[] {
  try {
    const { version, text } = JSON.parse(line) as { version: unknown; text: unknown };
    return version === 1 && typeof text === 'string' ? [sanitize(text)] : [];
  } catch {
    return [];
  }
}

/** A command in which a value follows a secret's name, as in `/config set GH_PAT x`. */
function passesSecret(text: string): boolean {
  return (
    /^[/!]/.test(text) &&
    speaksOfSecret(
      text
        .trimEnd()
        .split(/[\s=]+/)
        .slice(0, -1)
        .join(' '),
    )
  );
}

export class HistoryFile {
  private readonly folder: string;

  constructor(private readonly home: Home) {
    this.folder = join(home.own, 'history');
  }

  /** Oldest first. */
  async read(): Promise<string[]> {
    const paths = (await this.numbers()).slice(-2).map((number) => this.pathOf(number));
    const texts = await Promise.all(paths.map((path) => readFile(path, 'utf8').catch(() => '')));
    return texts.join('\n').split('\n').filter(Boolean).flatMap(textOf);
  }

  /** As in a shell, a leading space keeps a line out. So does anything that looks like a secret. */
  async add(text: string): Promise<void> {
    if (text.startsWith(' ') || (await this.isSecret(text))) return;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const numbers = await this.numbers();
    const last = numbers.at(-1) ?? 1;
    const size = (await stat(this.pathOf(last)).catch(() => undefined))?.size ?? 0;
    const current = size < FULL_BYTES ? last : last + 1;
    // The break comes first, so that a line torn by a crash spoils no other.
    await appendFile(this.pathOf(current), `\n${JSON.stringify({ version: 1, text })}`, { mode: 0o600 });
    for (const old of numbers) if (old < current - 1) await rm(this.pathOf(old), { force: true });
  }

  private async isSecret(text: string): Promise<boolean> {
    const saved = parseEnvFile(decodeText(await readFile(this.home.env).catch(() => Buffer.alloc(0))).text);
    rememberSecretVariables(process.env);
    rememberSecretVariables(saved);
    return holdsSecret(text) || passesSecret(text);
  }

  private pathOf(number: number): string {
    return join(this.folder, `${number}.jsonl`);
  }

  private async numbers(): Promise<number[]> {
    const names = await readdir(this.folder).catch(() => []);
    return names.flatMap((name) => (/^\d+\.jsonl$/.test(name) ? [parseInt(name)] : [])).sort((a, b) => a - b);
  }
}
