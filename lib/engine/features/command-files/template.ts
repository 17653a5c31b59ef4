// A command's text is cut into prose and shell before the arguments go in, so no argument can become a command.
import { shellQuote } from '../../../base/escape.js';
import { typedWords } from '../../../base/shell-words.js';

const SHELL = /^```!\s*\n([^]*?)\n\s*```|(?<=^|\s)!`([^`]+)`/gm;
const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?!\w|\.\d)|\{(CLAUDE_\w+)\}|([A-Za-z_]\w*))/g;
const PLAIN_WORD = /^[\w@%+:,./-]+$/;
const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"/g;

export type Piece = { prose: string } | { command: string };

interface Values {
  /** As typed. */
  arg: string;
  /** What the front matter calls the arguments, in order. */
  names: string[];
  variables: Record<string, string>;
}

export function fillTemplate(body: string, { arg, names, variables }: Values): Piece[] {
  const words = typedWords(arg);
  let takesArguments = false;
  const fill = (text: string, put: (value: string, words: string[], at: number) => string) =>
    text.replace(PLACEHOLDER, (whole: string, escape: string, ...groups: (string | undefined)[]) => {
      const [indexed, numbered, variable, name = '', at] = groups;
      const named = names.includes(name) ? (words[names.indexOf(name)] ?? '') : undefined;
      const value = variable
        ? variables[variable]
        : name === 'ARGUMENTS'
          ? arg
          : (named ?? words[Number(indexed ?? numbered)]);
      if (escape) return value !== undefined || numbered ? whole.slice(1) : whole;
      if (value === undefined) return whole;
      takesArguments ||= !variable;
      return put(value, name === 'ARGUMENTS' ? words : [value], Number(at));
    });

  /** Text that the shell could read as code travels in a variable, where no quoting around it can make it so. */
  function fillCommand(text: string): string {
    const assignments: string[] = [];
    const asText = (value: string, refer: (variable: string) => string) => {
      if (PLAIN_WORD.test(value)) return value;
      const variable = `arg${assignments.length}`;
      assignments.push(`${variable}=${shellQuote(value)}; `);
      return refer(`\${${variable}}`);
    };
    const quoted = [...text.matchAll(QUOTED)];
    const filled = fill(text, (value, each, at) => {
      const quote = quoted.find((span) => span.index < at && at < span.index + span[0].length)?.[0][0];
      if (quote === '"') return asText(value, (variable) => variable);
      if (quote === "'") return asText(value, (variable) => `'"${variable}"'`);
      return each.map((word) => word && asText(word, (variable) => `"${variable}"`)).join(' ');
    });
    return assignments.join('') + filled;
  }

  const prose = (text: string): Piece => ({ prose: fill(text, (value) => value) });
  const pieces: Piece[] = [];
  let end = 0;
  for (const { 0: whole, 1: block, 2: inline = '', index } of body.matchAll(SHELL)) {
    pieces.push(prose(body.slice(end, index)), { command: fillCommand(block ?? inline) });
    end = index + whole.length;
  }
  pieces.push(prose(body.slice(end)));
  return arg && !takesArguments ? [...pieces, { prose: `\n\nARGUMENTS: ${arg}` }] : pieces;
}
