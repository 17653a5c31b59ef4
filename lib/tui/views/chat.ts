import { head } from '../../text/clip.js';
import { oneLine, sanitize } from '../../text/sanitize.js';
import { cachedByWidth, clipRow, type Block, type Row } from '../cells/row.js';
import { wrap } from '../cells/wrap.js';
import type { State } from '../state/state.js';
import type { Entry } from '../state/transcript.js';
import { entryRows } from './entry-rows.js';
import { spaced, visibleRows, type Feed } from './feed.js';
import { CHROME, type Area, type Pane } from './pane.js';
import { welcomeRows } from './welcome.js';

const MAX_WAITING_ROWS = 3;

const waitingRows = cachedByWidth(({ text, display = text }: { text: string; display?: string }, width): Row[] => {
  const rows = wrap(sanitize(head(display, width * (MAX_WAITING_ROWS + 1))).trim(), width - 2);
  return rows.slice(0, MAX_WAITING_ROWS).map((row, index) => {
    const isCut = index === MAX_WAITING_ROWS - 1 && rows.length > MAX_WAITING_ROWS;
    return clipRow([[`${index === 0 ? '›' : ' '} ${row.trimEnd()}${isCut ? '…' : ''}`, 'plain']], width);
  });
});

function isTrace(entry: Entry | undefined): boolean {
  return entry?.role === 'tool' && !entry.by_user;
}

/** The transcript, then the messages that wait for their turn. */
export function chatFeed({ transcript: { entries }, queued, outbox }: State, width: number): Feed {
  const waiting = [...queued, ...outbox];
  function rowsAt(index: number): Block {
    const entry = entries[index];
    if (entry) return entryRows(entry, width);
    const position = index - entries.length;
    const message = waiting[position];
    if (!message) return [];
    const label: Row = [[position < queued.length ? '  queued' : '  sending', 'thinking']];
    return [...waitingRows(message, width), label];
  }
  return {
    length: entries.length + waiting.length,
    at(index) {
      const joinsPrevious = index === 0 || (isTrace(entries[index]) && isTrace(entries[index - 1]));
      return joinsPrevious ? rowsAt(index) : spaced(rowsAt(index));
    },
  };
}

export function chatPane(state: State, { rect, viewport }: Area): Pane {
  const feed = chatFeed(state, viewport.width);
  const { rows, footer } = visibleRows(feed, state.anchors.chat, viewport.height);
  const title = oneLine(state.session?.info.title ?? '');
  const topLeft: Row = [['Chat', 'plain'], ...(title ? ([[` · ${title}`, 'muted']] as const) : [])];
  return {
    rect,
    border: { style: 'muted', topLeft: clipRow(topLeft, viewport.width - CHROME.width), bottomRight: footer },
    rows: feed.length > 0 ? rows : welcomeRows(state, viewport),
  };
}
