import { basename } from 'node:path';
import { dollars } from '../../base/amounts.js';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../base/duration.js';
import { oneLine } from '../../base/sanitize.js';
import { keyFor } from '../input/keymap.js';
import { CHROME, type Area, type Pane } from '../paint/pane.js';
import { clipRow, joinFitting, joinRows, rowWidth, spread, type Row } from '../paint/row.js';
import type { Style } from '../paint/theme.js';
import type { Work } from '../state/agents.js';
import type { Clock, State } from '../state/state.js';
import { keyHint, paragraph } from '../views/text.js';
import { markOf, needYou, situationOf, STATE_TITLES, titleOf } from '../views/work.js';
import { listed } from './rows.js';

const HEADING_STYLES: Record<Work['state'], Style> = {
  needs_you: 'attention',
  working: 'heading',
  to_review: 'good',
  done: 'muted',
};
const UNITS = [
  [DAY_MS, 'd'],
  [HOUR_MS, 'h'],
  [MINUTE_MS, 'm'],
] as const;
const LEAD = 3;
const WIDTH_FOR_COST = 42;

/** Laid out only if it is in view. */
type Line = { work?: Work; draw(): Row };

function age(ms: number): string {
  const [size, letter] = UNITS.find(([unit]) => ms >= unit) ?? [SECOND_MS, 's'];
  return `${Math.max(0, Math.floor(ms / size))}${letter}`;
}

/** What sets it apart from a chat in this project. */
export function tagsOf({ agents, session }: State, { id, kind, work_id, project, host, place }: Work): string[] {
  const named = { chat: '', detached: '', task: 'bg', card: `card ${work_id ?? ''}`, cron: 'cron' }[kind];
  const tags = [
    host ?? '',
    id === session?.id ? 'here' : '',
    named,
    place ?? '',
    !host && project === agents.project ? '' : basename(project),
  ];
  return tags.map((tag) => oneLine(tag).trim()).filter(Boolean);
}

function linesOf(state: State, work: Work, width: number, isTall: boolean, { epochMs }: Clock): Line[] {
  const isChosen = work.id === state.agents.chosenId;
  const lead: Row = [[isChosen ? '›' : ' ', 'heading'], markOf(work), [' ', 'plain']];
  function name(room: number): Row {
    const tags = clipRow(
      tagsOf(state, work).map((tag) => [` · ${tag}`, 'muted']),
      room >> 1,
    );
    return [
      ...clipRow(
        [[titleOf(work), isChosen ? 'heading' : work.state === 'done' ? 'muted' : 'plain']],
        room - rowWidth(tags),
      ),
      ...tags,
    ];
  }
  const since: Row = [[age(epochMs - work.since).padStart(3), 'muted']];
  const room = width - LEAD - rowWidth(since) - 1;
  if (isTall) {
    const cost: Row = work.cost_usd && width >= WIDTH_FOR_COST ? [[dollars(work.cost_usd), 'muted']] : [];
    return [
      { work, draw: () => spread([...lead, ...name(room)], since, width) },
      { work, draw: () => spread([[' '.repeat(LEAD), 'plain'], ...situationOf(work)], cost, width) },
    ];
  }
  const column = Math.ceil(room * 0.55);
  return [
    {
      work,
      draw: () => spread([...lead, ...spread(name(column - 1), [], column), ...situationOf(work)], since, width),
    },
  ];
}

/** A host that answers needs no line, unless nothing else would show that it does. */
export function hostsInWords({ agents: { hosts = [], rows = [] } }: State): { text: string; style: Style }[] {
  return hosts.flatMap(({ name, state, problem }): { text: string; style: Style }[] => {
    if (state === 'away') return [{ text: oneLine(`${name} is away: ${problem}`), style: 'warning' }];
    if (rows.some(({ host }) => host === name)) return [];
    return [{ text: oneLine(`${name}: ${state === 'up' ? 'no sessions' : 'connecting…'}`), style: 'muted' }];
  });
}

