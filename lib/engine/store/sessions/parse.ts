// Reads the bytes of a session's file. Damage costs only the damaged record.
import * as z from 'zod';
import { busy } from '../../../base/busy-schema.js';
import { RequestError } from '../../../protocol/errors.js';
import { Entry, FORMAT_VERSION, Header } from './records.js';

export interface ParsedSession {
  header: Header | undefined;
  /** Known even when a newer header does not parse. */
  version: number;
  entries: Entry[];
  damaged: number;
}

const Versioned = z.object({ type: z.literal('session'), version: z.number() });

// Text is decoded a stretch at a time, since a whole file may be longer than a string can be.
const STRETCH_BYTES = 1 << 20;

const schemas = new Map<unknown, () => z.ZodType<Entry, Entry>>(
  Entry.options.map((schema) => [schema.shape.type.value, busy(schema)]),
);

/** Checks it in place, since a copy of each entry would cost as much again. */
export function isEntry(value: unknown): value is Entry {
  return (
    schemas
      .get((value as Partial<Entry> | null)?.type)?.()
      .validate(value) ?? false
  );
}

export function parseSession(bytes: Buffer): ParsedSession {
  const parsed: ParsedSession = { header: undefined, version: FORMAT_VERSION, entries: [], damaged: 0 };
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(0x0a, start + STRETCH_BYTES);
    if (end === -1) end = bytes.length;
    for (const line of bytes.toString('utf8', start, end).split('\n')) {
      if (takeRecord(parsed, line)) continue;
      parsed.damaged++;
      // A crash can leave a run of NULs where lines were, with a whole record on either side.
      if (line.includes('\0')) for (const piece of line.split(/\0+/)) takeRecord(parsed, piece);
    }
  }
  // A write that failed half-way is repeated whole, so an entry can stand twice.
  const byId = new Map<string, Entry>();
  parsed.entries.forEach((entry) => byId.set(entry.id, entry));
  if (byId.size < parsed.entries.length) parsed.entries = [...byId.values()];
  for (const entry of parsed.entries) {
    if (entry.type !== 'user') continue;
    const input = byId.get(entry.admission_id);
    if (input?.type === 'input' && input.attachments) entry.attachments = input.attachments;
  }
  return parsed;
}

export function refuseNewerFormat(path: string, version: number): void {
  if (version > FORMAT_VERSION)
    throw new RequestError('storage_unavailable', `${path} was written by a newer hermes-tui; upgrade to open it.`);
}

/** False if it is damaged. */
function takeRecord(parsed: ParsedSession, line: string): boolean {
  const json = line.trim();
  if (json === '') return true;
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    return false;
  }
  if (isEntry(value)) {
    parsed.entries.push(value);
    return true;
  }
  parsed.version = Versioned.safeParse(value).data?.version ?? parsed.version;
  const header = Header.safeParse(value).data;
  parsed.header ??= header;
  return header !== undefined;
}
