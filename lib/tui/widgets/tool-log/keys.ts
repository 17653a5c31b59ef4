import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor, keyFor } from '../../input/keymap.js';
import type { List } from '../../paint/list.js';
import type { Area } from '../../paint/pane.js';
import { closeOverlay, moveOf, openOverlay, openPager, withOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Line, ToolFocus } from '../../state/widgets.js';
import { callLines, lineOf, plainLines, sections } from '../../views/documents.js';
import { scrollBy } from '../../views/feed.js';
import { cardText } from '../../views/work-cards.js';
import { todoRow, type Section } from './sections.js';
import { selectedBlock, standingIds, toolFeed } from './view.js';

const CALLS_A_PAGE = 5;

export function focusToolLog(state: State): State {
  const id = state.transcript.calls.at(-1)?.id;
  return openOverlay({ ...state, isToolLogHidden: false }, { kind: 'tools', id, isZoomed: false });
}

export function toggleToolLog(state: State): State {
  const isToolLogHidden = !state.isToolLogHidden;
  return {
    ...state,
    isToolLogHidden,
    hint: isToolLogHidden ? `${keyFor('focus-tool-log')} brings the tool log back` : undefined,
  };
}

export function scrollToolLog(state: State, area: Area | undefined, rows: number): State {
  if (!area) return state;
  const { width, height } = area.viewport;
  const tools = scrollBy(toolFeed(state, width), state.anchors.tools, height, rows);
  return { ...state, anchors: { ...state.anchors, tools } };
}

function sectionPage({ session }: State, id: Section['id']): [title: string, lines: List<Line>] {
  const { todos = [], mcp = [], processes = [], standing = [] } = session?.info ?? {};
  switch (id) {
    case 'todos':
      return ['To do', todos.map((todo) => todoRow(todo, todos)).map(([lead, text]) => lineOf([text], [lead]))];
    case 'work':
      return ['Standing work', sections(standing.map((card) => [card.kind, plainLines(cardText(card))]))];
    case 'mcp':
      return [
        'MCP servers',
        plainLines(mcp.map(({ name, state }) => `${name}: ${state.replace('_', ' ')}`).join('\n')),
      ];
    case 'background':
      return [
        'Background',
        sections(processes.map(({ id: name, command, output }) => [name, plainLines(`$ ${command}\n${output}`)])),
      ];
  }
}

function open(state: State, index: number): Step {
  const { calls } = state.transcript;
  const call = calls[index];
  if (!call) {
    const section = standingIds(state)[index - calls.length];
    return step(section ? openPager(state, ...sectionPage(state, section)) : state);
  }
  const title = `${call.name} · ${call.exit_code ? `exit ${call.exit_code}` : call.state.replace('_', ' ')}`;
  return step(openPager(state, title, callLines(call), call), {
    type: 'look_up',
    lookup: { what: 'call', id: call.id },
  });
}

export function moveInToolLog(state: State, focus: ToolFocus, move: number): State {
  const { calls } = state.transcript;
  const standing = standingIds(state);
  const next = Math.max(0, Math.min(calls.length + standing.length - 1, selectedBlock(state, focus) + move));
  return withOverlay(state, { ...focus, id: calls[next]?.id ?? standing[next - calls.length] });
}

/** Undefined leaves the key to what all overlays share. */
export function onToolLogKey(state: State, stroke: Keystroke): Step | undefined {
  const focus = state.overlay;
  if (focus?.kind !== 'tools') return undefined;
  const index = selectedBlock(state, focus);
  switch (actionFor('tools', nameOf(stroke))) {
    case 'open-call':
      return open(state, index);
    case 'zoom':
      return step(withOverlay(state, { ...focus, isZoomed: !focus.isZoomed }));
    case 'hide':
      return step(toggleToolLog(closeOverlay(state)));
    case 'leave-tool-log':
      return step(closeOverlay(state));
    case undefined: {
      const move = moveOf(stroke, CALLS_A_PAGE);
      return move === undefined ? undefined : step(moveInToolLog(state, focus, move));
    }
  }
}
