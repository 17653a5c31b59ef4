import * as z from 'zod';
import type { Config } from '../../../config/config.js';
import { clipEnd } from '../../../base/clip.js';
import { masksIn } from '../../../base/secrets/masks.js';
import type { ToolDefinition } from '../../models/model.js';
import type { ToolCall } from '../../store/sessions/blocks.js';
import { withTypedEnums } from '../../models/tool-calls/schema.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { lastEntry } from '../conversation.js';
import { parseArguments, readArguments } from './arguments.js';
import type { OfferedTool, PreparedCall, ToolContext } from './tool.js';
import { toolSearch } from './tool-search.js';
import { enabledTools } from './toolsets.js';

const MAX_SUMMARY_LENGTH = 500;
// At about four bytes a token, this keeps definitions to a twentieth of a small model's window.
const BYTES_PER_WINDOW_TOKEN = 0.2;
// Some APIs refuse more than 128 tools, however small they are.
const MAX_EAGER_EXTERNAL = 100;

export interface BoundCall {
  name: string;
  /** As the tool gets it. */
  input: Record<string, unknown>;
  summary: string;
  readOnly: boolean;
  /** The MCP server or plugin behind the tool. */
  provider?: string;
  /** Tells the model of arguments that the tool does not know. */
  note?: string;
  prepare(context: ToolContext): Promise<PreparedCall>;
}

const jsonSchemas = new WeakMap<object, Record<string, unknown>>();

/** A session's tools, which may come and go. Nothing reaches a tool without passing its schema. */
export class Toolbox {
  private searcher: OfferedTool | undefined;

  constructor(
    /** Every tool that exists at the moment, enabled or not. */
    readonly all: () => OfferedTool[],
    private readonly config: Config,
    private readonly log: SessionLog,
    private readonly isAttended = () => true,
  ) {}

  get enabled(): OfferedTool[] {
    const { entries, header } = this.log;
    return enabledTools(this.all(), this.config.settings, lastEntry(entries, 'toolsets')?.names, header.source);
  }

  /** What goes in a request. Rare tools, and external ones past the budget, wait until a search has found them. */
  definitions(contextWindow: number): { tools: ToolDefinition[]; lateTools: ToolDefinition[] } {
    const enabled = this.enabled.filter((tool) => !tool.needsUser || this.isAttended());
    const budget = Math.min(this.config.settings['tools.budget_bytes'], contextWindow * BYTES_PER_WINDOW_TOKEN);
    const external = enabled.filter((tool) => tool.isExternal);
    const isOverBudget =
      external.length > MAX_EAGER_EXTERNAL || external.reduce((sum, tool) => sum + sizeOf(tool), 0) > budget;
    const isLate = (tool: OfferedTool) => tool.onDemand || (tool.isExternal && isOverBudget);
    const late = enabled.filter(isLate);
    const hasMask = () =>
      this.log.branch.some((entry) => entry.type === 'tool_result' && masksIn(entry.text).length > 0);
    const deferred = late.some((tool) => !tool.isForMasks) || hasMask() ? late : [];
    this.searcher = deferred.length > 0 ? toolSearch(deferred, this.log) : undefined;
    const eager = [...enabled.filter((tool) => !isLate(tool)), ...(this.searcher ? [this.searcher] : [])];
    return {
      tools: [...eager, ...this.loaded(deferred, budget)].map(definitionOf),
      lateTools: deferred.map(definitionOf),
    };
  }

  /** A call that cannot run fails in `prepare`, in words that let the model try again. */
  bind(call: ToolCall, tools = [...this.enabled, ...(this.searcher ? [this.searcher] : [])]): BoundCall {
    const tool = tools.find(({ name, aliases }) => name === call.name || aliases?.includes(call.name));
    if (!tool) return unrunnable(`There is no tool "${call.name}". Use one of those that you were given.`);
    if (call.malformed) return unrunnable(`The arguments could not be read: ${call.malformed}`);
    const { input, note } = readArguments(tool, call.input);
    const parsed = parseArguments(tool, input);
    if (!parsed.success)
      return { ...unrunnable(`The arguments do not fit the schema:\n${z.prettifyError(parsed.error)}`), note };
    return {
      name: tool.name,
      input: parsed.data as Record<string, unknown>,
      summary: clipEnd(tool.summarize(parsed.data), MAX_SUMMARY_LENGTH),
      readOnly: tool.readOnly,
      note,
      provider: tool.isExternal ? tool.toolset : undefined,
      prepare: (context) => tool.prepare(parsed.data, context),
    };
  }

  /** The finds of the last search, and of earlier ones as far as the budget goes. */
  private loaded(deferred: OfferedTool[], budget: number): OfferedTool[] {
    const kept = new Set<OfferedTool>();
    let size = 0;
    for (const search of this.log.branch.filter((entry) => entry.type === 'tools_loaded').reverse()) {
      const found = deferred.filter((tool) => search.names.includes(tool.name) && !kept.has(tool));
      size += found.reduce((sum, tool) => sum + sizeOf(tool), 0);
      if (kept.size > 0 && size > budget) break;
      for (const tool of found) kept.add(tool);
    }
    return deferred.filter((tool) => kept.has(tool));
  }
}

function definitionOf({ name, description, jsonSchema, input }: OfferedTool): ToolDefinition {
  let inputSchema = jsonSchemas.get(jsonSchema ?? input);
  if (!inputSchema) {
    const { $schema: _, ...given } = jsonSchema ?? z.toJSONSchema(input, { io: 'input' });
    inputSchema = withTypedEnums(given);
    jsonSchemas.set(jsonSchema ?? input, inputSchema);
  }
  return { name, description, inputSchema };
}

function sizeOf(tool: OfferedTool): number {
  return JSON.stringify(definitionOf(tool)).length;
}

function unrunnable(problem: string): BoundCall {
  return {
    name: '',
    input: {},
    summary: '',
    readOnly: true,
    prepare: () => Promise.reject(new Error(`Nothing ran. ${problem}`)),
  };
}
