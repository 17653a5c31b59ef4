/** The first request acts at once, later ones once an interval, and the last is never dropped. */
export function throttle(act: () => void, intervalMs: number) {
  let timer: NodeJS.Timeout | undefined;
  let isDue = false;
  const tick = () => {
    timer = isDue ? setTimeout(tick, intervalMs) : undefined;
    if (!isDue) return;
    isDue = false;
    act();
  };
  return {
    request() {
      isDue = true;
      if (!timer) tick();
    },
    finish() {
      clearTimeout(timer);
      timer = undefined;
      if (isDue) act();
      isDue = false;
    },
  };
}
