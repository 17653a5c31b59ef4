import { splitVerb } from '../../../protocol/commands/row.js';
import { badArguments } from '../../../protocol/errors.js';
import { columns } from '../../../base/columns.js';
import { findSkill, type Library, searchSkills } from './library/library.js';
import { readDocument } from './library/skill.js';
import { listSupportFiles } from './library/support-files.js';
import { Skills } from './session-skills.js';
import { invoke } from './load.js';
import type { CommandCall, CommandHandler } from '../../commands/command.js';
import { install, listSkills, skillsIn, tableOf } from './folders.js';
import { QUEUE_USAGE, reviewQueue, type WriteQueue } from '../../commands/staged-writes.js';
import { describeSkillWrite } from './library/describe.js';
import { planWrite } from './manage.js';

const USAGE = `Use /skills list, search WORDS [in FOLDER], inspect NAME|FOLDER, install FOLDER, ${QUEUE_USAGE}.`;

export const skill: CommandHandler<Skills> = async ({ arg, signal }, own) => {
  const [name, instruction] = splitVerb(arg);
  if (!name) return 'Use /skill NAME [instruction]. /skills list shows the names.';
  return invoke(own, name.replace(/^\//, ''), instruction, signal, { isSkill: true });
};

export const skills: CommandHandler<Skills> = async (call, own) => {
  const { session } = call;
  const { config } = session.services;
  const [verb, rest] = splitVerb(call.arg);
  switch (verb) {
    case 'list':
      return listSkills(await own.current(), config) + untrusted(call);
    case 'search':
    case 'browse':
      return search(call, own, rest);
    case 'inspect':
      return inspect(call, own, rest);
    case 'install': {
      const source = await skillsIn(rest, session.log.header.cwd);
      return install(config, source, (message) => session.notify('warning', message)).finally(() => own.rescan());
    }
    default: {
      const output = await reviewQueue(call, queueOf(own));
      if (output === undefined) throw badArguments(USAGE);
      return verb === '' && typeof output === 'string' ? `${output}\n${USAGE}` : output;
    }
  }
};

export const bundles: CommandHandler<Skills> = async ({ session }, own) => {
  const library = await own.current();
  const member = (name: string) => (findSkill(library, name) ? name : `${name} (missing)`);
  const rows = library.bundles.map((each) => [`/${each.name}`, each.description, each.skills.map(member).join(', ')]);
  const folder = `${session.services.config.home.root}/skill-bundles`;
  return columns(rows) || `There are no bundles. Write "skills: [one, two]" in ${folder}/NAME.yaml.`;
};

const reload: CommandHandler<Skills> = async (call, own) => {
  const { session } = call;
  const namesIn = (library: Library) => [...library.skills, ...library.bundles].map(({ name }) => name);
  const before = namesIn(own.latest ?? (await own.current()));
  await session.permissions.project.findSkills();
  const library = await own.rescan();
  const after = namesIn(library);
  const only = (label: string, these: string[], others: string[]) => {
    const names = these.filter((name) => !others.includes(name));
    return names.length > 0 ? [`${label}: ${names.join(', ')}`] : [];
  };
  const changes = [...only('Added', after, before), ...only('Removed', before, after)];
  const count = `Skills: ${library.skills.length}. Bundles: ${library.bundles.length}.`;
  return (
    [...(changes.length > 0 ? changes : ['None added or removed.']), count, ...library.problems].join('\n') +
    untrusted(call)
  );
};
export { reload as 'reload-skills' };

const queueOf = (own: Skills): WriteQueue<'skills'> => ({
  name: 'skills',
  staged: own.staged,
  otherwise: 'a write asks like any other',
  describe: ({ write }) => describeSkillWrite(write),
  plan: ({ write, folder }) => planWrite(own, write, folder),
});

function untrusted({ session }: CommandCall): string {
  const { project } = session.permissions;
  if (project.skillFiles.length === 0 || project.trust === 'trusted') return '';
  return "\nThis project's own skills wait for your trust: /trust review.";
}

async function search({ session }: CommandCall, own: Skills, arg: string): Promise<string> {
  if (!arg) throw badArguments('Use /skills search WORDS, or /skills search [WORDS] in FOLDER.');
  const [, query = arg, folder] = /^(.*?)\s*\bin\s+(["']?[./~].*)$/.exec(arg) ?? [];
  const library = await (folder ? skillsIn(folder, session.log.header.cwd) : own.current());
  return tableOf(searchSkills(library.skills, query)) || 'No skill has all those words.';
}

async function inspect({ session }: CommandCall, own: Skills, arg: string): Promise<string> {
  const installed = arg.includes('/') ? undefined : findSkill(await own.current(), arg);
  const found = installed ? [installed] : (await skillsIn(arg, session.log.header.cwd)).skills;
  const [only] = found;
  if (!only || found.length > 1) return columns(found.map(({ name, folder }) => [name, folder]));
  const facts = [
    ['Folder', only.folder],
    ['Files', (await listSupportFiles(only)).join(', ')],
    ['Variables', only.variables.map(({ name }) => name).join(', ')],
  ];
  return `${columns(facts.filter(([, value]) => value))}\n\n${(await readDocument(only.file)).trim()}`;
}
