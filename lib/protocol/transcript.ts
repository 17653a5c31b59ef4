// A transcript as a document. Whatever the format, its text stays text.
import { redactTokens } from '../base/secrets/redact.js';
import { oneLine, sanitize } from '../base/sanitize.js';
import type { Item } from './shapes.js';

export const TRANSCRIPT_FORMATS = ['md', 'json', 'html'] as const;
export type TranscriptFormat = (typeof TRANSCRIPT_FORMATS)[number];

export interface Transcript {
  session_id: string;
  title: string;
  messages: Item[];
}

const SPEAKERS = { user: 'You', assistant: 'Hermes', reasoning: 'Thinking', notice: 'Notice' };
const STYLE =
  'body{font:16px/1.5 system-ui,sans-serif;max-width:50rem;margin:2rem auto;padding:0 1rem;color-scheme:light dark}' +
  'h2{font-size:.9rem;margin:1.5rem 0 .25rem;opacity:.7}pre{white-space:pre-wrap;margin:0;font:inherit}' +
  '.tool pre{font:14px monospace}.reasoning,.notice{opacity:.6}';

/** `hide` takes the secrets out of each text; by default, known keys. */
export function formatTranscript(transcript: Transcript, format: TranscriptFormat, hide = redactTokens): string {
  const clean = (text: string) => hide(sanitize(text));
  if (format === 'json') {
    const cleaned = (_: string, value: unknown) => (typeof value === 'string' ? clean(value) : value);
    return `${JSON.stringify({ version: 1, ...transcript }, cleaned, 2)}\n`;
  }
  const title = clean(oneLine(transcript.title || transcript.session_id));
  const parts = transcript.messages.map((item) => {
    const [heading, body] =
      item.role === 'tool'
        ? [`${item.name} (${item.state})`, [item.summary, item.diff ?? item.output].filter(Boolean).join('\n')]
        : [SPEAKERS[item.role], item.text];
    return { role: item.role, heading: clean(oneLine(heading)), body: clean(body) };
  });
  if (format === 'md') {
    const sections = parts.map(
      ({ role, heading, body }) =>
        `## ${heading}\n\n${role === 'tool' ? body.replace(/^/gm, '    ') : contained(body)}`,
    );
    return `${[`# ${title.replace(/[\\`*<[\]#&~]/g, '\\$&')}`, ...sections].join('\n\n')}\n`;
  }
  return [
    `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    `<title>${escapeHtml(title)}</title><style>${STYLE}</style><h1>${escapeHtml(title)}</h1>`,
    ...parts.map(
      ({ role, heading, body }) =>
        `<section class="${role}"><h2>${escapeHtml(heading)}</h2><pre>${escapeHtml(body)}</pre></section>`,
    ),
    '',
  ].join('\n');
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

const CLOSED_FENCE = /^(`{3,})[^`\n]*\n(?:(?! {0,3}\1).*\n)*\1$/gm;
const CODE_SPAN = /(?<![`\\])`[^`\n]+`(?!`)/g;
const FENCE = /```|~~~/;
const HEADING = /^[\s>*+\d.)-]{0,40}#{1,6}(?!\S)|^[ \t>]*(?:=+|-+)[ \t]*$/m;
/** HTML, and the definition of a link, reach beyond a quotation too. */
const FAR_REACHING = /<[a-z/!?]|\]:/i;

/** Markdown that is safe stays as it is. Headings and open fences go into a quotation, and the rest is shown as typed. */
function contained(body: string): string {
  const unfenced = body.replace(CLOSED_FENCE, '');
  const hasOtherFence = FENCE.test(unfenced);
  const prose = unfenced.replace(CODE_SPAN, '');
  if (FAR_REACHING.test(hasOtherFence ? body : prose.includes('`') ? unfenced : prose))
    return body.replace(/^/gm, '    ');
  return hasOtherFence || HEADING.test(unfenced) ? body.replace(/^/gm, '> ') : body;
}
