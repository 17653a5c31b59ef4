import { head } from '../../../base/clip.js';
import { oneLine, sanitize } from '../../../base/sanitize.js';
import type { ToolItem, ToolState } from '../../../protocol/shapes.js';
import { librariesLoaded } from '../../markdown/on-demand.js';
import { CHROME, type Area, type Pane } from '../../paint/pane.js';
import { cachedByWidth, clipRow, joinBlocks, type Row } from '../../paint/row.js';
import { wrap } from '../../paint/wrap.js';
import { isThinkingFolded, showsToolLog } from '../../state/preferences.js';
import type { State } from '../../state/state.js';
import type { Entry } from '../../state/transcript.js';
import { spaced, visibleRows, whole, type Feed, type Parts } from '../../views/feed.js';
import { keyHint } from '../../views/text.js';
import { subagentRows } from './calls.js';
import { clampedThinking, entryParts, foldedThinking } from './entries.js';
import { searchedRows } from './search-view.js';
import { welcomeRows } from './welcome.js';

const MAX_WAITING_ROWS = 3;
const UNREMARKABLE: readonly ToolState[] = ['queued', 'running', 'succeeded'];

const waitingRows = cachedByWidth(({ text, display = text }: { text: string; display?: string }, width): Row[] => {
  const rows = wrap(sanitize(head(display, width * (MAX_WAITING_ROWS + 1))).trim(), width - 2);
  return rows.slice(0, MAX_WAITING_ROWS).map((row, index) => {
    const isCut = index === MAX_WAITING_ROWS - 1 && rows.length > MAX_WAITING_ROWS;
    return clipRow([[`${index === 0 ? '›' : ' '} ${row.trimEnd()}${isCut ? '…' : ''}`, 'plain']], width);
  });
});

// All that the transcript's rows may depend on. While none of it changes, as during typing, the pane is kept.
const INPUTS = [
  'transcript',
  'queued',
  'outbox',
  'session',
  'foldsThinking',
  'overlay',
  'anchors',
  'size',
  'isToolLogHidden',
] as const;
type ChatState = Pick<State, (typeof INPUTS)[number]>;

let kept: { inputs: unknown[]; pane: Pane } | undefined;

function isTrace(entry: Entry | undefined): entry is ToolItem {
  return entry?.role === 'tool' && !entry.by_user;
}

/** With `new`, a run of calls to one tool shows only its first, those that did not go well, and unasked edits. */
function isHidden({ transcript: { entries }, session }: ChatState, index: number): boolean {
  const [previous, call] = [entries[index - 1], entries[index]];
  const level = session?.info.tool_progress;
  if (!isTrace(call)) return false;
  const isRepeat =
    isTrace(previous) && previous.name === call.name && UNREMARKABLE.includes(call.state) && !call.unasked;
  return level === 'off' || (level === 'new' && isRepeat);
}

export interface ChatFeed extends Feed {
  parts(index: number): Parts;
}

/** The transcript, then the messages that wait for their turn. */
export function chatFeed(state: ChatState, width: number): ChatFeed {
  const { transcript, queued, outbox, session } = state;
  const { entries } = transcript;
  const waiting = [...queued, ...outbox];
  const look = { isVerbose: session?.info.tool_progress === 'verbose', hasLog: showsToolLog(state) };
  function parts(index: number): Parts {
    const entry = entries[index];
    if (isHidden(state, index)) return whole([]);
    if (entry?.role === 'reasoning' && isThinkingFolded(state)) return whole([foldedThinking(width)]);
    if (entry?.role === 'reasoning' && session?.info.reasoning_full === false) return clampedThinking(entry, width);
    if (isTrace(entry) && entry.state === 'running' && !look.hasLog)
      return whole(joinBlocks(entryParts(entry, width, look).rows(0), subagentRows(transcript.calls, entry, width)));
    if (entry) return entryParts(entry, width, look);
    const position = index - entries.length;
    const message = waiting[position];
    if (!message) return whole([]);
    const label: Row = [[position < queued.length ? '  queued' : '  sending', 'thinking']];
    return whole([...waitingRows(message, width), label]);
  }
  return {
    length: entries.length + waiting.length,
    parts,
    partsOf: (index) => parts(index).count,
    at(index, part = 0) {
      const joinsPrevious = part > 0 || index === 0 || (isTrace(entries[index]) && isTrace(entries[index - 1]));
      const rows = parts(index).rows(part);
      return joinsPrevious ? rows : spaced(rows);
    },
  };
}

export function chatPane(state: State, area: Area): Pane {
  const inputs = [...INPUTS.map((key) => state[key]), JSON.stringify(area), librariesLoaded()];
  if (!kept?.inputs.every((input, index) => input === inputs[index]))
    kept = { inputs, pane: transcriptPane(state, area) };
  const isEmpty = state.transcript.entries.length + state.queued.length + state.outbox.length === 0;
  return isEmpty ? { ...kept.pane, rows: welcomeRows(state, area.viewport) } : kept.pane;
}

function transcriptPane(state: ChatState, { rect, viewport }: Area): Pane {
  const feed = chatFeed(state, viewport.width);
  const { overlay, anchors } = state;
  const { rows, footer } =
    overlay?.kind === 'search'
      ? searchedRows(feed, anchors.chat, viewport.height, overlay)
      : visibleRows(feed, anchors.chat, viewport.height);
  const title = oneLine(state.session?.info.title ?? '');
  const topLeft: Row = [['Chat', 'plain'], ...(title ? ([[` · ${title}`, 'muted']] as const) : [])];
  const isLogAway = state.transcript.calls.length > 0 && !showsToolLog(state) && !overlay;
  const topRight = isLogAway ? keyHint('focus-tool-log', 'tools', 'muted') : undefined;
  return {
    rect,
    border: { style: 'muted', topLeft: clipRow(topLeft, viewport.width - CHROME.width), topRight, bottomRight: footer },
    rows,
  };
}
