import type { Word, WordPart } from 'unbash';
import { hasWildcard, unescapeGlob } from '../glob.js';
import type { Arg } from '../survey.js';
import { flagNode, type Context } from './context.js';
import { checkLiteral, evaluate, inspectChildren, lookUp } from './expansions.js';
import { expandBraces, expandPathnames } from './patterns.js';
import type { Spot } from './scope.js';

/** Keeps a quoted empty string from vanishing as an unquoted one does. */
const EMPTY = '\\\0';

const quoted = (text: string) => text.replace(/[^\w/]/g, '\\$&');
const plain = (pattern: string) => unescapeGlob(pattern).replaceAll('\0', '');

/** A word as one pattern, in which a backslash marks what was quoted and bare white space parts fields. */
interface Draft {
  pattern: string;
  known: boolean;
  /** An unknown part is unquoted, so it may become any number of arguments. */
  splits: boolean;
}

function draft(word: Word, spot: Spot, context: Context): Draft {
  const result = { pattern: '', known: true, splits: false };
  const literal = (text: string) =>
    text.replace(/\\(.)|\\$|\s/gs, (whole, char?: string) =>
      char === '\n' ? '' : char === '/' ? '/' : char ? whole : `\\${whole}`,
    );

  const add = (part: WordPart, inQuotes: boolean): void => {
    if (part.type === 'Literal') {
      checkLiteral(part, context);
      result.pattern += inQuotes ? quoted(part.value) : literal(part.text);
    } else if (part.type === 'SingleQuoted' || (part.type === 'AnsiCQuoted' && !/\\[0-7xuUc]/.test(part.text))) {
      result.pattern += EMPTY + quoted(part.value);
    } else if (
      part.type === 'AnsiCQuoted' &&
      /^[ -~]*$/.test(part.value) &&
      !/\\(0+|x0+|[uU]0+)\b|\\c/.test(part.text)
    ) {
      result.pattern += EMPTY + quoted(part.value);
    } else if (part.type === 'DoubleQuoted') {
      result.pattern += EMPTY;
      for (const child of part.parts) add(child, true);
    } else if ((part.type === 'Glob' || part.type === 'BraceExpansion') && !/['"$`<>(]/.test(part.text)) {
      result.pattern += literal(part.text);
    } else if (part.type === 'ProcessSubstitution' && word.parts?.length === 1) {
      evaluate(part, spot, context);
      // To the program it is a pipe, just as its standard streams are.
      result.pattern += part.operator === '<' ? '/dev/stdin' : '/dev/stdout';
    } else {
      const value = evaluate(part, spot, context);
      if (value === undefined || (!inQuotes && value.includes('\\'))) {
        result.known = false;
        result.splits ||= !inQuotes || (part.type !== 'CommandExpansion' && part.text.includes('@'));
        result.pattern += quoted(part.text);
      } else result.pattern += inQuotes ? quoted(value) : value.replace(/[^\w/*?[\]!^ \t\n-]/g, '\\$&');
    }
  };

  if (word.parts) for (const part of word.parts) add(part, false);
  else {
    checkLiteral(word, context);
    result.pattern = literal(word.text);
  }

  // Braces expand first, so they can assemble an expansion that is nowhere in the text.
  if (word.parts?.some((part, at) => part.type === 'BraceExpansion' && joinsExpansion(part, word.parts?.[at - 1]))) {
    flagNode(context, 'unresolved', 'Mixes braces with other expansions, which cannot be checked.', word);
    result.known = false;
  }
  return result;
}

function joinsExpansion(braces: { text: string }, before: WordPart | undefined): boolean {
  const oddRange = /[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z]/.test(braces.text);
  return oddRange || /[$`]/.test(braces.text) || before?.type === 'SimpleExpansion' || !!before?.text.endsWith('$');
}

/** Undefined for `~name`, `~+` and the like. Bash also expands a tilde after the `=` of what looks like an assignment. */
function expandTilde(pattern: string, spot: Spot, context: Context): string | undefined {
  const [, before, user] = /^(\w+=)?~([^/]*)/.exec(pattern) ?? [];
  if (user === undefined) return /^\w+=.*:~/s.test(pattern) ? undefined : pattern;
  const home = user === '' ? lookUp('HOME', spot, context) : user === 'root' ? '/root' : undefined;
  return home === undefined
    ? undefined
    : (before ?? '') + quoted(home) + pattern.slice(pattern.indexOf('~') + user.length + 1);
}

/** The arguments that a word becomes. */
export function expandWord(word: Word, spot: Spot, context: Context): Arg[] {
  const args = argsOf(word, spot, context);
  context.walker.step(context, args.length);
  return args;
}

function argsOf(word: Word, spot: Spot, context: Context): Arg[] {
  const base = { written: word.text, span: context.locate(word) };
  if (/^[\w./:,=@%+-]+$/.test(word.text)) return [{ ...base, value: word.text, known: true }];

  const { pattern, known, splits } = draft(word, spot, context);
  const unknown = (text: string, many: boolean): Arg => ({ ...base, value: plain(text), known: false, many });
  const alternatives = expandBraces(pattern);
  if (!alternatives && /[$`]/.test(word.text)) {
    flagNode(context, 'unresolved', 'Mixes braces with other expansions, which cannot be checked.', word);
  }
  if (!known || !alternatives) return [unknown(pattern, splits || alternatives?.length !== 1 || hasWildcard(pattern))];

  return alternatives.flatMap((alternative) => {
    const expanded = expandTilde(alternative, spot, context);
    if (expanded === undefined) return [unknown(alternative, true)];
    return fieldsOf(expanded).flatMap((field): Arg[] => {
      if (!hasWildcard(field)) return [{ ...base, value: plain(field), known: true }];
      context.walker.step(context);
      const { survey } = context;
      const bare = field.replaceAll(EMPTY, '');
      const glob = bare.replace(/\\([.,:=@%+-])/g, '$1');
      const origin = { span: base.span, command: context.parent };
      const paths = expandPathnames(bare, spot.cwd, survey.places, (folder) => {
        if (!survey.places.inReach(folder)) survey.read(folder, 'names', origin);
      });
      if (!paths) return [{ ...unknown(field, true), glob }];
      if (paths.length === 0) return [{ ...base, value: plain(field), known: true, glob }];
      if (paths.some((path) => path.startsWith('-'))) {
        flagNode(context, 'unresolved', 'Matches a file whose name would be taken for an option.', word);
      }
      return paths.map((value) => ({ ...base, value, known: true, glob, many: paths.length > 1 }));
    });
  });
}

function fieldsOf(pattern: string): string[] {
  const fields = [];
  for (const { index, 0: field } of pattern.replace(/\\./gs, '__').matchAll(/[^ \t\n]+/g)) {
    fields.push(pattern.slice(index, index + field.length));
  }
  return fields;
}

/** The value of a word that is neither split nor matched against files, as in an assignment. */
export function expandValue(word: Word, spot: Spot, context: Context): string | undefined {
  if (word.parts?.some((part) => part.type === 'ProcessSubstitution')) {
    inspectChildren(word, spot, context);
    return undefined;
  }
  const { pattern, known } = draft(word, spot, context);
  if (!known || /[:=]~/.test(pattern)) return undefined;
  const expanded = expandTilde(pattern, spot, context);
  return expanded === undefined ? undefined : plain(expanded);
}
