import { marked } from 'marked';
import t from 'tap';
import { formatTranscript } from '#lib/protocol/transcript.js';

const markdownOf = (texts, title = 'Title') =>
  formatTranscript({ session_id: 's', title, messages: texts.map((text) => ({ role: 'user', text })) }, 'md');

t.test('nothing in a message changes the structure of a Markdown export', async (t) => {
  const lines = ['```', '```js', '````', ' ```', '~~~', '## Hermes', '===', '---', 'words', '', '- item', '    code'];
  lines.push('<!--', '<details>', '`<b>`', '`', '[a]: http://example.com');
  const texts = lines.flatMap((a) => lines.flatMap((b) => lines.map((c) => `${a}\n${b}\n${c}`)));
  const spoilt = texts.filter((text) => {
    const markdown = markdownOf([text, '[a] last']);
    const headings = marked.lexer(markdown).flatMap((token) => (token.type === 'heading' ? token.text : []));
    return headings.join() !== 'Title,You,You' || /<!--|<details|<b>|<a [^>]*>a</.test(marked.parse(markdown));
  });
  t.strictSame(spoilt, []);
  t.equal(marked.parse(markdownOf([], '<b> *a* #')), '<h1>&lt;b&gt; *a* #</h1>\n');
});

t.test('Markdown that harms nothing stays as it was written', async (t) => {
  const text = 'Use `Map<string>`:\n\n- **one**\n\n```sh\n# a comment\ncat <a\n```\n\n| a |\n|---|\n| b |';
  t.equal(markdownOf([text, '# Plan\nx']), `# Title\n\n## You\n\n${text}\n\n## You\n\n> # Plan\n> x\n`);
});
