import { resolve } from 'node:path';
import type { Home } from '../../config/home.js';
import { expandTilde } from '../../base/paths.js';
import { badArguments } from '../../protocol/errors.js';
import { columns } from '../../base/columns.js';
import { askAboutArrival, askForTrust } from '../agent/approvals/trust-question.js';
import { mainCheckoutOf } from '../project/checkout.js';
import { readContextFiles } from '../project/context-files.js';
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
  // Finds them if no turn has yet.
  await readContextFiles(session.log.header.cwd, 1, project.arrivals.holdsBack);
  const files = [...project.arrivals.withheld];
  for (const path of files) await askAboutArrival(path, project, session.prompts, signal);
  const answers = files.map((path) => `${path} is ${project.arrivals.withheld.has(path) ? 'not ' : ''}followed.`);
  if (project.offers.length + project.optionalOffers().length === 0)
    return answers.join('\n') || 'This folder holds nothing that needs your trust.';
  await askForTrust(project, session.prompts, signal);
  return `${project.root} is ${project.trust === 'trusted' ? 'trusted' : 'not trusted'}.`;
};

export function listTrust(home: Home, warn: Warn): string {
  const answers = Object.entries(trustFile(home, warn).read().folders);
  return (
    columns(answers.map(([folder, { trusted }]) => [trusted ? 'trusted' : 'refused', folder])) ||
    'No folder has asked for trust yet.'
  );
}

export function revokeTrust(home: Home, named: string, warn: Warn): Promise<string> {
  return trustFile(home, warn).update(({ folders }) => {
    const folder = Object.hasOwn(folders, named) ? named : mainCheckoutOf(named);
    if (!Object.hasOwn(folders, folder))
      throw badArguments(`No answer is kept for ${folder}; name a folder from the list.`);
    delete folders[folder];
    return `${folder} is no longer trusted. It will ask again when next opened.`;
  });
}
