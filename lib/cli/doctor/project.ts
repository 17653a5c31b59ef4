import { realpathSync } from 'node:fs';
import { messageOf } from '../../base/errors.js';
import type { Config } from '../../config/config.js';
import { checkProjectRules } from '../../engine/agent/approvals/gather-rules.js';
import { Permissions } from '../../engine/agent/approvals/permissions.js';
import { describeFound, findFiles } from '../../engine/agent/context/found-files.js';
import { launchFolder } from '../options.js';
import { warn } from '../output.js';
import { type Finding, finding } from './finding.js';

export async function checkProject(config: Config): Promise<Finding[]> {
  const permissions = new Permissions(config, realpathSync(launchFolder()), warn);
  const { project } = permissions;
  const broken = await project
    .refresh()
    .then(() => checkProjectRules(project))
    .then(
      () => [],
      (error: unknown) => [finding('FAIL', 'Files', messageOf(error))],
    );
  const found = await findFiles(permissions, config.settings.context_file_max_chars ?? Infinity);
  const waiting = [
    ...(project.offers.length > 0 && project.trust === 'unasked' ? ['.'] : []),
    ...(project.usersOffers.length > 0 && project.usersTrust === 'unasked' ? [project.usersFolder] : []),
  ];
  return [
    ...broken,
    ...found.map((each) => {
      const level = each.state === 'used' || each.state === 'refused' ? 'ok' : 'warn';
      return finding(level, 'Files', describeFound(each, project.root).join(': '));
    }),
    ...waiting.map((folder) => finding('warn', 'Trust', `To decide about what waits: hermes-tui trust add ${folder}`)),
  ];
}
