import { createInterface } from 'node:readline';
import { realFolder } from '../../base/real-folder.js';
import { UsageError } from '../../base/errors.js';
import { findHome } from '../../config/home.js';
import { trustRequestFor } from '../../engine/agent/approvals/trust-question.js';
import { Project } from '../../engine/project/project.js';
import { launchFolder } from '../options.js';
import { print, warn } from '../output.js';

/** Shows what the folder brings, and trusts just that. */
export async function addTrust(named: string | undefined, yes: boolean): Promise<void> {
  const folder = realFolder(named ?? '.', launchFolder());
  const project = new Project(folder, findHome(), warn);
  await project.refresh();
  const request = trustRequestFor(project, folder);
  if (!request) return print(`${project.root} holds nothing that needs your trust.`);
  print(request.question);
  if (!yes && !process.stdin.isTTY) throw new UsageError('Nothing was trusted. Add --yes to trust all of this.');
  if (!yes && !(await confirm(request.title))) return print('Nothing was changed.');
  await request.remember(true);
  print(`${request.folder} is trusted.`);
}

async function confirm(question: string): Promise<boolean> {
  const editor = createInterface({ input: process.stdin, output: process.stderr });
  const typed = await new Promise<string>((resolve) => {
    editor.on('close', () => resolve('')).question(`${question} [y/N] `, resolve);
  });
  editor.close();
  return /^y(es)?$/i.test(typed.trim());
}
