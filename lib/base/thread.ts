import { once } from 'node:events';
import { withTimeLimit } from './waiting.js';

const MAX_HEAP_MB = 512;

/** Runs a worker that posts one answer. Its input can then cost neither the main thread's time nor its memory. */
export async function askThread<Answer>(file: URL, workerData: unknown, ms: number, signal: AbortSignal) {
  signal.throwIfAborted();
  const { Worker } = await import('node:worker_threads');
  const worker = new Worker(file, {
    workerData,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    execArgv: [],
    stdout: true,
    stderr: true,
  });
  // It may still fail after we have stopped waiting.
  worker.on('error', () => {});
  try {
    return await withTimeLimit(ms, signal, async (limit) => {
      const [answer] = await once(worker, 'message', { signal: limit }).finally(() => limit.throwIfAborted());
      return answer as Answer;
    });
  } finally {
    void worker.terminate();
  }
}
