// Subagents: those that the model delegates to, and those that the user starts beside the conversation.
import { lazyHandlers } from '../../commands/command.js';
import type { Session } from '../../agent/session/session.js';
import type { SubagentDefinition } from '../../project/subagent-files.js';
import { withNote } from '../../secrets/notes.js';
import type { Feature } from '../feature.js';
import { Roster } from './roster.js';
import { delegateTask } from './tool.js';

const handlers = lazyHandlers(() => import('./commands.js'), ['bg', 'review']);

export function subagents({ services, permissions, model, work, turns, secrets, notify }: Session): Feature {
  const roster = new Roster({ work, turns, secrets, notify });
  const define = async (definition: SubagentDefinition) =>
    (await import('./definitions.js')).asDefined(definition, model, services.config.settings);
  let tools = [delegateTask({ roster, define, definitions: [] })];

  async function filtered(definition: SubagentDefinition): Promise<SubagentDefinition> {
    const filter = await secrets();
    const description = (await filter.apply(definition.description)).text;
    return { ...definition, description, prompt: withNote(await filter.apply(definition.prompt)) };
  }

  return {
    handlers,
    tools: () => tools,
    async beforeTurn() {
      // A broken file of settings is reported by whatever needs its rules.
      await permissions.project.refresh().catch(() => {});
      const definitions = (permissions.isSafeMode ? [] : permissions.project.subagents).filter(
        ({ name }, index, all) => all.findIndex((first) => first.name === name) === index,
      );
      tools = [delegateTask({ roster, define, definitions: await Promise.all(definitions.map(filtered)) })];
    },
    restate: () => (roster.hasBackground ? [`[Your subagents:\n${roster.describe()}]`] : []),
    beforeLastWord: (signal) => roster.nextReport(signal),
  };
}
