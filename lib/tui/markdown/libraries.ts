// The lexer, the highlighter and its grammars load when a view first has a use for them.
// Until then text is drawn as written.

const LOADERS = { inline: () => import('./inline.js'), highlight: () => import('./highlight.js') };

type Library<Name extends keyof typeof LOADERS> = Awaited<ReturnType<(typeof LOADERS)[Name]>>;

const loaded = new Map<string, unknown>();
const asked = new Set<string>();
const wanted: (() => Promise<unknown>)[] = [];

/** Undefined until it has loaded. Asking starts nothing, so views stay free of I/O. */
export function onDemand<T>(name: string, load: () => Promise<T>): T | undefined {
  if (!asked.has(name)) wanted.push(async () => loaded.set(name, await load()));
  asked.add(name);
  return loaded.get(name) as T | undefined;
}

export function library<Name extends keyof typeof LOADERS>(name: Name): Library<Name> | undefined {
  return onDemand(name, LOADERS[name] as () => Promise<Library<Name>>);
}

/** Rows that were made with fewer libraries are out of date. */
export function librariesLoaded(): number {
  return loaded.size;
}

/** Undefined unless a view has missed a library since the last call. One that fails to load leaves text plain. */
export function loadWantedLibraries(): Promise<unknown> | undefined {
  return wanted.length > 0 ? Promise.allSettled(wanted.splice(0).map((load) => load())) : undefined;
}
