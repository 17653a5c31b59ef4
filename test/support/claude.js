import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSession } from './engine.js';
import { until } from './wait.js';

export const markdown = (fields, body) => `---\n${fields}\n---\n${body}\n`;

/** Answers the next question of this title, and resolves with its text. */
export async function confirm(session, answer = 'yes', title = /Trust this folder/) {
  const question = await session.next('clarify.request', (asked) => title.test(asked.title));
  await session.request('clarify.respond', { prompt_id: question.prompt_id, answer });
  return question.question;
}

/** Resolves once the answer is on record. */
export async function trust(session, answer = 'yes') {
  const before = Date.now();
  const question = await confirm(session, answer);
  await until(() => Object.values(answersOf(session.world)).some(({ answered_at }) => answered_at >= before));
  return question;
}

export async function open(t, world, params) {
  return Object.assign(await openSession(t, world, params), { world });
}

export async function openTrusted(t, world, params) {
  const session = await open(t, world, params);
  return Object.assign(session, { question: await trust(session) });
}

function answersOf({ hermesHome }) {
  const path = join(hermesHome, 'tui/trust.json');
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).folders : {};
}
