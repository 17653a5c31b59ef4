// The record of the agent's skills names them by their whole path. Left so, the curator of an imported profile would
// put away the skills of the profile that it was made from.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { jsonIn } from '../../base/json.js';

const Place = z.looseObject({ folder: z.string() });
const Ledger = z.looseObject({ skills: z.array(Place.extend({ archived: Place.optional() })) });

/** `staging` holds the profile, which is about to become `root`. */
export function relocateSkills(staging: string, root: string): void {
  const path = join(staging, 'tui', 'skills.json');
  const ledger = existsSync(path) ? Ledger.safeParse(jsonIn(readFileSync(path, 'utf8'))).data : undefined;
  if (!ledger) return;
  for (const skill of ledger.skills) {
    const names = (skill.archived ?? skill).folder.split('/');
    const depth = names.slice(0, -1).findIndex((_, at) => at > 0 && existsSync(join(staging, ...names.slice(at))));
    const oldRoot = `${names.slice(0, depth).join('/')}/`;
    for (const place of depth > 0 ? [skill, skill.archived] : [])
      if (place?.folder.startsWith(oldRoot)) place.folder = join(root, place.folder.slice(oldRoot.length));
  }
  writeFileSync(path, `${JSON.stringify(ledger, null, 2)}\n`);
}
