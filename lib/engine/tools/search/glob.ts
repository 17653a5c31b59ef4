import { globMatcher } from '../../workspace/ripgrep.js';

interface GlobFilter {
  /** For ripgrep. */
  flags: string[];
  /** Takes a path relative to the searched folder. */
  accepts(path: string): boolean;
}

/**
 * ripgrep's --glob overrides .gitignore and its file types do not, so a glob becomes a type. A type only sees a file's
 * name, and two types would match either glob rather than both, so `accepts` does the rest.
 */
export async function globFilter(glob: string, mayUseType: boolean): Promise<GlobFilter> {
  if (glob.startsWith('!')) return { flags: [`--glob=${glob}`], accepts: () => true };
  const name = glob.slice(glob.lastIndexOf('/') + 1);
  const fitsType = mayUseType && name !== '' && !name.includes(':') && !/\{[^}]*\//.test(glob);
  const flags = fitsType ? [`--type-add=wanted:${name}`, '--type=wanted'] : [];
  if (fitsType && name === glob) return { flags, accepts: () => true };
  return { flags, accepts: await globMatcher(glob) };
}
