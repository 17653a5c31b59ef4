// Emphasis, code and links within one piece of text. Loaded on demand.
import { Lexer, type MarkedToken, type Token } from 'marked';
import { reveal, sanitize } from '../../base/sanitize.js';
import type { Span } from '../paint/row.js';
import type { Style } from '../paint/theme.js';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: '\u00a0' };

function decoded(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (entity, name: string) => ENTITIES[name] ?? entity);
}

function stressed(outer: Style, inner: 'strong' | 'emphasis'): Style {
  if (outer === 'plain' || outer === inner) return inner;
  return outer === 'strong' || outer === 'emphasis' ? 'strongEmphasis' : outer;
}

function spansOf(tokens: readonly Token[], style: Style): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case 'strong':
        return spansOf(token.tokens, stressed(style, 'strong'));
      case 'em':
        return spansOf(token.tokens, stressed(style, 'emphasis'));
      case 'del':
        // One tilde is more often a home folder or "about".
        return token.raw.startsWith('~~') ? spansOf(token.tokens, 'struck') : [[token.raw, style]];
      case 'codespan':
        return [[token.text, 'code']];
      case 'link':
      case 'image': {
        if (!/^!?\[/.test(token.raw)) return [[reveal(token.text), 'link']];
        const address = reveal(token.href);
        if (token.text === token.href || token.text === '') return [[address, 'link']];
        // The words of a link can claim anything, so its address always follows them.
        const kind: Span[] = token.type === 'image' ? [['image: ', 'muted']] : [];
        return [...kind, ...spansOf(token.tokens, 'link'), [` (${address})`, 'muted']];
      }
      case 'br':
        return [['\n', style]];
      case 'escape':
        return [[token.text, style]];
      case 'html':
        return [[/^<br ?\/?>$/i.test(token.raw) ? '\n' : token.raw, style]];
      default:
        return [[decoded(token.raw), style]];
    }
  });
}

export function inlineSpans(text: string, style: Style): Span[] {
  // The lexer turns numeric entities into characters, which may be controls.
  return spansOf(Lexer.lexInline(text), style).map(([words, look]) => [sanitize(words), look]);
}
