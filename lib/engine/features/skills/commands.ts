import { helpFor } from '../../../protocol/commands.js';
import { columns } from '../../../base/columns.js';
import { unquote } from '../../../base/shell-words.js';
import { findSkill, type Library, searchSkills } from './library/library.js';
import { readDocument } from './library/skill.js';
import { listSupportFiles } from './library/support-files.js';
import { Skills } from './session-skills.js';
import { invoke } from './load.js';
import type { CommandCall, CommandHandler } from '../../commands/command.js';
import { install, listSkills, skillsIn, tableOf } from './folders.js';
import { reviewQueue, type WriteQueue } from '../../commands/staged-writes.js';
import { describeSkillWrite } from './library/describe.js';
import { planWrite } from './manage.js';

export const skill: CommandHandler<'skill', Skills> = ({ args: { name, instruction = '' }, signal }, own) => {
  return invoke(own, name.replace(/^\//, ''), instruction, signal, { isSkill: true });
};

export const skills: CommandHandler<'skills', Skills> = async (call, own) => {
  const { session, args } = call;
  const { config } = session.services;
  switch (args.verb) {
    case 'list':
      return listSkills(await own.current(), config) + untrusted(call);
    case 'search':
      return search(call, own, args.query);
    case 'inspect':
      return inspect(call, own, args.source);
    case 'install': {
      const source = await skillsIn(args.folder, session.log.header.cwd);
      return install(config, source, (message) => session.notify('warning', message)).finally(() => own.rescan());
    }
    default: {
      const output = await reviewQueue(args, config, queueOf(own));
      return args.verb === '' && typeof output === 'string' ? `${output}\n${helpFor('skills')}` : output;
    }
  }
};

export const bundles: CommandHandler<'bundles', Skills> = async ({ session }, own) => {
  const library = await own.current();
  const member = (name: string) => (findSkill(library, name) ? name : `${name} (missing)`);
  const rows = library.bundles.map((each) => [`/${each.name}`, each.description, each.skills.map(member).join(', ')]);
  const folder = `${session.services.config.home.root}/skill-bundles`;
  return columns(rows) || `There are no bundles. Write "skills: [one, two]" in ${folder}/NAME.yaml.`;
};

const reload: CommandHandler<'reload-skills', Skills> = async (call, own) => {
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
  plan: (change) => planWrite(own, change.write, { staged: change }),
});

function untrusted({ session }: CommandCall): string {
  const { project } = session.permissions;
  if (project.skillFiles.length === 0 || project.trust === 'trusted') return '';
  return "\nThis project's own skills wait for your trust: /trust review.";
}

async function search({ session }: CommandCall, own: Skills, given: string): Promise<string> {
  const [, query = given, folder] = /^(.*?)\s*\bin\s+(["']?[./~].*)$/.exec(given) ?? [];
  const library = await (folder ? skillsIn(unquote(folder), session.log.header.cwd) : own.current());
  return tableOf(searchSkills(library.skills, query)) || 'No skill has all those words.';
}

async function inspect({ session }: CommandCall, own: Skills, given: string): Promise<string> {
  const installed = given.includes('/') ? undefined : findSkill(await own.current(), given);
  const found = installed ? [installed] : (await skillsIn(given, session.log.header.cwd)).skills;
  const [only] = found;
  if (!only || found.length > 1) return columns(found.map(({ name, folder }) => [name, folder]));
  const facts = [
    ['Folder', only.folder],
    ['Files', (await listSupportFiles(only)).join(', ')],
    ['Variables', only.variables.map(({ name }) => name).join(', ')],
  ];
  return `${columns(facts.filter(([, value]) => value))}\n\n${(await readDocument(only.file)).trim()}`;
}
