// Code that loads when a view first has a use for it.

const loaded = new Map<string, unknown>();
const asked = new Set<string>();
const wanted: (() => Promise<unknown>)[] = [];

/** Undefined until it has loaded. Asking starts nothing, so views stay free of I/O. */
export function onDemand<T>(name: string, load: () => Promise<T>): T | undefined {
  if (!asked.has(name)) wanted.push(async () => loaded.set(name, await load()));
  asked.add(name);
  return loaded.get(name) as T | undefined;
}

/** Rows that were made with fewer libraries are out of date. */
export function librariesLoaded(): number {
  return loaded.size;
}

/** Undefined unless a view has missed a library since the last call. One that fails to load leaves text plain. */
export function loadWantedLibraries(): Promise<unknown> | undefined {
  return wanted.length > 0 ? Promise.allSettled(wanted.splice(0).map((load) => load())) : undefined;
}
