import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { SessionList } from '#lib/client/session-list.js';
import { hangUp } from '#lib/client/sockets.js';
import { listEngines } from '#lib/config/sockets.js';
import { Row } from '#lib/protocol/rows.js';
import { spawnEngine } from './engine.js';
import { spoken } from './program.js';
import { isAlive, until } from './wait.js';

export const enginesOf = (world) => listEngines({ sockets: join(world.hermesHome, 'tui', 'sockets') });

/** Sessions run side by side, so each takes its replies from the script whose name is in its first message. */
export function bySession(scripts) {
  const nameIn = (request) => Object.keys(scripts).find((name) => spoken(request)[0].includes(name));
  const next = (request) => scripts[nameIn(request)].shift();
  return Object.values(scripts).flatMap((replies) => replies.map(() => next));
}

/** An engine that the program started lives on for its work, and so would outlive the test. */
export function endEnginesAfter(t, world) {
  t.teardown(async () => {
    const engines = enginesOf(world).filter(({ pid }) => isAlive(pid));
    for (const { pid } of engines) {
      try {
        process.kill(pid, 'SIGTERM');
      } catch (error) {
        // It may have been ending already.
        if (error.code !== 'ESRCH') throw error;
      }
    }
    await until(() => engines.every(({ pid }) => !isAlive(pid)));
    for (const { entry } of engines) rmSync(entry, { force: true });
  });
}

/** Engines that the test ends. `started` has each. */
export function engineSource(t, world) {
  const started = [];
  return {
    started,
    start() {
      const engine = spawnEngine(t, world);
      started.push(engine);
      return { stream: engine.stream, stop: () => hangUp(engine.stream) };
    },
  };
}

/** The list of sessions with an engine of its own. Every row is checked against its schema. */
export async function openList(t, world) {
  const history = [];
  const tails = [];
  const engines = engineSource(t, world);
  const list = new SessionList(engines, {
    onRows: (rows) => history.push(rows.map((row) => Row.parse(row))),
    onTail: (sessionId, event) => tails.push({ sessionId, ...event }),
  });
  await list.ready;
  t.teardown(() => list.close());
  const matching = (wanted) => (row) => Object.entries(wanted).every(([name, value]) => row[name] === value);
  const shown = () => JSON.stringify(list.rows, null, 1);
  return Object.assign(list, {
    history,
    tails,
    engine: engines.started[0],
    /** Waits for a row with these values. */
    row: (wanted) =>
      until(
        () => list.rows.find(matching(wanted)),
        () => `${JSON.stringify(wanted)} among ${shown()}`,
      ),
    gone: (wanted) => until(() => !list.rows.some(matching(wanted)), shown),
    statesOf: (id) =>
      history
        .flatMap((rows) => rows.find((row) => row.id === id)?.state ?? 'absent')
        .filter((state, at, all) => state !== all[at - 1]),
  });
}