function allLines(state: State, rows: Work[], { viewport: { width, height } }: Area, clock: Clock): Line[] {
  const groups = Object.entries(STATE_TITLES)
    .map(([name, title]) => ({ title, name: name as Work['state'], rows: rows.filter((row) => row.state === name) }))
    .filter((group) => group.rows.length > 0);
  // Finished work gives way first, so that old sessions do not cramp the present ones.
  const present = rows.filter((row) => row.state !== 'done').length;
  const isTall = 2 * present + groups.length <= height;
  const isAiry = isTall && present + rows.length + 2 * groups.length - 1 <= height;
  const starting = state.agents.starting.map((text): Line => ({
    draw: () => clipRow([[` ○ ${oneLine(text.slice(0, width))}`, 'thinking']], width),
  }));
  return [
    ...groups.flatMap(({ title, name, rows: members }, index): Line[] => [
      ...(isAiry && index > 0 ? [{ draw: () => [] }] : []),
      {
        draw: () => [
          [title.toUpperCase(), HEADING_STYLES[name]],
          [` ${members.length}`, 'muted'],
        ],
      },
      ...members.flatMap((work) => linesOf(state, work, width, isTall && name !== 'done', clock)),
    ]),
    ...starting,
  ];
}

function emptyWords({ agents: { rows, query, showsAll } }: State): string {
  if (!rows) return 'Looking for sessions…';
  if (query) return 'No session matches.';
  const elsewhere =
    !showsAll && rows.length > 0 ? ` ${keyFor('all-projects')} lists the ${rows.length} in other projects.` : '';
  return `Nothing runs here yet. Describe a task below, and it starts by itself.${elsewhere}\n\nIts requests are answered on this screen, and its work is reviewed and merged from here.`;
}

/** They stay in view, and take at most half of the room. */
function hostRows(state: State, { viewport: { width, height } }: Area): Row[] {
  const hosts = hostsInWords(state);
  const each = Math.max(1, Math.floor(height / 2 / hosts.length));
  return hosts.flatMap(({ text, style }) => paragraph(text, style, width).slice(0, each)).slice(0, height >> 1);
}

export function listPane(state: State, area: Area, clock: Clock): Pane {
  const { rect } = area;
  const hosts = hostRows(state, area);
  const viewport = { ...area.viewport, height: area.viewport.height - hosts.length };
  const { chosenId, project, showsAll, query } = state.agents;
  const rows = listed(state);
  const lines = allLines(state, rows, { rect, viewport }, clock);
  const at = lines.findIndex(({ work }) => work?.id === chosenId);
  const first = Math.max(0, Math.min(at - (viewport.height >> 1), lines.length - viewport.height));
  const hidden = (part: Line[]) => new Set(part.flatMap(({ work }) => work ?? [])).size;
  const [above, below] = [hidden(lines.slice(0, first)), hidden(lines.slice(first + viewport.height))];
  const more = joinRows(
    [above > 0 ? [[`↑ ${above}`, 'attention']] : [], below > 0 ? [[`↓ ${below}`, 'attention']] : []],
    ' ',
  );
  const count = (name: Work['state']) => rows.filter((row) => row.state === name && !row.away).length;
  const cost = rows.reduce((sum, { kind, cost_usd }) => sum + (kind === 'task' ? 0 : (cost_usd ?? 0)), 0);
  const totals: Row[] = [
    count('needs_you') > 0 ? [[needYou(count('needs_you')), 'attention']] : [],
    cost > 0 ? [[dollars(cost), 'muted']] : [],
    count('working') > 0 ? [[`${count('working')} working`, 'muted']] : [],
  ];
  const scope = query ? `“${oneLine(query)}”` : showsAll ? 'all projects' : oneLine(basename(project ?? ''));
  // The chat behind may be asking for a key, and has no row until something is said in it.
  const isChatAsking = state.dialog && !state.agents.rows?.some(({ id }) => id === state.session?.id);
  return {
    rect,
    border: {
      style: 'muted',
      topLeft: joinRows([[['Sessions', 'heading']], scope ? [[scope, 'plain']] : []]),
      bottomLeft: isChatAsking
        ? keyHint('close', 'to see a question', 'attention', 'warning')
        : joinFitting(totals, rect.width - CHROME.width - 4 - rowWidth(more)),
      bottomRight: more,
    },
    rows: hosts.concat(
      lines.length > 0
        ? lines.slice(first, first + viewport.height).map((line) => line.draw())
        : paragraph(emptyWords(state), 'muted', Math.min(60, viewport.width)),
    ),
  };
}
