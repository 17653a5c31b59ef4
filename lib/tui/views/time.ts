import { DAY_MS, formatDuration, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../base/duration.js';
import type { Clock } from '../state/state.js';

export const SPINNER_FRAME_MS = 125;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export function spinner({ now }: Clock): string {
  return SPINNER.charAt(Math.floor(now / SPINNER_FRAME_MS) % SPINNER.length);
}

/** For a clock that runs, which shows whole seconds. */
export function formatElapsed(ms: number): string {
  return formatDuration(ms - (ms % SECOND_MS));
}

export function formatAge(ms: number): string {
  const unit = [DAY_MS, HOUR_MS, MINUTE_MS].find((size) => ms >= size);
  return unit ? `${formatDuration(ms - (ms % unit))} ago` : 'just now';
}
