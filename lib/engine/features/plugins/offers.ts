// A plugin's registrations, in the terms of the agent.
import { USUAL_RESULT_BYTES } from '../../../config/settings/topics/tools.js';
import * as z from 'zod';
import { parseInvocation } from '../../../protocol/commands.js';
import { clipMiddle } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { redact } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import { fitArguments } from '../../agent/toolbox/fit-arguments.js';
import type { Schema } from '../../agent/toolbox/json-schema.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import type { AddedCommand } from '../../commands/command.js';
import type { Registration } from './messages.js';
import type { RunningPlugin } from './plugin.js';

const MAX_COMMAND_OUTPUT = 100_000;

type Of<Kind> = Extract<Registration, { kind: Kind }>;

export interface Offers {
  commands: AddedCommand[];
  tools: OfferedTool[];
}

/** A name stays with what is built in, and else with the first plugin to register it. */
export function gatherOffers(plugins: RunningPlugin[], otherTools: OfferedTool[]): Offers {
  const offers: Offers = { commands: [], tools: [] };
  const toolNames = new Set(['tool_search', ...otherTools.flatMap(({ name, aliases = [] }) => [name, ...aliases])]);
  for (const plugin of plugins) {
    for (const [handler, registration] of plugin.registrations.entries()) {
      const { kind, name } = registration;
      if (kind === 'hook') continue;
      const isTaken =
        kind === 'tool'
          ? toolNames.has(name)
          : parseInvocation(name).command || offers.commands.some((command) => command.name === name);
      if (isTaken) {
        plugin.report(`cannot add the ${kind} ${name}: the name is taken`, 'Give it another.');
      } else if (kind === 'command') {
        offers.commands.push(commandOf(plugin, handler, registration));
      } else {
        toolNames.add(name);
        offers.tools.push(toolOf(plugin, handler, registration));
      }
    }
  }
  return offers;
}

function commandOf(plugin: RunningPlugin, handler: number, { name, usage, description }: Of<'command'>): AddedCommand {
  return {
    name,
    family: 'Plugins',
    usage: oneLine(usage),
    summary: oneLine(description) || `From the plugin ${plugin.name}`,
    isControl: true,
    async run(arg, signal) {
      try {
        return redact(asText(await plugin.runCommand(handler, arg, signal), MAX_COMMAND_OUTPUT));
      } catch (error) {
        if (signal.aborted) return `/${name} was interrupted.`;
        return asText(redact(`/${name} failed in the plugin ${plugin.name}: ${messageOf(error)}`), MAX_COMMAND_OUTPUT);
      }
    },
  };
}

function toolOf(plugin: RunningPlugin, handler: number, { name, description, parameters }: Of<'tool'>): OfferedTool {
  return {
    name,
    description,
    toolset: `plugin-${plugin.name}`,
    isExternal: true,
    readOnly: false,
    input: z.preprocess((given: Schema) => fitArguments(given, parameters), validatorOf(parameters)),
    jsonSchema: parameters,
    summarize: (input) => JSON.stringify(input),
    prepare: async (input, { signal, settings }) => ({
      action: {
        kind: 'external',
        provider: `the plugin ${plugin.name}`,
        arguments: JSON.stringify(input, null, 2),
        readOnly: false,
      },
      async run() {
        const limit = settings['tool_output.max_bytes'] ?? USUAL_RESULT_BYTES;
        try {
          const value = await plugin.call(handler, input, signal, settings['plugins.tool_timeout']);
          return { text: asText(value, limit) || 'Done, with no output.' };
        } catch (error) {
          const why = signal.aborted ? 'it was interrupted, and may have had an effect' : messageOf(error);
          return { text: asText(`The plugin ${plugin.name} failed: ${why}`, limit), isError: true };
        }
      },
    }),
  };
}

function validatorOf(parameters: Record<string, unknown>): z.ZodType {
  try {
    return z.fromJSONSchema(parameters);
  } catch {
    // It uses a part of JSON Schema that zod lacks.
    return z.looseObject({});
  }
}

function asText(value: unknown, limit: number): string {
  if (value === undefined || value === null) return '';
  return clipMiddle(typeof value === 'string' ? value : JSON.stringify(value), limit);
}
