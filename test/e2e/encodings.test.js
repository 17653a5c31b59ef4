import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const latin = (text) => Buffer.from(text, 'latin1');

t.test('a file in GBK is said not to be UTF-8, and is read and edited by naming its encoding', async (t) => {
  const world = await makeWorld(t, {
    files: { 'a.txt': latin('\xc4\xe3\xba\xc3 tea\n'), 'AGENTS.md': latin('Rules.\nCaf\xe9.\n') },
    home: { 'config.yaml': latin('# caf\xe9\n') },
    replies: [
      call('read_file', { path: 'a.txt' }),
      call('read_file', { path: 'a.txt', encoding: 'gbk' }),
      call('patch', { path: 'a.txt', old_string: 'tea', new_string: '茶' }),
      'All done.',
    ],
  });
  const app = await launch(t, world);
  await app.ask('go');
  await app.approve('+ 你好 茶');
  await app.sees('All done.');
  const [first, second] = world.model.requests.slice(1).map(({ messages }) => JSON.stringify(messages.at(-1)));
  t.match(first, /a\.txt is not valid UTF-8, first at line 1/);
  t.match(second, '1|你好 tea');
  t.same(readFileSync(join(world.project, 'a.txt')), latin('\xc4\xe3\xba\xc3 \xb2\xe8\n'));
  await app.sees('AGENTS.md');
  await app.sees('config.yaml');
});
