import { escapeRegExp } from '../../../base/escape.js';
import { head, tail } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';

const BEFORE_MATCH = 120;
const FROM_MATCH = 280;

interface Alternative {
  wanted: RegExp[];
  unwanted: RegExp[];
}

/** Words and quoted phrases, in any case. All must occur, unless OR parts them; NOT excludes the next. */
export class Query {
  private readonly alternatives: Alternative[];

  constructor(text: string) {
    let current: Alternative = { wanted: [], unwanted: [] };
    const all = [current];
    let previous = '';
    for (const [token, phrase] of text.matchAll(/"([^"]*)"|[^\s"]+/g)) {
      // Any part of a word matches, so a star for "starts with" adds nothing.
      const term = (phrase ?? token.replace(/\*+$/, '')).trim();
      if (token === 'OR') all.push((current = { wanted: [], unwanted: [] }));
      else if (term && token !== 'AND' && token !== 'NOT') {
        const pattern = escapeRegExp(term).replace(/\s+/g, '\\s+');
        current[previous === 'NOT' ? 'unwanted' : 'wanted'].push(new RegExp(pattern, 'iu'));
      }
      previous = token;
    }
    this.alternatives = all.filter(({ wanted }) => wanted.length > 0);
    if (this.alternatives.length === 0) throw new Error('The query has no word to look for.');
  }

  /** Every text that matches the query matches this too. */
  get pattern(): RegExp {
    return new RegExp(this.alternatives.map(({ wanted }) => wanted[0]?.source).join('|'), 'iu');
  }

  matches(text: string): boolean {
    return this.firstTermIn(text) !== undefined;
  }

  excerpt(text: string): string {
    const at = Math.max(0, this.firstTermIn(text)?.exec(text)?.index ?? 0);
    const shown = oneLine(tail(text.slice(0, at), BEFORE_MATCH) + head(text.slice(at), FROM_MATCH));
    return `${at > BEFORE_MATCH ? '…' : ''}${shown}${text.length > at + FROM_MATCH ? '…' : ''}`;
  }

  private firstTermIn(text: string): RegExp | undefined {
    const occurs = (term: RegExp) => term.test(text);
    return this.alternatives.find(({ wanted, unwanted }) => wanted.every(occurs) && !unwanted.some(occurs))?.wanted[0];
  }
}
