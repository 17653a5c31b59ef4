import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { homeAt } from '../../config/home.js';
import { DEMO_FILES, demoModel } from '../../engine/models/demo/demo.js';

/** A project and a home that last as long as the engine, so the demo neither reads nor changes the user's own. */
export function setUpDemo() {
  const root = mkdtempSync(join(tmpdir(), 'hermes-demo-'));
  process.on('exit', () => rmSync(root, { recursive: true, force: true }));
  const project = join(root, 'project');
  for (const [name, content] of Object.entries(DEMO_FILES)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), content);
  }
  return { project, home: homeAt(join(root, 'home')), model: demoModel() };
}
