// A server's tools, and the four that reach its resources and prompts, as the agent takes them.
import { USUAL_RESULT_BYTES } from '../../../config/settings/topics/tools.js';
import * as z from 'zod';
import { isRecord, jsonIn } from '../../../base/json.js';
import { fitArguments } from '../../agent/toolbox/fit-arguments.js';
import { closedProperties } from '../../agent/toolbox/json-schema.js';
import type { OfferedTool, ToolResult } from '../../agent/toolbox/tool.js';
import { compileGlob } from '../../policy/glob.js';
import type { Catalog, ListedTool } from './catalog.js';
import type { Result } from './connection/client.js';
import type { Entry } from './entry.js';
import { emptyIfUnknown } from './failures.js';
import { qualifiedNames } from './names.js';
import { readPages } from './listing.js';
import { callResult, promptResult, render, resourceResult, tidy } from './results.js';
import { mendSchema } from './schema.js';
import type { Server } from './server.js';

const MAX_DESCRIPTION = 2000;

type Ask = (method: string, params: Result) => Promise<Result>;

interface ToolSpec {
  name: string;
  description: string;
  input: z.ZodType<Result>;
  jsonSchema?: Result;
  takesAnyName?: boolean;
  claimsReadOnly: boolean;
  run(ask: Ask, input: Result, limit: number): Promise<ToolResult>;
}

const parsedIfText = (value: unknown) => (typeof value === 'string' ? jsonIn(value) : value);
const AnyArguments = z.record(z.string(), z.unknown());

export function toolsOf(server: Server, catalog: Catalog, prefix: string): OfferedTool[] {
  const { name, entry } = server.context;
  const own = catalog.tools.filter(filterOf(entry)).map(ownTool);
  const utilities = [
    ...(catalog.hasResources && entry.tools.resources ? resourceTools(name) : []),
    ...(catalog.prompts && entry.tools.prompts ? promptTools(name, catalog) : []),
  ].filter((utility) => !catalog.tools.some((tool) => tool.name === utility.name));
  // Tools that are filtered out count too, so that a change of filter renames nothing.
  const names = qualifiedNames(
    prefix,
    [...catalog.tools, ...utilities].map((tool) => tool.name),
  );
  return [...own, ...utilities].map((spec) => offer(server, names.get(spec.name) ?? '', spec));
}

function filterOf({ tools: { include, exclude } }: Entry): (tool: ListedTool) => boolean {
  const globs = (include ?? exclude).map((glob) => compileGlob(glob));
  return ({ name, execution }) =>
    execution?.taskSupport !== 'required' && globs.some((matches) => matches(name)) === (include !== undefined);
}

function offer(server: Server, name: string, spec: ToolSpec): OfferedTool<Result> {
  const { context } = server;
  const readOnly = spec.claimsReadOnly && context.entry.trust === 'full';
  return {
    name,
    toolset: `mcp-${context.name}`,
    unmendedName: `mcp__${context.name}__${spec.name}`.replace(/[^\w-]/g, '_'),
    isExternal: true,
    description: spec.description,
    input: spec.input,
    jsonSchema: spec.jsonSchema,
    takesAnyName: spec.takesAnyName,
    readOnly,
    summarize: (input) => (Object.keys(input).length > 0 ? JSON.stringify(input) : ''),
    async prepare(input, { prompts, signal, settings }) {
      const provider = `the MCP server ${context.name}`;
      return {
        action: { kind: 'external', provider, arguments: JSON.stringify(input, null, 2), readOnly },
        run({ onOutput }) {
          const caller = { signal, prompts, onProgress: onOutput };
          const ask: Ask = (method, params) => server.request(method, params, caller);
          return spec.run(ask, input, settings['tool_output.max_bytes'] ?? USUAL_RESULT_BYTES);
        },
      };
    },
  };
}

function ownTool({ name, title, description, inputSchema, annotations }: ListedTool): ToolSpec {
  const mended = mendSchema(inputSchema);
  return {
    name,
    description: tidy(description, MAX_DESCRIPTION) || tidy(title ?? name, 200) || 'No description.',
    // Hooks, the approval and the log all see the arguments as the server will get them.
    input: AnyArguments.transform((given) => fitArguments(mended.restore(given), inputSchema)),
    jsonSchema: mended.schema,
    takesAnyName: !closedProperties(inputSchema),
    claimsReadOnly: annotations?.readOnlyHint === true,
    run: async (ask, input, limit) => callResult(await ask('tools/call', { name, arguments: input }), limit),
  };
}

function resourceTools(server: string): ToolSpec[] {
  const line = ({ uri, uriTemplate, name, description }: Result) =>
    [tidy(uri ?? uriTemplate, 2000), tidy(name, 200), tidy(description, 200)].filter(Boolean).join(' | ');
  return [
    {
      name: 'list_resources',
      description: `List the resources of the MCP server ${server}, and its templates for more.`,
      input: z.object({ cursor: z.string().optional() }),
      claimsReadOnly: true,
      async run(ask, { cursor }, limit) {
        const { resources, nextCursor } = await ask('resources/list', { cursor: cursor || undefined });
        const unknownIsEmpty = (error: Error) => emptyIfUnknown(error.cause);
        const templatesAt = (at: unknown) => ask('resources/templates/list', { cursor: at }).catch(unknownIsEmpty);
        const templates = cursor ? [] : (await readPages(templatesAt, 'resourceTemplates', 'uriTemplate')).items;
        const lines = [resources, templates].flat().filter(isRecord).map(line);
        return render([...lines, nextCursor ? `For more, pass the cursor ${JSON.stringify(nextCursor)}.` : ''], limit);
      },
    },
    {
      name: 'read_resource',
      description: `Read a resource of the MCP server ${server}.`,
      input: z.object({ uri: z.string() }),
      claimsReadOnly: true,
      run: async (ask, input, limit) => resourceResult(await ask('resources/read', input), limit),
    },
  ];
}

function promptTools(server: string, { prompts = [] }: Catalog): ToolSpec[] {
  const lines = prompts.map((prompt) => JSON.stringify(prompt));
  return [
    {
      name: 'list_prompts',
      description: `List the prompts of the MCP server ${server}.`,
      input: z.object({}),
      claimsReadOnly: true,
      run: async (_ask, _input, limit) => render(lines, limit),
    },
    {
      name: 'get_prompt',
      description: `Get a prompt of the MCP server ${server}.`,
      input: z.object({
        name: z.string(),
        arguments: z.preprocess(parsedIfText, z.record(z.string(), z.coerce.string())).optional(),
      }),
      claimsReadOnly: true,
      run: async (ask, input, limit) => promptResult(await ask('prompts/get', { arguments: {}, ...input }), limit),
    },
  ];
}
