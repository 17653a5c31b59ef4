// Checks the host or container by going there, as a session would.
import { messageOf } from '../../base/errors.js';
import type { Config } from '../../config/config.js';
import { hasGit, lacksGit } from '../../engine/store/checkpoints/far-snapshots.js';
import { loadBackend } from '../../engine/workspace/backend.js';
import { launchFolder } from '../options.js';
import { warn } from '../output.js';
import { type Finding, finding } from './finding.js';

export async function checkBackend(config: Config): Promise<Finding[]> {
  const findings: Finding[] = [];
  const note = (level: Finding['level'], text: string) => void findings.push(finding(level, 'Backend', text));
  const { signal } = new AbortController();
  const workspace = (await loadBackend(config))({
    launchFolder: launchFolder(),
    warn: (text) => note('warn', text),
    inform: warn,
    interrupted: () => signal,
    onOpen() {},
  });
  const { far } = workspace;
  if (!far) return [];
  try {
    await workspace.open();
    const { mountedAt } = far.disk;
    note('ok', `bash runs in ${far.name}, in ${workspace.folder}${mountedAt ? `, which is ${mountedAt} here` : ''}`);
    if (!mountedAt && !(await hasGit(far.disk, signal)))
      note('warn', `/undo cannot take back commands, since ${lacksGit(far.disk)}. Install git there.`);
  } catch (error) {
    note('FAIL', messageOf(error));
  }
  await workspace.close();
  return findings;
}
