// Unit tests run the engine in their own process, where it would read the files of whoever runs them.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

if (process.argv[1]?.includes('test/unit/')) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'ht-home-')));
  process.env.HOME = home;
  delete process.env.CLAUDE_CONFIG_DIR;
  process.on('exit', () => rmSync(home, { recursive: true, force: true }));
}
