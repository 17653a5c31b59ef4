// The thread that turns one page into Markdown. No script runs, and nothing that the page names is fetched.
import { parentPort, workerData } from 'node:worker_threads';
import Turndown from 'turndown';
import { inPieces } from './html-pieces.js';

/** One for each piece of the page, in order. `main` is the part of `whole` that lies in `<main>`. */
export interface Converted {
  title: string;
  main: string;
  whole: string;
}

interface PageNode {
  nodeName: string;
  textContent: string;
  parentNode: PageNode;
  getAttribute(name: string): string | null;
}

const CLUTTER = /^(script|style|noscript|template|nav|footer|svg|iframe|select|button|dialog)$/i;

const { html, base } = workerData as { html: string; base: string };
const converter = new Turndown({ headingStyle: 'atx', bulletListMarker: '-' });
// A model reads the text more easily, and quotes it rightly, without backslashes.
converter.escape = (text) => text;

let title = '';
let main = '';

function rule(names: string[], replacement: (content: string, node: PageNode) => string): void {
  const filter = (node: PageNode) => names.includes(node.nodeName.toLowerCase());
  converter.addRule(names.join(), { filter, replacement });
}

rule(['title'], (content, node) => {
  if (!CLUTTER.test(node.parentNode.nodeName)) title ||= content.trim();
  return '';
});
rule(['main'], (content) => {
  main += `\n\n${content.trim()}`;
  return `\n\n${content}\n\n`;
});
rule(['a'], (content, node) => {
  const href = node.getAttribute('href') ?? '#';
  const target = !href.startsWith('#') && URL.canParse(href, base) ? new URL(href, base).href : '';
  return content.trim() && target.startsWith('http') ? `[${content.trim()}](${target})` : content;
});
rule(['img'], (_, node) => (node.getAttribute('alt') ? `[image: ${node.getAttribute('alt')}]` : ''));
rule(['pre'], (_, { textContent }) => {
  const fence = textContent.includes('```') ? '~~~~' : '```';
  return `\n\n${fence}\n${textContent.trimEnd()}\n${fence}\n\n`;
});
rule(['td', 'th'], (content) => `| ${content.trim().replace(/\n+/g, ' ')} `);
rule(['tr'], (content) => `\n${content.replace(/\n+/g, '| ')}|\n`);
converter.addRule('clutter', {
  filter: (node: PageNode) => CLUTTER.test(node.nodeName) || node.getAttribute('hidden') !== null,
  replacement: () => '',
});

inPieces(html, (piece) => {
  const whole = converter.turndown(piece);
  parentPort?.postMessage({ title, main: main.trim(), whole } satisfies Converted);
  main = '';
});
