// What the model says. Each text is the same on every run, and no two of its parts are alike.
import { setTimeout as sleep } from 'node:timers/promises';

export const LAST_WORD = 'Finis';
const DELTA_LENGTH = 20;
const WORDS = `the a parser reads each line and keeps its place so that later calls can resume without work while
  errors name their cause buffer stream value index cache request handler module returns before after every`.split(
  /\s+/,
);

function writer() {
  let seed = 1;
  const word = () => WORDS[(seed = (seed * 48271) % 2147483647) % WORDS.length];
  const words = (count) => Array.from({ length: count }, word).join(' ');
  const code = () => `  const ${word()}_${seed % 997} = await ${word()}("${words(3)}", ${seed % 89}); // ${words(3)}\n`;
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
  return { word, words, code, times };
}

const SHAPES = {
  markdown: ({ word, words, code, times }) =>
    `## ${words(4)}\n\n${words(25)} **${words(2)}** ${words(20)} \`${word()}\` *${words(2)}* ${words(15)}.\n\n` +
    `${times(4, () => `- ${words(9)}\n`)}\n\`\`\`js\n${times(6, code)}\`\`\`\n\n` +
    `| ${word()} | ${word()} |\n|---|---|\n${times(3, () => `| ${words(2)} | ${words(4)} |\n`)}\n> ${words(18)}\n\n`,
  code: ({ code }) => code(),
  paragraph: ({ words }) => `${words(12)} **${words(2)}** ${words(8)}. `,
};

/** About `bytes` of one shape, in deltas of 20 characters, and then LAST_WORD. */
export function longReply(shape, bytes) {
  const tools = writer();
  let text = shape === 'code' ? '```js\n' : '';
  while (text.length < bytes) text += SHAPES[shape](tools);
  text += `${shape === 'code' ? '```' : ''}\n\n${LAST_WORD}\n`;
  return text.match(new RegExp(`[^]{1,${DELTA_LENGTH}}`, 'g'));
}

/** Markdown at 1,000 deltas a second, until `signal` aborts. */
export async function* steadyReply(signal) {
  const deltas = longReply('markdown', 600_000);
  const start = performance.now();
  for (let sent = 0; !signal.aborted && sent < deltas.length; await sleep(1)) {
    while (sent < Math.min(performance.now() - start, deltas.length)) yield deltas[sent++];
  }
}

/** About 32 characters each. */
export function japaneseLines(count) {
  return writer().times(count, (line) => `${line} 吾輩は猫である。名前はまだ無い。どこで生れたか知らぬ\n`);
}

export function codeLines(count) {
  const { word, times } = writer();
  return times(count, (line) => `let v${line} = ${word()}();\n`);
}

/** A stored session of this many messages. */
export function storedSession(id, cwd, messages) {
  const { words } = writer();
  const records = [{ type: 'session', version: 1, id, cwd, source: 'tui', title: words(5), created_at: Date.now() }];
  const add = (fields) => {
    const parent = records.length > 1 ? records.at(-1).id : null;
    records.push({ id: `e${records.length}`, parent, at: Date.now(), ...fields });
    return records.at(-1).id;
  };
  const usage = { input: 100, output: 1, cache_read: 0, cache_write: 0 };
  for (let count = 2; count <= messages; count += 2) {
    const text = words(10);
    const admission_id = add({ type: 'input', input_id: `i${count}`, text });
    add({ type: 'user', admission_id, text });
    const reply = `${words(20)} **${words(2)}** ${words(20)} ${count === messages ? LAST_WORD : ''}`;
    add({ type: 'assistant', model: 'claude-sonnet-4-6', content: [{ type: 'text', text: reply }], usage });
    add({ type: 'turn_end', admission_id, outcome: 'completed' });
  }
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}
