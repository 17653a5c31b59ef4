// Where the answer to a command goes.
import { isKeyboardFree, openOverlay } from './overlay.js';
import { pickerOf, type Option } from './picker.js';
import type { ScreenEvent, State } from './state.js';
import { showCommandOutput } from './submit.js';

export function showReport(state: State, report: Extract<ScreenEvent, { type: 'command_output' }>): State {
  const { line, output, format, picker } = report;
  if (picker?.options.length && isKeyboardFree(state)) {
    const options = picker.options.map(({ command, ...rest }): Option => ({
      ...rest,
      choice: { type: 'run', line: command.replace(/^\/?/, '/') },
    }));
    return openOverlay(state, pickerOf(picker.title, options));
  }
  return showCommandOutput(state, line, output, format);
}
