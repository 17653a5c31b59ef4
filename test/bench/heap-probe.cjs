// Loaded into a gateway that has --expose-gc: on SIGUSR2 it prints how many bytes it still has a use for.
process.on('SIGUSR2', () => {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.stderr.write(`${heapUsed + external}\n`);
});
