import { resolve } from 'node:path';
import type { Home } from '../../config/home.js';
import { expandTilde } from '../../base/paths.js';
import { realFolder } from '../../base/real-folder.js';
import { badArguments } from '../../protocol/errors.js';
import { columns } from '../../base/columns.js';
import { askAboutArrival, askForTrust, trustRequestFor } from '../agent/approvals/trust-question.js';
import { findFiles } from '../agent/context/found-files.js';
import { mainCheckoutOf } from '../project/checkout.js';
import { Project } from '../project/project.js';
import { trustFile } from '../store/trust.js';
import type { CommandHandler } from './command.js';

type Warn = (message: string) => void;

export const trust: CommandHandler<'trust'> = async ({ session, args, signal }) => {
  const { project } = session.permissions;
  const { home } = session.services.config;
  const warn: Warn = (message) => session.notify('warning', message);
  if (args.verb === 'list') return listTrust(home, warn);
  if (args.verb === 'revoke') return revokeTrust(home, resolve(project.root, expandTilde(args.folder ?? '')), warn);

  await project.refresh();
  if (args.verb === 'add') {
    const folder = realFolder(args.folder ?? '.', session.log.header.cwd);
    const named = new Project(folder, home, warn);
    await named.refresh();
    const request = trustRequestFor(named, folder);
    if (!request) return `${named.root} holds nothing that needs your trust.`;
    await (args.yes ? request.remember(true) : askForTrust(request, session.prompts, signal));
    return listTrust(home, warn);
  }
  // Finds them if no turn has yet.
  await findFiles(session.permissions, Infinity);
  const files = [...project.arrivals.withheld];
  for (const path of files) await askAboutArrival(path, project, session.prompts, signal);
  const answers = files.map((path) => `${path} is ${project.arrivals.withheld.has(path) ? 'not ' : ''}followed.`);
  const request = trustRequestFor(project);
  if (!request) return answers.join('\n') || 'This folder holds nothing that needs your trust.';
  await askForTrust(request, session.prompts, signal);
  return `${project.root} is ${project.trust === 'trusted' ? 'trusted' : 'not trusted'}.`;
};

export function listTrust(home: Home, warn: Warn): string {
  const { folders, claude_folders = {} } = trustFile(home, warn).read();
  const answers = [
    ...Object.entries(claude_folders),
    ...Object.entries(folders).map(([folder, { trusted }]) => [folder, trusted] as const),
  ];
  return (
    columns(answers.map(([folder, trusted]) => [trusted ? 'trusted' : 'refused', folder])) ||
    'No folder has asked for trust yet.'
  );
}

export function revokeTrust(home: Home, named: string, warn: Warn): Promise<string> {
  return trustFile(home, warn).update(({ folders, claude_folders = {} }) => {
    const folder = Object.hasOwn(folders, named) ? named : mainCheckoutOf(named);
    if (!Object.hasOwn(folders, folder) && !Object.hasOwn(claude_folders, folder))
      throw badArguments(`No answer is kept for ${folder}; name a folder from the list.`);
    delete folders[folder];
    delete claude_folders[folder];
    return `${folder} is no longer trusted. It will ask again when next opened.`;
  });
}
