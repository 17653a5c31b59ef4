// Takes secrets out of the program's own records, text by text, so that each still parses and means the same.
import { isRecord, jsonIn } from '../../base/json.js';
import { namesACredential } from '../../base/secrets/names.js';
import { REDACTED } from '../../base/secrets/redact.js';
import { isStandIn } from '../../base/secrets/values.js';
import type { OutgoingText } from '../../engine/secrets/outgoing.js';

const LINE_FEED = 0x0a;
const LONGEST_RECORD = 256 * 1024 ** 2;
/** A session is resumed by these. */
const NAMING = /^(type|kind|role|state|id|parent|\w+_ids?|model|provider|cwd|path|names?|loaded_tools|variables)$/;
/** Images, and what a service has sealed. */
const OPAQUE = /^(data|(thought_)?signature|encrypted_content)$/;
/** The parts of jobs and cards that a run wrote. */
const FROM_A_RUN = /^(news|last_run|runs|result|reason)$/;

type Change = (text: string, keys: string[]) => string;

/** A store is mostly what the user asked for, such as a job's prompt. A title, an output or a log is not. */
export function cleanStore(path: string, text: string, outgoing: OutgoingText): string {
  const content = path.includes('.json') ? jsonIn(text) : undefined;
  if (content === undefined) return outgoing.recorded(text);
  const kept = mapTexts(content, [], (value, keys) =>
    path.startsWith('tui/sessions/') || keys.some((key) => FROM_A_RUN.test(key))
      ? outgoing.recorded(value)
      : outgoing.written(value),
  );
  return kept === content ? text : `${JSON.stringify(kept, null, 2)}\n`;
}

/** For a file of one record a line. Only one of them is in memory at a time, and one without secrets keeps its bytes. */
export async function* cleanLines(pieces: AsyncIterable<Buffer>, outgoing: OutgoingText, onChange: () => void) {
  const change: Change = (text, keys) => {
    const key = keys.at(-1) ?? '';
    if (!keys.includes('input')) return NAMING.test(key) ? outgoing.written(text) : outgoing.recorded(text);
    return text && namesACredential(key) && !isStandIn(text) ? REDACTED : outgoing.recorded(text);
  };
  const rewritten = (text: string) => (onChange(), text);
  // A reply is stored in pieces while it streams, and a secret may lie across them.
  let reply: { line: Buffer; record: object; text: string }[] = [];
  function* endReply() {
    const whole = reply.map(({ text }) => text).join('');
    const kept = outgoing.recorded(whole);
    for (const [at, { line, record }] of reply.entries())
      yield kept === whole ? line : rewritten(`${JSON.stringify({ ...record, text: at === 0 ? kept : '' })}\n`);
    reply = [];
  }
  for await (const line of linesOf(pieces)) {
    const json = line.toString();
    const record = jsonIn(json);
    const text = isRecord(record) && record['type'] === 'partial' ? record['text'] : undefined;
    if (reply.length > 0 && (typeof text !== 'string' || (isRecord(record) && record['restart']))) yield* endReply();
    if (typeof text === 'string' && isRecord(record)) reply.push({ line, record, text });
    else if (record === undefined)
      yield outgoing.recorded(json) === json ? line : rewritten(cleanDamaged(json, outgoing));
    else {
      const kept = mapTexts(record, [], change);
      // Colours go by their place in the text.
      if (isRecord(kept) && isRecord(record) && kept['text'] !== record['text']) delete kept['colors'];
      yield kept === record ? line : rewritten(`${JSON.stringify(kept)}\n`);
    }
  }
  yield* endReply();
}

/** A run of NULs may have a whole record on either side. */
function cleanDamaged(line: string, outgoing: OutgoingText): string {
  const cleanPart = (part: string) => {
    const record = jsonIn(part);
    if (record === undefined) return outgoing.recorded(part);
    return JSON.stringify(mapTexts(record, [], (text) => outgoing.recorded(text)));
  };
  return `${line.trimEnd().split(/\0+/).map(cleanPart).join('\n')}\n`;
}

/** Returns the very value that it was given if nothing in it changes. */
function mapTexts(value: unknown, keys: string[], change: Change): unknown {
  if (typeof value === 'string') return change(value, keys);
  if (typeof value !== 'object' || !value) return value;
  const entries: [string, unknown][] = Object.entries(value);
  const isList = Array.isArray(value);
  const kept = entries.map(([key, inner]) => {
    if (!OPAQUE.test(key) || keys.includes('input')) return mapTexts(inner, isList ? keys : [...keys, key], change);
    // Some services want a thought's words back with it, so its signature is JSON that repeats them.
    const replay = key === 'signature' && typeof inner === 'string' ? jsonIn(inner) : undefined;
    const keptReplay = mapTexts(replay, [], change);
    return keptReplay === replay ? inner : JSON.stringify(keptReplay);
  });
  if (entries.every(([, inner], at) => inner === kept[at])) return value;
  return isList ? kept : Object.fromEntries(entries.map(([key], at) => [key, kept[at]]));
}

/** Each with its line feed. */
async function* linesOf(pieces: AsyncIterable<Buffer>) {
  let parts: Buffer[] = [];
  let length = 0;
  for await (const piece of pieces) {
    let start = 0;
    for (let end = piece.indexOf(LINE_FEED); end >= 0; end = piece.indexOf(LINE_FEED, start)) {
      yield Buffer.concat([...parts, piece.subarray(start, end + 1)]);
      [parts, length, start] = [[], 0, end + 1];
    }
    parts.push(piece.subarray(start));
    if ((length += piece.length - start) > LONGEST_RECORD) throw new Error('one of its records is over 256 MiB');
  }
  if (length > 0) yield Buffer.concat(parts);
}
