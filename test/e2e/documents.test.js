import { randomBytes } from 'node:crypto';
import { PhotonImage } from '@silvia-odwyer/photon-node';
import t from 'tap';
import { callResult } from '#lib/engine/features/mcp/results.js';
import { takeImage } from '#lib/engine/models/images/scale.js';
import { png } from '../support/images.js';
import { call } from '../support/model-server.js';
import { resultsSentTo, run } from '../support/program.js';
import { scratch } from '../support/scratch.js';
import { toolsIn } from '../support/tools.js';
import { makeWorld } from '../support/world.js';

function pdf(...pages) {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, n) => `${3 + 2 * n} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((text, n) => {
      const drawing = `BT /F 12 Tf 10 50 Td (${text}) Tj ET`;
      const font = '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>';
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents ${4 + 2 * n} 0 R${font}>>`,
        `<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`,
      ];
    }),
  ];
  return `%PDF-1.4\n${objects.map((body, n) => `${n + 1} 0 obj\n${body}\nendobj\n`).join('')}trailer\n<</Root 1 0 R>>\n%%EOF`;
}

/** Black, with a white top left quarter. */
function picture(width, height) {
  const pixels = new Uint32Array(width * height).fill(0xff000000);
  for (let row = 0; row < height / 2; row++) pixels.fill(0xffffffff, row * width, row * width + width / 2);
  return new PhotonImage(new Uint8Array(pixels.buffer), width, height);
}

const decode = (data) => PhotonImage.new_from_base64(data);
const wide = Buffer.from(picture(9000, 90).get_bytes());
const notebook = JSON.stringify({
  cells: [
    { cell_type: 'markdown', source: '# Title' },
    {
      cell_type: 'code',
      source: ['print("a")\n', '1/0'],
      outputs: [
        { text: ['a\n'] },
        { traceback: ['\x1b[31mZeroDivisionError\x1b[0m'] },
        { data: { 'image/png': png().toString('base64'), 'text/plain': '<Figure>' } },
      ],
    },
  ],
});

t.test('the built program reads PDFs and notebooks, and scales what is read or attached', async (t) => {
  const files = { 'a.pdf': pdf('One', 'Two', ''), 'b.ipynb': notebook, 'c.png': wide, 'd.pdf': '%PDF-1.4 junk' };
  const reads = [
    { path: 'a.pdf', limit: 1 },
    { path: 'a.pdf', pages: '2-3' },
    { path: 'd.pdf' },
    { path: 'b.ipynb' },
    { path: 'b.ipynb', encoding: 'utf-8' },
    { path: 'c.png' },
  ];
  const world = await makeWorld(t, { files, replies: [...reads.map((input) => call('read_file', input)), 'Done.'] });
  t.match(await run(world, ['--image', 'c.png', '-z', 'go']), { code: 0, stdout: 'Done.\n' });
  t.match(resultsSentTo(world), [
    '--- page 1 ---\nOne\n[Pages 1-1 of 3. Continue with offset=2.]',
    /^--- page 2 ---\nTwo\n--- page 3 ---\n\(no text/,
    /cannot be read as a PDF: Invalid PDF/,
    '# Title\n--- cell 2: code ---\nprint("a")\n1/0\n--- output ---\na\nZeroDivisionError\n[image]\n[Cells 1-2 of 2.',
    /^1\|\{"cells"/,
    'image/png, 2000×20, scaled from 9000×90',
  ]);
  const sent = [...JSON.stringify(world.model.requests.at(-1)).matchAll(/"data":"([^"]+)"/g)];
  t.same(
    sent.map(([, data]) => decode(data).get_width()),
    [2000, 1, 2000],
  );
});

t.test("an MCP server's image is scaled", async (t) => {
  const { text, images } = await callResult({ content: [{ type: 'image', data: wide.toString('base64') }] }, 1000);
  t.same([text, decode(images[0].data).get_width()], ['[image 1: image/png, 2000×20, scaled from 9000×90]', 2000]);
});

t.test('a heavy image gets lighter, and a photo stays upright', async (t) => {
  const noise = Buffer.from(new PhotonImage(randomBytes(4 * 1100 * 1100), 1100, 1100).get_bytes());
  t.match(await takeImage(noise), { width: 1100, image: { mime: 'image/jpeg' } });

  const jpeg = picture(2400, 120).get_bytes_jpeg(80);
  const turnRight = 'ffe10022457869660000 4d4d002a00000008 0001 011200030000000100060000 00000000'.replaceAll(' ', '');
  const taken = await takeImage(Buffer.concat([jpeg.subarray(0, 2), Buffer.from(turnRight, 'hex'), jpeg.subarray(2)]));
  t.match(taken, { width: 100, height: 2000, scaledFrom: '120×2400' });
  const pixels = decode(taken.image.data).get_raw_pixels();
  t.same([pixels[4 * 10] > 128, pixels[4 * 90] > 128], [false, true], 'white is now at the top right');
});

t.test('a folder is listed, a broken notebook is text, and a wrong path gets the likely one', async (t) => {
  const names = ['src/util/parser.ts', 'test/parser.ts', 'src/config.ts', 'node_modules/a/parser.ts'];
  const tools = toolsIn(scratch(t, { ...Object.fromEntries(names.map((name) => [name, ''])), 'a.ipynb': '{"cells' }));
  const read = async (path, more) => (await tools.call('read_file', { path, ...more })).text;
  t.equal(await read('src'), '[A folder]\nutil/\nconfig.ts');
  t.equal(await read('.', { offset: 2, limit: 1 }), '[A folder]\nsrc/\n[Entries 2-2 of 4. Continue with offset=3.]');
  t.equal(await read('a.ipynb'), '1|{"cells');
  t.match(await read('src/parser.ts'), /Did you mean: src\/util\/parser.ts, test\/parser.ts$/);
  t.match(await read('lib/cofnig.ts'), /Did you mean: src\/config.ts$/);
  t.match(await read('utils'), /Did you mean: src\/util$/);
  t.match(await read('nothing.ts'), /Find it with search_files/);
});

t.test('a search shows a match far into a line, and tells of ignored files', async (t) => {
  const line = `${'é, '.repeat(5000)}needle(1)${', b'.repeat(5000)}\n`;
  const files = { 'a.js': `first\n${line}`, 'b.js': `\ufeff${line}`, '.gitignore': 'out/\n', 'out/c.js': 'built' };
  const tools = toolsIn(scratch(t, files));
  const search = async (input) => (await tools.call('search_files', input)).text;
  for (const path of ['a.js', 'b.js'])
    t.match(
      await search({ pattern: 'needle', path }),
      /\d:\[… 19\d{3} bytes omitted …\] [é, ]+needle\(1\)[, b]+\[\.{3} omitted end of long line\]$/,
    );
  t.match(await search({ pattern: 'built' }), /^No matches.\n\[Only ignored files match, such as out\/c.js\./);
  t.match(await search({ pattern: 'c.js', target: 'files' }), /Only ignored files match/);
  t.equal(await search({ pattern: 'built', path: 'out' }), 'out/c.js\n1:built');
  t.equal(await search({ pattern: 'absent' }), 'No matches.');
});
