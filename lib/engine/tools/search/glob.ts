export interface GlobFilter {
  /** For ripgrep. */
  flags: string[];
  /** Takes a path relative to the searched folder. */
  accepts(path: string): boolean;
}

/**
 * ripgrep's --glob overrides .gitignore and its file types do not, so a glob becomes a type. A type only sees a file's
 * name, and two types would match either glob rather than both, so `accepts` does the rest.
 */
export function globFilter(glob: string, mayUseType: boolean): GlobFilter {
  if (glob.startsWith('!')) return { flags: [`--glob=${glob}`], accepts: () => true };
  const name = glob.slice(glob.lastIndexOf('/') + 1);
  const fitsType = mayUseType && name !== '' && !name.includes(':') && !/\{[^}]*\//.test(glob);
  const flags = fitsType ? [`--type-add=wanted:${name}`, '--type=wanted'] : [];
  if (fitsType && name === glob) return { flags, accepts: () => true };
  const expression = toRegExp(glob);
  return { flags, accepts: (path) => expression.test(path) };
}

const TRANSLATIONS: Record<string, string> = { '*': '[^/]*', '?': '[^/]', '{': '(?:', '}': ')' };

function toRegExp(glob: string): RegExp {
  let depth = 0;
  const source = glob
    .replace(/^\.?\//, '')
    .replace(/\/$/, '/**')
    .replace(/(?:\*\*\/)+|\*{2,}|\[[^\]]+\]|\\.|[^\w/]/gsu, (token) => {
      if (token.startsWith('**')) return token.endsWith('/') ? '(?:.*/)?' : '.*';
      if (token.startsWith('[') && token.length > 1) return token.replace(/^\[!/, '[^');
      if (token === '{') depth++;
      if (token === '}') depth--;
      if (token === ',' && depth > 0) return '|';
      return TRANSLATIONS[token] ?? token.replace(/^\\(?=.)/s, '').replace(/[$()*+.?[\\\]^{|}]/, '\\$&');
    });
  try {
    return new RegExp(`${glob.includes('/') ? '^' : '(?:^|/)'}${source}$`, 's');
  } catch {
    throw new Error(`"${glob}" is not a valid glob. Check its brackets and braces.`);
  }
}
