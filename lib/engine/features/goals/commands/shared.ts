import { badArguments } from '../../../../protocol/errors.js';
import { localTime } from '../../../../base/time.js';
import type { Session } from '../../../agent/session/session.js';
import type { Driver } from '../driver.js';
import { type Kind, NAMES } from '../worker.js';
import { toTitle } from '../../../store/sessions/titles.js';

// It is stored with every change, and sent with every turn.
const MAX_TEXT = 8000;

export type LoadDriver = () => Promise<Driver>;

/** Call before setting anything: work may be set in a session that has had no message, and so has no file yet. */
export function makeRoomFor(text: string, { log }: Session): void {
  if (text.length > MAX_TEXT)
    throw badArguments(`That is over ${MAX_TEXT} characters. Put the details in a file, and name the file.`);
  if (!log.entries.some(({ type }) => type === 'input' || type === 'standing')) log.header.title ||= toTitle(text);
  log.store();
}

export function statusOf(driver: Driver, kind: Kind): string | undefined {
  const card = driver.cards.find((each) => each.kind === kind);
  if (!card) return undefined;
  const facts = [card.progress, card.detail, card.next_at && `next at ${localTime(card.next_at)}`];
  return `${NAMES[kind]} (${card.state}): ${card.text}\n${facts.filter(Boolean).join(' · ')}`;
}

export function pause(driver: Driver, kind: Kind): string {
  const item = driver.work[kind];
  if (!item) return `There is no ${kind}.`;
  item.paused ??= 'you paused it';
  driver.changed(kind);
  return `${NAMES[kind]} paused. /${kind} resume goes on.`;
}

export const notDuringTurn = (kind: Kind) =>
  `A new ${kind} cannot be set during a turn; wait for it to end, or /stop it.`;
