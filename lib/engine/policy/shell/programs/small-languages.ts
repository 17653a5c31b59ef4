// Whether a program for sed, awk or jq only prints. Each errs towards no.

const MAX_PROGRAM = 4000;

export function sedOnlyPrints(script: string): boolean {
  let at = 0;
  const take = (pattern: RegExp) => {
    const match = pattern.exec(script.slice(at))?.[0];
    at += match?.length ?? 0;
    return match;
  };
  const delimited = (delimiter: string, isRegex: boolean) => {
    while (at < script.length && script[at] !== '\n') {
      if (isRegex && script[at] === '[') {
        if (!take(/^\[\^?\]?(\[:\w+:\]|\[(?![:.=])|[^[\]\n])*\]/)) return false;
      } else if (script[at] === '\\') at += 2;
      else if (script[at++] === delimiter) return true;
    }
    return false;
  };
  const address = () => {
    if (!take(/^\//)) take(/^(\d+(~\d+)?|\$|[+~]\d+)/);
    else if (delimited('/', true)) take(/^[IM]*/);
    else return false;
    return true;
  };

  if (script.length > MAX_PROGRAM) return false;
  for (take(/^[\s;]*/); at < script.length; take(/^[\s;]*/)) {
    if (!address() || (take(/^ *, */) && !address())) return false;
    take(/^ *!? */);
    if (take(/^\{/)) continue;
    const [verb, delimiter = ''] = take(/^[sy][/|#,:@!%_~;]/) ?? '';
    if (verb) {
      if (!delimited(delimiter, verb === 's') || !delimited(delimiter, false)) return false;
      take(/^[gpiImM\d]*/);
    } else if (!take(/^([pPdDnNgGhHxz=}]|[qQl] *\d*|[:btT] *\w*)/)) return false;
    if (take(/^ *(?=[;\n}]|$)/) === undefined) return false;
  }
  return true;
}

export function awkOnlyPrints(program: string): boolean {
  if (program.length > MAX_PROGRAM) return false;
  if (/system|getline|ARGV|ARGC|ARGIND|ENVIRON|SYMTAB|extension|@|\\\r?\n/.test(program)) return false;
  // Only a print statement can redirect. Its end is certain unless a regular expression or a comment could hide it.
  for (const { index } of program.matchAll(/print/g)) {
    const rest = program.slice(index);
    const statement = /^("(\\.|[^"\\\n])*"|[^"/#;}>|])*/.exec(rest)?.[0] ?? '';
    const after = rest.slice(statement.length);
    if (!/^[;}]/.test(after) && /[>|]/.test(after)) return false;
  }
  return true;
}

export function jqOnlyPrints(filter: string): boolean {
  return !/(?<![.\w])(env|import|include|modulemeta)\b|ENV/.test(filter);
}
