// Queries another program's SQLite database where it lies. Nothing is written or locked, so no -shm file is used either.
import fs from 'node:fs';
import { devNull } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import sqlite from 'node-sqlite3-wasm';
import { decodeText } from '../../../base/decode.js';
import { messageOf } from '../../../base/errors.js';

export interface Query {
  id: number;
  sql: string;
  values: (string | number)[];
}
export type Answer = { id: number; rows: unknown[] } | { id: number; problem: string };

const TRIES = 12;
const PAUSE_MS = 50;
/** The database's header counts its changes, and the log's has a salt that is new whenever it starts over. */
const HEADER_BYTES = 32;

const path = workerData as string;
const { openSync, readSync } = fs;
const openToRead = (file: string) => openSync(file === path || fs.existsSync(file) ? file : devNull, 'r');
const nothing = () => {};
let lacksPage = false;

/** SQLite would take zeros for what is missing, and in a long text nothing would give that away. */
function readWholePages(file: number, into: Uint8Array, at: number, length: number, position: bigint): number {
  const read = readSync(file, into, at, length, position);
  if (read < length && position >= length) lacksPage ||= fs.fstatSync(file).ino === fs.statSync(path).ino;
  return read;
}

// The library reaches files only through this thread's `fs`, and its lock is a folder.
Object.assign(fs, {
  openSync: openToRead,
  readSync: readWholePages,
  mkdirSync: nothing,
  rmdirSync: nothing,
  unlinkSync: nothing,
});

let pattern = /(?:)/;
let opened: { database: sqlite.Database; generation: string } | undefined;

/** What is added to the write-ahead log leaves our view whole. A checkpoint, or a log that starts over, does not. */
function generationNow(): string {
  const stats = fs.statSync(path, { bigint: true });
  if (!stats.isFile()) throw new Error('it is not a file');
  return [stats.ino, stats.size, stats.mtimeNs, headerOf(path), headerOf(`${path}-wal`)].join();
}

function headerOf(name: string): string {
  const header = Buffer.alloc(HEADER_BYTES);
  const file = openToRead(name);
  readSync(file, header);
  fs.closeSync(file);
  return header.toString('hex');
}

function matches(source: unknown, bytes: unknown): boolean {
  if (pattern.source !== source) pattern = new RegExp(String(source), 'iu');
  return bytes instanceof Uint8Array && pattern.test(decodeText(bytes).text);
}

function open(generation: string): sqlite.Database {
  if (opened?.generation === generation) return opened.database;
  close();
  const database = new sqlite.Database(path, { readOnly: true });
  opened = { database, generation };
  // This keeps the log's index in memory.
  database.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY');
  database.function('regexp', matches);
  return database;
}

function close(): void {
  const database = opened?.database;
  opened = undefined;
  lacksPage = false;
  database?.close();
}

function rowsOf({ sql, values }: Query): unknown[] {
  for (let tries = 1; tries <= TRIES; tries++) {
    const generation = generationNow();
    try {
      const rows = open(generation).all(sql, values);
      if (lacksPage) throw new Error('its end is missing');
      if (generationNow() === generation) return rows;
    } catch (error) {
      if (generationNow() === generation && !fs.existsSync(`${path}-journal`)) throw error;
      close();
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
  throw new Error('it is in the middle of a change');
}

parentPort?.on('message', (query: Query) => {
  try {
    parentPort?.postMessage({ id: query.id, rows: rowsOf(query) } satisfies Answer);
  } catch (error) {
    parentPort?.postMessage({ id: query.id, problem: messageOf(error) } satisfies Answer);
  }
});
