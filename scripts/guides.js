// Makes a section 7 man page of each guide in docs/.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import markedMan from 'marked-man';

// The converter works only with the release of marked that it brings.
const { Marked } = await import(new URL('../node_modules/marked/lib/marked.esm.js', import.meta.resolve('marked-man')));

const root = fileURLToPath(new URL('..', import.meta.url));
const GUIDE_LINK = /\[([^\]]+)\]\((?:([\w-]+)\.md)?(?:#[\w-]+)?\)/g;
const LOCAL_LINK = /!?\[([^\]]+)\]\((?!https?:)([^)]+)\)/g;
const [CELL_END, ROW_END] = ['\x1f', '\x1e'];

/** Each with its name, such as `security`, and its title. */
export const GUIDES = readdirSync(join(root, 'docs'))
  .filter((file) => file.endsWith('.md'))
  .map((file) => {
    const [, title, body] = /^# (.+)\n([^]*)$/.exec(readFileSync(join(root, 'docs', file), 'utf8'));
    const name = file.slice(0, -'.md'.length);
    return { name, title, body, page: `man/hermes-tui-${name}.7` };
  });

/** A table of sentences does not fit 80 columns, so each row becomes an entry under its first cell. */
const renderer = {
  tablecell: (content) => content.trim() + CELL_END,
  tablerow: (content) => content + ROW_END,
  table(header, body) {
    const [names, ...rows] = (header + body)
      .split(ROW_END)
      .slice(0, -1)
      .map((row) => row.split(CELL_END).slice(0, -1));
    const entries = rows.map(([tag, ...cells]) => {
      const lines = cells.flatMap((cell, index) =>
        cell ? (cells.length > 1 && names[index + 1] ? `\\fI${names[index + 1]}:\\fR ` : '\\&') + cell : [],
      );
      return `.TP\n\\&${tag}\n${lines.join('\n.br\n') || '\\&'}\n`;
    });
    // A heading that names something, unlike "Effect", must not be lost.
    const caption = names.slice(0, names.length > 2 ? 1 : 2).filter((name) => name.includes('\\fB'));
    return (caption.length > 0 ? `.P\n\\&${caption.join(', ')}:\n` : '') + entries.join('');
  },
};

function pageOf({ name, title, body }) {
  const text = body
    .replace(GUIDE_LINK, (_, words, guide) =>
      guide && guide !== name ? `${words} (see \`hermes-tui-${guide}\`(7))` : words,
    )
    .replace(LOCAL_LINK, (_, words, path) => (words === path ? `docs/${path}` : `${words} (${join('docs', path)})`))
    .replace(/\[([^\]]+)\]\((https?:[^)]+)\)/g, '$1 (`$2`)');
  const source = `# hermes-tui-${name}(7) -- ${title}\n\n## Description\n${text}\n## See also\n\n\`hermes-tui\`(1), \`hermes-tui-config\`(5)\n`;
  const roff = new Marked(markedMan, { renderer, breaks: false }).parse(source);
  return roff
    .replaceAll('&#39;', '\\(aq')
    .replaceAll('&quot;', '\\(dq')
    .replace(/(?<!^\.S[HS] .*)\n\.RS 2\n\.nf/gm, '\n.P$&')
    .replace(
      /^\.TH .*/,
      `.TH HERMES-TUI-${name.toUpperCase()} 7 ${DATE} hermes-tui "hermes-tui Guides"\n.nr HY 0\n.nh\n.ad l`,
    )
    .replace(/^\.SH (.*)/gm, (line) => line.toUpperCase())
    .replace(
      /[^\0-\x7f]/gu,
      (character) => `\\[u${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}]`,
    );
}

const [, DATE] = /^\.TH \S+ 1 (\S+)/.exec(readFileSync(join(root, 'man/hermes-tui.1'), 'utf8'));

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const guide of GUIDES) writeFileSync(join(root, guide.page), pageOf(guide));
}
