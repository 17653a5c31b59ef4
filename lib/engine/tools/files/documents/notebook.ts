import { stripVTControlCharacters } from 'node:util';
import { clipMiddle } from '../../../../base/clip.js';
import { isRecord } from '../../../../base/json.js';
import type { Document, Part } from './document.js';

const LONGEST_OUTPUT = 3000;

const recordsIn = (value: unknown) => [value].flat().filter(isRecord);
/** The format lets any text come whole, or as a list of lines. */
const textOf = (value: unknown, separator = '') =>
  [value]
    .flat()
    .filter((line) => typeof line === 'string')
    .join(separator)
    .trimEnd();

export function open(bytes: Uint8Array): Document {
  const notebook: unknown = JSON.parse(new TextDecoder().decode(bytes));
  if (!isRecord(notebook) || !Array.isArray(notebook.cells)) throw new Error('it has no cells');
  const cells = recordsIn(notebook.cells);
  return { total: cells.length, part: (number) => describeCell(cells[number - 1] ?? {}, number) };
}

function describeCell({ cell_type, source, outputs }: Record<string, unknown>, number: number): Part {
  const images: string[] = [];
  const results = recordsIn(outputs).map(({ text, traceback, ename, evalue, data }) => {
    const forms = isRecord(data) ? data : {};
    const image = textOf(forms['image/png'] ?? forms['image/jpeg']);
    if (image) {
      images.push(image);
      return '[image]';
    }
    const error = textOf(traceback, '\n') || textOf([ename, evalue], ': ');
    const words = textOf(text ?? forms['text/markdown'] ?? forms['text/plain']) || error;
    return clipMiddle(stripVTControlCharacters(words), LONGEST_OUTPUT) || `[${Object.keys(forms).join(', ')}]`;
  });
  const output = results.length > 0 ? ['--- output ---', ...results] : [];
  return { text: [`--- cell ${number}: ${textOf(cell_type)} ---`, textOf(source), ...output].join('\n'), images };
}
