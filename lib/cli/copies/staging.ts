import { rmSync } from 'node:fs';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Whatever is still at these paths is removed when `work` ends, also by Ctrl+C. */
export async function withStaging<Outcome>(paths: string[], work: () => Promise<Outcome>): Promise<Outcome> {
  const clear = () => {
    for (const signal of SIGNALS) process.off(signal, end);
    for (const path of paths) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  };
  const end = (signal: NodeJS.Signals) => {
    clear();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, end);
  try {
    return await work();
  } finally {
    clear();
  }
}
