// What the model and the user are told of masks. The filter itself is loaded only once it is needed.
import { countOf } from '../../base/amounts.js';
import type { Filtered, SecretsFilter } from './filter.js';

export type LoadFilter = () => Promise<SecretsFilter>;

const ADVICE = 'Edits of the file that holds one keep its value. If you must see one, show_secret asks the user.';

export const describeMasked = (count: number) => `${countOf(count, 'secret')} masked`;

export function withNote({ text, masked }: Filtered): string {
  return masked > 0 ? `${text}\n[${describeMasked(masked)}. ${ADVICE}]` : text;
}
