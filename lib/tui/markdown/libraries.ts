// Until the lexer and the highlighter have loaded, text is drawn as written.
import { onDemand } from './on-demand.js';

const LOADERS = { inline: () => import('./inline.js'), highlight: () => import('./highlight.js') };

type Library<Name extends keyof typeof LOADERS> = Awaited<ReturnType<(typeof LOADERS)[Name]>>;

export function library<Name extends keyof typeof LOADERS>(name: Name): Library<Name> | undefined {
  return onDemand(name, LOADERS[name] as () => Promise<Library<Name>>);
}
