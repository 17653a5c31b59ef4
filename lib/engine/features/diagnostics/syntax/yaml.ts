import { parseAllDocuments } from 'yaml';
import type { Problem } from '../problem.js';

export function parseYaml(text: string): Problem | undefined {
  // The most used parsers take brackets and quotes whose later lines are not indented, though the standard does not.
  const isPedantic = (message: string) => /sufficiently indented|Missing closing ["']quote/.test(message);
  const [error] = parseAllDocuments(text, { merge: true, logLevel: 'silent' }).flatMap(({ errors }) => errors);
  if (!error) return undefined;
  const { line = 1, col } = error.linePos?.[0] ?? {};
  if (isPedantic(error.message) && isClosedLater(error.message, text.slice(error.pos[0]))) return undefined;
  return { line, column: col, message: error.message.replace(/ at line \d+, column \d+[^]*/, '') };
}

function isClosedLater(message: string, rest: string): boolean {
  const [, opener = '', closer = ''] =
    /(?=(["']))(.)quote/.exec(message) ?? (/end with a \]/.test(message) ? ['', '[', ']'] : ['', '{', '}']);
  const count = (mark: string) => rest.split(mark).length - 1;
  return opener === closer ? count(closer) % 2 === 1 : count(closer) > count(opener);
}
