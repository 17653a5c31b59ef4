// Copies one file of a profile for an archive. How much counts as a secret depends on who wrote the file.
import { createReadStream, createWriteStream } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { decodeText } from '../../base/decode.js';
import { editableText, encodeEdited } from '../../base/editable-text.js';
import { isWithin } from '../../base/paths.js';
import { findByForm } from '../../base/secrets/by-form.js';
import { findInCredentialLine } from '../../base/secrets/by-place.js';
import { HOME_CREDENTIALS, isCredentialName, mayHoldSecrets, SYSTEM_CREDENTIALS } from '../../base/secrets/files.js';
import { withoutSecrets } from '../../config/strip-secrets.js';
import { textOf } from '../../engine/secrets/credentials.js';
import type { OutgoingText } from '../../engine/secrets/outgoing.js';
import { cleanLines, cleanStore } from './clean-records.js';
import { isStore, type ProfileFile } from './profile-files.js';

const LARGEST_EDITED = 16 * 1024 ** 2;
const PIECE_BYTES = 1024 ** 2;
/** More than any key is long. */
const OVERLAP = 8192;
const MASK_KEY = /^mask-key\.json/;
const SECRETS_TAKEN = 'secrets were taken out';

interface Outcome {
  changed?: string;
  doubtful?: string;
}

/** Throws, with the reason, for a file that must stay out. */
export async function copyWithoutSecrets(file: ProfileFile, copy: string, outgoing: OutgoingText): Promise<Outcome> {
  const { path, source, stats } = file;
  if (holdsCredentials(file)) throw new Error('keys or logins');
  const stream = (through: (pieces: AsyncIterable<Buffer>) => AsyncIterable<Buffer | string>) =>
    pipeline(createReadStream(source, { highWaterMark: PIECE_BYTES }), through, createWriteStream(copy));
  if (isStore(path) && path.includes('.jsonl')) {
    const outcome: Outcome = {};
    await stream((pieces) => cleanLines(pieces, outgoing, () => (outcome.changed = SECRETS_TAKEN)));
    return outcome;
  }
  const bytes = stats.size <= LARGEST_EDITED ? await readFile(source) : undefined;
  const text = bytes && decodeText(bytes).text;
  if (!bytes || text === undefined || text.includes('\0')) {
    await stream((pieces) => refusingKeys(pieces, outgoing));
    return {};
  }
  const { text: kept, ...outcome } = cleaned(path, text, outgoing);
  if (kept === text) {
    await writeFile(copy, bytes);
    return { doubtful: outcome.doubtful };
  }
  const editable = editableText(bytes);
  await writeFile(copy, encodeEdited(editable, cleaned(path, editable.text, outgoing).text));
  return { changed: SECRETS_TAKEN, ...outcome };
}

function cleaned(path: string, original: string, outgoing: OutgoingText): Outcome & { text: string } {
  const withDoubt = (text: string) => ({
    text,
    doubtful: findByForm(text).length > 0 ? 'a password or key in it may be more than an example' : undefined,
  });
  if (isStore(path)) return withDoubt(cleanStore(path, original, outgoing));
  if (path !== 'config.yaml') return withDoubt(outgoing.written(original));
  const { text, changed } = withoutSecrets(original, (value) => outgoing.written(value));
  return { ...withDoubt(text), changed: `${SECRETS_TAKEN} of ${changed.join(', ')}` };
}

/** Under its own name or, as a link, under that of the file which it leads to. */
function holdsCredentials({ path, source, stats }: ProfileFile): boolean {
  const names = [basename(path), basename(source)];
  const stores = HOME_CREDENTIALS.filter((name) => name !== '.hermes').map((name) => join(homedir(), name));
  if ([...stores, ...SYSTEM_CREDENTIALS].some((store) => isWithin(store, source))) return true;
  if (names.some((name) => isCredentialName(name) || MASK_KEY.test(name))) return true;
  // A board may be called "secrets".
  const name = isStore(path) ? undefined : names.find(mayHoldSecrets);
  if (!name || stats.size === 0) return false;
  const text = textOf(source);
  return (
    !text || findByForm(text).length > 0 || text.split('\n').some((line) => findInCredentialLine(line, name).length > 0)
  );
}

/** For a file that a mark would damage, or that is too large to edit. */
async function* refusingKeys(pieces: AsyncIterable<Buffer>, outgoing: OutgoingText) {
  let text = '';
  for await (const piece of pieces) {
    text = text.slice(-OVERLAP) + decodeText(piece).text;
    if (outgoing.written(text) !== text) throw new Error('it holds a key, and is binary or too large to edit');
    yield piece;
  }
}
