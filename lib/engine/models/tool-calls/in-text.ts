// A server without a parser for its model's calls passes them on as text. Left so, nothing would run, and the turn
// would count as a success.
import * as z from 'zod';
import { jsonIn } from '../../../base/json.js';
import type { Reply, ToolDefinition } from '../model.js';
import type { ToolCall } from '../../store/sessions/blocks.js';
import { toolCallOf } from './input.js';

const NO_PARSER =
  "The model wrote a call as text. Check the server's tool parser: --jinja in llama.cpp, or " +
  '--enable-auto-tool-choice and --tool-call-parser in vLLM.';

// What opens a call for the Hermes, Qwen, GLM, Llama, Mistral, DeepSeek, Kimi, MiniMax and gpt-oss families.
const MARKS = [
  '<(?:\\w+:)?(?:tool_calls?|function_calls?|tool_use|TOOLCALL)>',
  '<function[= ]',
  '<invoke name=',
  '\\[TOOL_(?:CALLS|REQUEST)\\]',
  '<[|｜](?:python_tag|tool[_▁]calls?\\w*|DSML)',
  '<\\|(?:channel|start)\\|>',
];
const OPENING = new RegExp(`(?<=^|\\n|[.:!] ?) *(?:${MARKS.join('|')})`);
const CODE = /```[^]*?(?:```|$)|`[^`\n]*`/g;
const JSON_WRAPPING = /<\/?(?:tool_calls?|function_calls?|TOOLCALL)>|\[TOOL_CALLS\]|<\|python_tag\|>/;
const WHOLLY_FENCED = /^```(?:json|tool_call|xml)?\n([^]*)\n```$/;

const Arguments = z.union([z.string(), z.record(z.string(), z.unknown()).transform((input) => JSON.stringify(input))]);
const Written = z.union([
  z.object({ name: z.string(), arguments: Arguments }),
  z
    .object({ name: z.string(), parameters: Arguments })
    .transform(({ name, parameters }) => ({ name, arguments: parameters })),
]);

/** Calls in JSON become real ones, which policy judges like any other. For other spellings the model is asked again. */
export function withTextCalls(reply: Reply, tools: ToolDefinition[]): Reply {
  const last = reply.content.at(-1);
  if (reply.stopReason !== 'end' || last?.type !== 'text' || tools.length === 0) return reply;
  const whole = last.text.trim();
  const text = WHOLLY_FENCED.exec(whole)?.[1] ?? whole;
  // What stands in code is being spoken of.
  const start = text.replace(CODE, (code) => ' '.repeat(code.length)).search(OPENING);
  const written = text.slice(Math.max(start, 0));
  const calls = callsIn(written);
  const isOffered = (name: string) => tools.some((tool) => tool.name === name);

  if (calls && (start >= 0 || calls.every(({ name }) => isOffered(name)))) {
    const said = text.slice(0, Math.max(start, 0)).trim();
    const content = [...reply.content.slice(0, -1), ...(said ? [{ ...last, text: said }] : []), ...calls];
    return { ...reply, content, stopReason: 'tool_use' };
  }
  const isAttempt =
    start >= 0
      ? /[>}\]]$/.test(written) && tools.some(({ name }) => written.includes(name))
      : isOffered(/^\[?(\w+)\(\w+=[^]*\)\]?$/.exec(text)?.[1] ?? '');
  return isAttempt ? { ...reply, stopReason: 'bad_call', explanation: NO_PARSER } : reply;
}

/** Undefined unless the text holds calls and nothing else. */
function callsIn(text: string): ToolCall[] | undefined {
  const pieces = text.split(JSON_WRAPPING).filter((piece) => piece.trim());
  const calls = z.array(Written).min(1).safeParse(pieces.flatMap(jsonIn)).data;
  return calls?.map((call) => toolCallOf(undefined, call.name, call.arguments));
}
