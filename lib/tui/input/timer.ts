/**
 * A timer that lets waiting input go first; returns its cancellation.
 * After a stall Node runs timers before it reads, and a key that came in time would look like silence.
 */
export function afterInput(delayMs: number, callback: () => void): () => void {
  let immediate: NodeJS.Immediate | undefined;
  const timeout = setTimeout(() => (immediate = setImmediate(callback)), Math.max(0, Math.ceil(delayMs)));
  return () => {
    clearTimeout(timeout);
    clearImmediate(immediate);
  };
}

/** Milliseconds that never jump. `performance` would have to be loaded before the first frame. */
export function steadyNow(): number {
  return process.uptime() * 1000;
}
