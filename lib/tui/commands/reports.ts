// Where the answer to a command goes.
import { describeKeys } from '../input/keymap.js';
import { layOut } from '../layout.js';
import type { ScreenEvent } from '../state/events.js';
import { isKeyboardFree, openOverlay, openPager } from '../state/overlay.js';
import type { State } from '../state/state.js';
import { addNote } from '../state/transcript.js';
import type { Option } from '../state/widgets.js';
import { commandTable } from '../state/command-table.js';
import { diffLines, reportLines } from '../views/documents.js';
import { scrollChatTo } from '../widgets/chat/scrolling.js';
import { openBoard } from '../widgets/overlays/board.js';
import { chartLines } from '../widgets/overlays/chart.js';
import { pickerOf } from '../widgets/overlays/picker.js';

function showCommandOutput(state: State, line: string, output: string, format?: 'diff'): State {
  const transcript = addNote(addNote(state.transcript, 'user', line), format ?? 'output', output);
  // A long report is read from its start.
  return scrollChatTo({ ...state, transcript }, layOut(state).chat.viewport, state.transcript.entries.length);
}

export function showReport(state: State, report: Extract<ScreenEvent, { type: 'command_output' }>): State {
  const { line, format, picker, chart } = report;
  const { command, arg } = commandTable.parseInvocation(line);
  const output = command?.name === 'help' && !arg ? `${report.output.trimEnd()}\n\n${describeKeys()}` : report.output;
  if (!isKeyboardFree(state)) return showCommandOutput(state, line, output, format);
  if (report.board) return openBoard(state, line, report.board);
  if (chart?.length) return openPager(state, line, chartLines(output, chart, report.chart_line));
  if (picker?.options.length) {
    const options = picker.options.map(({ command, ...rest }): Option => ({
      ...rest,
      choice: { type: 'run', line: command.replace(/^\/?/, '/') },
    }));
    return openOverlay(state, pickerOf(picker.title, options));
  }
  const lines = format === 'diff' ? diffLines(output) : reportLines(output);
  const isLong = lines.length > layOut({ ...state, dialog: undefined }).chat.viewport.height;
  return isLong ? openPager(state, line, lines) : showCommandOutput(state, line, output, format);
}
