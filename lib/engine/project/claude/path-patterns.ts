// Claude Code's patterns for paths, which are those of .gitignore, as globs of ours.

/** Relative to the folder where the pattern starts. With `floats`, it also matches in any folder below that. */
export function fromGitignore(pattern: string): { glob: string; floats: boolean } {
  const glob = pattern.replace(/^\.?\/+|\/+$/g, '');
  return { glob: glob || '**', floats: !pattern.startsWith('/') && !glob.includes('/') };
}

const MOST_EXPANSIONS = 200;

/** `*.{ts,tsx}` is two patterns. */
export function expandBraces(pattern: string): string[] {
  const patterns = [pattern];
  const expanded: string[] = [];
  for (const each of patterns) {
    const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(each) ?? [];
    if (choices === undefined || patterns.length > MOST_EXPANSIONS) expanded.push(each);
    else patterns.push(...choices.split(',').map((choice) => `${before}${choice}${after}`));
  }
  return expanded;
}
