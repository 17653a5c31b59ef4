// The lexer and the highlighter load when a view first has a use for them. Until then text is drawn as written.

const LOADERS = { inline: () => import('./inline.js'), highlight: () => import('./highlight.js') };

type Name = keyof typeof LOADERS;
type Libraries = { [N in Name]?: Awaited<ReturnType<(typeof LOADERS)[N]>> };

const loaded: Libraries = {};
const wanted = new Set<Name>();
const started = new Set<Name>();

export function library<N extends Name>(name: N): Libraries[N] {
  if (!started.has(name)) wanted.add(name);
  return loaded[name];
}

/** Rows that were made with fewer libraries are out of date. */
export function librariesLoaded(): number {
  return Object.keys(loaded).length;
}

/** Undefined unless a view has missed a library since the last call. One that fails to load leaves text plain. */
export function loadWantedLibraries(): Promise<unknown> | undefined {
  if (wanted.size === 0) return undefined;
  const names = [...wanted];
  wanted.clear();
  for (const name of names) started.add(name);
  return Promise.allSettled(names.map(async (name) => Object.assign(loaded, { [name]: await LOADERS[name]() })));
}
