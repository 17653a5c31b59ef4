export interface Clock {
  /** Monotonic milliseconds, for delays. */
  now: number;
  /** For the engine's timestamps. */
  epochMs: number;
}

export const SPINNER_FRAME_MS = 125;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export function spinner({ now }: Clock): string {
  return SPINNER.charAt(Math.floor(now / SPINNER_FRAME_MS) % SPINNER.length);
}

export function formatSeconds(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const pair = (value: number) => String(value % 60).padStart(2, '0');
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m${pair(seconds)}s` : `${Math.floor(minutes / 60)}h${pair(minutes)}m`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.floor(ms))}ms`;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)}s` : formatSeconds(ms);
}

export function formatAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}
