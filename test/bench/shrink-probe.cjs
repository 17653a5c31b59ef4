// As heap-probe.cjs, but V8 also gives back the room that it has to spare, as it does by itself within two idle minutes.
process.on('SIGUSR2', () => {
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.post('HeapProfiler.collectGarbage', () => {
    const { heapUsed, external } = process.memoryUsage();
    process.stderr.write(`${heapUsed + external}\n`);
  });
});
