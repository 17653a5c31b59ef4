import type { Question } from '../../protocol/shapes.js';
import { oneLine, sanitize } from '../../text/sanitize.js';
import { joinFitting, type Row } from '../cells/row.js';
import { wrap } from '../cells/wrap.js';
import { asksForApiKey } from '../state/secret-keys.js';
import type { Dialog } from '../state/state.js';
import { keyHint, type PopupContent } from './pane.js';

export function secretContent({ secret, focus }: Dialog, question: Question, width: number): PopupContent {
  const isApiKey = asksForApiKey(question);
  const label = isApiKey ? 'Key: ' : 'Value: ';
  const hasFocus = focus === 'dialog';
  const mask = '•'.repeat(Math.max(0, Math.min(secret.length, width - label.length - 1)));
  const field: Row = [[label, 'heading'], mask ? [mask, 'plain'] : ['paste or type it; it stays hidden', 'muted']];
  const isWide = width >= 50;
  const keys = [
    hasFocus ? keyHint('save', 'save', 'heading', 'plain') : keyHint('switch-focus', 'to answer', 'heading', 'plain'),
    ...(isApiKey ? [keyHint('demo', isWide ? 'try the demo' : 'demo', 'heading', 'plain')] : []),
    keyHint('decline', isWide ? 'not now' : 'skip', 'strong'),
  ];
  return {
    title: [[oneLine(question.title), 'heading']],
    borderStyle: hasFocus ? 'accent' : 'muted',
    context: [],
    body: wrap(sanitize(question.question), width).map((text): Row => [[text, 'plain']]),
    controls: [field, ...(isWide ? [[]] : []), joinFitting(keys, width, isWide ? '    ' : '  ')],
    caretColumn: hasFocus ? label.length + mask.length : undefined,
  };
}
