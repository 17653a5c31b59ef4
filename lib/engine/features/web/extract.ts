import { describeInvalid } from '../../../base/decode.js';
import { mayBeFromProxy } from '../../../config/proxies.js';
import { clipEnd, head, withWholeEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { sanitize } from '../../../base/sanitize.js';
import type { PreparedCall, ToolResult } from '../../agent/toolbox/tool.js';
import { destinationOf, parseWebUrl } from '../../net/destination.js';
import { readable } from './readable.js';
import { visit, type Visitor } from './visit.js';

const PAGE_LENGTH = 15_000;
const MAX_ERROR_LENGTH = 1000;

export function prepareExtract(texts: string[], offset: number, options: Omit<Visitor, 'authorize'>): PreparedCall {
  const { signal } = options;
  const urls = [...new Set(texts)].map((text) => parseWebUrl(text));
  return {
    action: { kind: 'fetch', destinations: urls.map((url) => destinationOf(url)) },
    async run({ authorize }) {
      const results: ToolResult[] = [];
      // One at a time, so that a call holds one page and one parser at most.
      for (const url of urls) {
        const result = await extract(url, offset, { ...options, authorize }).catch((error: unknown) => {
          const text = `${url.href}\n${signal.aborted ? 'Not read: the turn was interrupted.' : messageOf(error)}`;
          return { text, display: text, isError: true };
        });
        results.push(result);
        if (signal.aborted) break;
      }
      return {
        text: results.map(({ text }) => text).join('\n\n---\n\n'),
        display: results.map(({ display }) => display).join('\n'),
        brief: { tally: { unit: 'page', count: results.filter(({ isError }) => !isError).length, of: urls.length } },
        isError: signal.aborted || results.every(({ isError }) => isError),
      };
    },
  };
}

async function extract(url: URL, offset: number, visitor: Visitor): Promise<ToolResult> {
  const page = await visit(url, visitor);
  const heading = [page.url.href, ...page.detours].join('\n');
  if (page.status >= 300) {
    const { text: said } = await readable(page, visitor.signal).catch(() => ({ text: '' }));
    const who = mayBeFromProxy(page.url, visitor.proxies) ? 'The server or the proxy' : 'The server';
    throw new Error(`${who} answered HTTP ${page.status}. ${clipEnd(sanitize(said), MAX_ERROR_LENGTH)}`.trim());
  }
  const { text, isPartial, invalid } = await readable(page, visitor.signal);
  const whole = sanitize(text).trim();
  const part =
    whole.length > offset + PAGE_LENGTH ? withWholeEnd(head(whole.slice(offset), PAGE_LENGTH)) : whole.slice(offset);
  const end = offset + part.length;
  const notes = [
    !whole && '[It has no text. It may need JavaScript, which is not run.]',
    whole && !part && `[It has only ${whole.length} characters.]`,
    end < whole.length && `[${whole.length - end} more characters; continue with offset ${end}.]`,
    isPartial && '[The rest of its HTML is too large or too tangled to convert.]',
    invalid && !page.isCut && `[${describeInvalid('Its source', invalid)}]`,
    page.isCut && '[Only the first 5 MB were downloaded.]',
  ];
  return {
    text: [heading, part, ...notes].filter(Boolean).join('\n\n'),
    display: `${heading}\n${part.length} of ${whole.length} characters`,
  };
}
