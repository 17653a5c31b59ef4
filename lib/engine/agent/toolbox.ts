import * as z from 'zod';
import { clipEnd } from '../../text/clip.js';
import type { ToolCall, ToolDefinition } from '../models/model.js';
import type { PreparedCall, Tool, ToolContext } from './tool.js';

const MAX_SUMMARY_LENGTH = 500;

export interface BoundCall {
  summary: string;
  readOnly: boolean;
  prepare(context: ToolContext): Promise<PreparedCall>;
}

/** The tools on offer. Nothing reaches a tool without passing its schema. */
export class Toolbox {
  readonly definitions: ToolDefinition[];

  constructor(private readonly tools: readonly Tool[]) {
    this.definitions = tools.map(({ name, description, input }) => {
      const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: 'input' });
      return { name, description, inputSchema };
    });
  }

  /** A call that cannot run fails in `prepare`, in words that let the model try again. */
  bind(call: ToolCall): BoundCall {
    const tool = this.tools.find(({ name }) => name === call.name);
    if (!tool)
      return unrunnable(`There is no tool "${call.name}". Use ${this.tools.map(({ name }) => name).join(', ')}.`);
    if (call.malformed) return unrunnable(`The arguments could not be read: ${call.malformed}`);
    const parsed = tool.input.safeParse(call.input);
    if (!parsed.success) return unrunnable(`The arguments do not fit the schema:\n${z.prettifyError(parsed.error)}`);
    return {
      summary: clipEnd(tool.summarize(parsed.data), MAX_SUMMARY_LENGTH),
      readOnly: tool.readOnly,
      prepare: (context) => tool.prepare(parsed.data, context),
    };
  }
}

function unrunnable(problem: string): BoundCall {
  return { summary: '', readOnly: true, prepare: () => Promise.reject(new Error(`Nothing ran. ${problem}`)) };
}
