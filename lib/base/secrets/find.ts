// Where the secrets in a text are: by their value, by their form, and by the file that a line comes from.
import { basename } from 'node:path';
import { findByForm } from './by-form.js';
import { findInCredentialLine } from './by-place.js';
import type { KnownValues } from './by-value.js';
import { mayHoldSecrets } from './files.js';
import { type Found, merged } from './found.js';
import { type Quote, quotesIn } from './quoted-files.js';

/** A diff by words puts the old and the new text in one line. */
const CHANGED_WORDS = /\[-([^[\n]{1,2000}?)-\]|\{\+([^{\n]{1,2000}?)\+\}/g;

export function findSecrets(text: string, known: KnownValues): Found[] {
  const quotes = quotesIn(text, (path) => mayHoldSecrets(basename(path))).flatMap((quote) => partsOf(quote, text));
  const byPlace = quotes.flatMap(({ path, start, end }) =>
    findInCredentialLine(text.slice(start, end), basename(path)).map((found) => ({
      start: start + found.start,
      end: start + found.end,
    })),
  );
  return merged([...known.find(text), ...findByForm(text), ...byPlace]);
}

function partsOf(quote: Quote, text: string): Quote[] {
  const parts = [...text.slice(quote.start, quote.end).matchAll(CHANGED_WORDS)].map(({ 0: part, index }) => ({
    ...quote,
    start: quote.start + index + 2,
    end: quote.start + index + part.length - 2,
  }));
  return [quote, ...parts];
}
