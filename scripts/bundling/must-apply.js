/**
 * Fails the build if one of the plugin's hooks changes nothing, as when a new release of a library has moved the file
 * that it is for. The program would still run, only slower or larger, and nobody would notice.
 */
export function mustApply({ name, setup }) {
  return {
    name,
    setup(bundler) {
      const idle = new Set();
      const watched = (register) => (options, callback) => {
        idle.add(options);
        register(options, async (found) => {
          const change = await callback(found);
          if (change) idle.delete(options);
          return change;
        });
      };
      setup({ ...bundler, onResolve: watched(bundler.onResolve), onLoad: watched(bundler.onLoad) });
      bundler.onEnd(() => ({
        errors: [...idle].map(({ filter }) => ({ text: `The patch ${name} no longer applies to ${filter}.` })),
      }));
    },
  };
}

/** `String.replace`, for a library's source. */
export function mustReplace(source, old, replacement) {
  const patched = source.replace(old, replacement);
  if (patched === source) throw new Error(`The patch no longer applies: the source lacks ${old}.`);
  return patched;
}
