import t from 'tap';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

t.test('a reply is drawn as Markdown, scrolled by the wheel, searched and copied', async (t) => {
  const reply = `The **first** line\n\n${'- item\n'.repeat(60)}\n\`\`\`js\nconst a = 1;\n\`\`\``;
  const app = await launch(t, await makeWorld(t, { replies: [reply] }), { args: ['-q', 'go'] });
  await app.sees('• item', '│ const a = 1;');
  const keyword = () => {
    const row = app.lines.findIndex((line) => line.includes('const a'));
    return app.emulator.buffer.active.getLine(row).getCell(app.lines[row].indexOf('const'));
  };
  await app.until(() => !keyword().isFgDefault(), 'the highlighter');
  app.type('\x1b[<64;5;5M');
  await app.sees('Ctrl+End latest');
  app.press('Ctrl+S');
  app.type('the first');
  await app.sees('The first line');
  app.press('Esc');
  await app.seesNo('Search the chat');
  await app.ask('/copy code');
  await app.sees("Sent code block 1 to the terminal's clipboard");
  t.ok(app.raw.includes(`\x1b]52;c;${btoa('const a = 1;')}\x07`));

  const tracks = (mode) => app.until(() => app.emulator.modes.mouseTrackingMode === mode, `mouse tracking: ${mode}`);
  for (const mode of ['none', 'drag']) {
    app.type('\x1bm');
    await tracks(mode);
  }
  t.equal(await app.quit(), 0);
  t.equal(app.emulator.modes.mouseTrackingMode, 'none');
});
