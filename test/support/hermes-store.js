// A state.db as Hermes Agent lays it out, with the columns that we read.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';

const FIRST_SCHEMA = `
  CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, model TEXT, model_config TEXT, parent_session_id TEXT,
    started_at REAL, ended_at REAL, end_reason TEXT);
  CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT,
    tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL);
  CREATE INDEX by_session ON messages (session_id, timestamp);`;
const ADDED = {
  sessions: ['title TEXT', 'cwd TEXT', 'archived INTEGER DEFAULT 0'],
  messages: ['reasoning TEXT', 'codex_message_items TEXT', 'active INTEGER DEFAULT 1', 'compacted INTEGER DEFAULT 0'],
};

export const user = (content, more) => ({ role: 'user', content, ...more });
export const reply = (content, more) => ({ role: 'assistant', content, ...more });
export const result = (id, fields) => ({ role: 'tool', tool_call_id: id, content: JSON.stringify(fields) });
export const calls = (...each) =>
  reply('', {
    tool_calls: JSON.stringify(
      each.map(([id, name, input]) => ({
        id,
        type: 'function',
        function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
      })),
    ),
  });

/** Until `close`, all that is written is in the write-ahead log alone, as while Hermes runs. */
export function hermesStore(t, world, { isOld = false } = {}) {
  mkdirSync(world.hermesHome, { recursive: true });
  const path = join(world.hermesHome, 'state.db');
  const database = new sqlite.Database(path);
  database.exec(
    `PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${FIRST_SCHEMA}`,
  );
  for (const [table, columns] of Object.entries(isOld ? {} : ADDED))
    for (const column of columns) database.exec(`ALTER TABLE ${table} ADD ${column}`);
  const close = () => database.isOpen && database.close();
  t.teardown(close);
  let clock = 1_700_000_000;

  function insert(table, row) {
    const values = Object.values(row);
    const places = values.map((value) => (Array.isArray(value) ? "char(0) || 'json:' || ?" : '?'));
    const bound = values.map((value) => (Array.isArray(value) ? JSON.stringify(value) : value));
    database.run(`INSERT INTO ${table} (${Object.keys(row).join()}) VALUES (${places.join()})`, bound);
  }
  function add(id, messages) {
    for (const message of messages) insert('messages', { session_id: id, timestamp: clock++, ...message });
  }
  function session(id, fields, messages) {
    insert('sessions', { id, source: 'cli', started_at: clock++, ...(!isOld && { cwd: world.project }), ...fields });
    add(id, messages);
  }
  return { path, database, session, add, close };
}
