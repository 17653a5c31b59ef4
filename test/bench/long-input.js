// Whether keys still echo while the screen holds a very long text: a message, a paste or a diff.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scratch.js';
import { settled } from './compared.js';
import { endLaunched } from './processes.js';
import { codeLines, japaneseLines, LAST_WORD } from './texts.js';

const DIFFS = {
  '640,000 characters of Japanese': { path: 'long.txt', lines: japaneseLines, count: 20_000 },
  '50,000 lines of code': { path: 'long.js', lines: codeLines, count: 50_000 },
};

export const LONG_INPUT_TARGETS = Object.fromEntries(
  [
    '20,000 lines of Japanese, pasted, sent and resized: slowest key, ms',
    '200 KB pasted without markers: the key after it, ms',
    ...Object.keys(DIFFS).flatMap((name) => ['the dialog', '/diff'].map((place) => diffLabel(name, place))),
  ].map((label) => [label, { most: 50 }]),
);

function diffLabel(name, place) {
  return `A diff of ${name} in ${place}: slowest key, ms`;
}

/** The slowest of the keys that are typed after each of these. */
async function slowestAfter(screen, ...acts) {
  const delays = [];
  for (const act of acts) {
    act();
    delays.push(...(await screen.keyDelays((count) => count < 20)));
  }
  return Math.max(...delays);
}

const resizes = (screen) => [100, 120].map((columns) => () => screen.resize(columns));

/** Typing begins while the call arrives, and never pauses, so the keys stay with the composer. */
async function inDialog(stage, { path, lines, count }) {
  const screen = await settled(stage);
  const input = { path, content: lines(count) };
  await screen.send('write it', stage.model, () => ({ tool: 'write_file', input }));
  const arriving = await screen.keyDelays(() => !screen.text.includes('approval pending'));
  const pageDown = () => screen.type('\x1b[6~');
  return Math.max(...arriving, await slowestAfter(screen, () => {}, pageDown, ...resizes(screen)));
}

/** Every line of a file has changed. Each key is typed into the pager's search, and so goes through the whole diff. */
async function inPager(stage, { path, lines, count }) {
  const { project, env } = stage;
  const before = lines(count / 2);
  writeFiles(project, { [path]: before });
  for (const args of [['init'], ['add', path]]) execFileSync('git', args, { cwd: project, env, stdio: 'ignore' });
  writeFiles(project, { [path]: before.replace(/^(.*?)\d/gm, '$1x') });
  try {
    const screen = await settled(stage);
    screen.type('\x1b[200~/diff \x1b[201~\x1b[13u');
    await screen.shows('Esc close');
    return await slowestAfter(screen, () => screen.type('G/'), ...resizes(screen));
  } finally {
    for (const name of ['.git', path]) rmSync(join(project, name), { recursive: true });
  }
}

async function forgetDraft({ home }) {
  await endLaunched();
  rmSync(join(home, '.hermes/tui/drafts'), { recursive: true, force: true });
}

export const LONG_INPUT = {
  async japanese(stage) {
    const screen = await settled(stage);
    const text = japaneseLines(20_000).trimEnd();
    stage.model.replies.set(text, () => ({ deltas: [LAST_WORD] }));
    screen.type(`\x1b[200~${text}\x1b[201~`);
    await screen.shows('20,000 lines');
    // A bare Enter with a key in the same read would be a paste.
    const sending = await slowestAfter(
      screen,
      () => {},
      () => screen.type('\x1b[13u'),
    );
    await screen.shows('19999 ');
    const reading = await slowestAfter(screen, ...resizes(screen), () => screen.type('\x1b[5~'));
    return { '20,000 lines of Japanese, pasted, sent and resized: slowest key, ms': Math.max(sending, reading) };
  },

  /** The key is written with the paste, so its wait includes the paste's way through the terminal. */
  async paste(stage) {
    async function keyAfter(pasted) {
      const screen = await settled(stage);
      const start = performance.now();
      screen.type(`${pasted}\x05ω`);
      return (await screen.shows('ω').finally(() => forgetDraft(stage))) - start;
    }
    const lines = 'a line of a long file, as it is pasted\r'.repeat(77_000);
    return {
      '200 KB pasted without markers: the key after it, ms': await keyAfter('some words '.repeat(18_200)),
      '3 MB of lines pasted without markers, times with them':
        (await keyAfter(lines)) / (await keyAfter(`\x1b[200~${lines}\x1b[201~`)),
    };
  },

  async diffs(stage) {
    const figures = {};
    for (const [name, diff] of Object.entries(DIFFS)) {
      figures[diffLabel(name, 'the dialog')] = await inDialog(stage, diff).finally(() => forgetDraft(stage));
      figures[diffLabel(name, '/diff')] = await inPager(stage, diff).finally(endLaunched);
    }
    return figures;
  },
};
