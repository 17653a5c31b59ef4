import { builtIn } from '../../../base/built-in.js';
import { clipEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import type { ToolCall } from '../../store/sessions/blocks.js';

// Deeper input would overflow the stack of whatever stores or resends it.
const DEEPEST_NESTING = 100;

/** Strict, since a lenient parser turns half a command into a whole one. */
export function parseToolInput(json: string): Pick<ToolCall, 'input' | 'malformed'> {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    return { input: {}, malformed: `The arguments are not valid JSON: ${clipEnd(messageOf(error), 200)}` };
  }
  if (!isNested(value) || Array.isArray(value)) return { input: {}, malformed: 'The arguments are not a JSON object.' };
  if (isDeeperThan(DEEPEST_NESTING, value)) return { input: {}, malformed: 'The arguments are nested too deeply.' };
  return { input: value };
}

/** For the APIs whose servers may leave out a call's id, and send nothing or `null` for no arguments. */
export function toolCallOf(id: string | null | undefined, name: string, json: string): ToolCall {
  const given = json.trim().replace(/^(null)?$/, '{}');
  const parsed = name ? parseToolInput(given) : { input: {}, malformed: 'The call names no tool.' };
  return {
    type: 'tool_call',
    id: id || `call_${builtIn('node:crypto').randomBytes(12).toString('hex')}`,
    name,
    ...parsed,
  };
}

function isNested(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function isDeeperThan(levels: number, value: unknown): boolean {
  return isNested(value) && (levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner)));
}
