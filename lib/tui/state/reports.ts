// Where the answer to a command goes.
import { parseInvocation } from '../../protocol/commands.js';
import { describeKeys } from '../keymap.js';
import { boardLines } from '../views/board.js';
import { chartLines } from '../views/chart.js';
import { diffLines, reportLines } from '../views/documents.js';
import { layOut } from '../views/layout.js';
import { CHROME } from '../views/pane.js';
import { isKeyboardFree, openOverlay } from './overlay.js';
import { openPager } from './pager.js';
import { pickerOf, type Option } from './picker.js';
import type { ScreenEvent, State } from './state.js';
import { showCommandOutput } from './submit.js';

export function showReport(state: State, report: Extract<ScreenEvent, { type: 'command_output' }>): State {
  const { line, format, picker, chart } = report;
  const { command, arg } = parseInvocation(line);
  const output = command?.name === 'help' && !arg ? `${report.output.trimEnd()}\n\n${describeKeys()}` : report.output;
  if (!isKeyboardFree(state)) return showCommandOutput(state, line, output, format);
  if (report.board) return openPager(state, line, boardLines(report.board, state.size.columns - CHROME.width));
  if (chart?.length) return openPager(state, line, chartLines(output, chart));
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
