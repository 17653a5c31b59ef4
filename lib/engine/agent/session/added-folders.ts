import type { Session } from './session.js';

/** Widens the session's workspace, and tells the model. Throws if there is no such folder. */
export function addFolder({ permissions, log }: Session, named: string): string {
  const { size } = permissions.addedFolders;
  const folder = permissions.addFolder(named, log.header.cwd);
  if (permissions.addedFolders.size > size)
    log.append({ type: 'note', text: `[The user has added the folder ${folder} to the workspace.]` });
  return folder;
}
