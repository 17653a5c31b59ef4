// Skills: instructions on disk, which the model reads as it needs them and the user calls as commands.
import type { SkillWrite } from '../../store/staged-writes.js';
import type { Session } from '../../agent/session/session.js';
import { lastEntry } from '../../agent/conversation.js';
import { type AddedCommand, lazyHandlers } from '../../commands/command.js';
import type { Feature } from '../feature.js';
import { indexOfSkills } from './library/describe.js';
import type { Skill } from './library/skill.js';
import { Skills } from './session-skills.js';
import { skillTools } from './tools.js';

export { describeSkillWrite, indexOfSkills } from './library/describe.js';
export type { Ledger, MadeSkill } from './library/ledger.js';
export type { Skill } from './library/skill.js';

const INDEX_HEADING =
  'Skills are instructions for kinds of task. When one fits, read it with skill_view before you begin.';

export const loadBackups = () => import('./library/backups.js');

const loading = () => import('./load.js');

export interface SkillsFeature extends Feature {
  readonly skills: Skills;
  /** The whole of a skill's SKILL.md. */
  readDocument(skill: Skill): Promise<string>;
  /** Stages a write that no turn asked for, and says where it waits. */
  stageWrite(write: SkillWrite): Promise<string>;
}

export function skills({
  services: { config },
  log,
  permissions,
  prompts,
  tools,
  notify,
  refreshConfig,
}: Session): SkillsFeature {
  const own = new Skills({ config, log, permissions, prompts, toolbox: tools, notify, refreshConfig });
  const offered = skillTools(own);
  const preloadsTried = new Set<string>();
  const omissions: string[] = [];
  /** The skills that the model has been told of, from the first turn on. */
  let told: Set<string> | undefined;

  function preloadNames(): string[] {
    const always = permissions.ignoresRules ? [] : config.settings['skills.auto_load'];
    return [...new Set([...always, ...(lastEntry(log.entries, 'skills')?.names ?? [])])];
  }

  async function readIndex(): Promise<string> {
    const usable = own.forModel(await own.current());
    return usable.length > 0 ? `${INDEX_HEADING}\n${indexOfSkills(usable)}` : '';
  }

  async function tellOfNewSkills(): Promise<void> {
    const usable = own.forModel(await own.current());
    const fresh = usable.filter(({ name }) => told && !told.has(name));
    // The index is frozen, so that the provider's cache keeps matching.
    if (fresh.length > 0) log.append({ type: 'note', text: `[New skills, for skill_view:\n${indexOfSkills(fresh)}]` });
    told = new Set(usable.map(({ name }) => name));
  }

  function restoreVariables(): void {
    const variables = log.entries.flatMap((entry) => (entry.type === 'skill_loaded' ? entry.variables : []));
    for (const name of variables) permissions.skillVariables.add(name);
  }

  async function preload(name: string, signal: AbortSignal): Promise<void> {
    preloadsTried.add(name);
    for (const problem of await (await loading()).preload(own, name, signal)) {
      notify('warning', problem);
      omissions.push(`The skill ${problem}`);
    }
  }

  return {
    skills: own,
    readDocument: async ({ file }) => (await import('./library/skill.js')).readDocument(file),
    stageWrite: async (write) => (await (await import('./manage.js')).prepareStaging(own, write))(),

    handlers: lazyHandlers(() => import('./commands.js'), ['skill', 'skills', 'bundles', 'reload-skills'], own),
    addedCommands: () => commandsOf(own),
    async loadCommands() {
      await own.current();
    },
    tools: () => (own.latest?.skills.length ? offered.withSkills : offered.withNone),
    promptSections: () => [
      { name: 'Skills', isFrozen: true, read: readIndex },
      ...preloadNames().map((name) => ({
        name: `Skill ${name}`,
        isFrozen: true,
        read: async () => (await loading()).preloadedText(own, name),
      })),
    ],
    async beforeTurn(signal) {
      if (!told) restoreVariables();
      await tellOfNewSkills();
      for (const name of preloadNames()) if (!preloadsTried.has(name)) await preload(name, signal);
    },
    omissions: () => omissions,
  };
}

function commandsOf(own: Skills): AddedCommand[] {
  const { bundles = [], skills: all = [] } = own.latest ?? {};
  const bundled = new Set(bundles.map(({ name }) => name));
  const callable = all.filter(({ name, isForUser }) => isForUser && !bundled.has(name));
  return [...bundles, ...callable].map(({ name, description }) => ({
    name,
    family: 'Skills',
    usage: '[instruction]',
    summary: description,
    isSkill: true,
    run: async (arg, signal) => (await loading()).invoke(own, name, arg, signal),
  }));
}
