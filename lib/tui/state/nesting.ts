// Subagents work side by side, so their calls arrive mixed. The tool log keeps each under the item that it belongs to.
import type { ToolItem } from '../../protocol/shapes.js';

/** Adds the call after the last of its parent's descendants, or replaces its earlier state. */
export function putCall(calls: readonly ToolItem[], call: ToolItem): ToolItem[] {
  const known = calls.findLastIndex(({ id }) => id === call.id);
  if (known !== -1) return calls.with(known, call);
  const parent = call.parent_id ? calls.findLastIndex(({ id }) => id === call.parent_id) : -1;
  if (parent === -1) return [...calls, call];
  const family = new Set([call.parent_id]);
  let end = parent + 1;
  for (let next; (next = calls[end]) && family.has(next.parent_id); end++) family.add(next.id);
  return calls.toSpliced(end, 0, call);
}

export function nested(calls: readonly ToolItem[]): ToolItem[] {
  const children = new Map<string | undefined, ToolItem[]>([[undefined, []]]);
  for (const { id } of calls) children.set(id, []);
  for (const call of calls) (children.get(call.parent_id) ?? children.get(undefined))?.push(call);
  const under = (id?: string): ToolItem[] => (children.get(id) ?? []).flatMap((call) => [call, ...under(call.id)]);
  return under();
}

/** How many ancestors the call at this index has. */
export function depthAt(calls: readonly ToolItem[], index: number): number {
  let depth = 0;
  for (let at = index - 1, wanted = calls[index]?.parent_id; wanted && at >= 0; at--) {
    if (calls[at]?.id !== wanted) continue;
    wanted = calls[at]?.parent_id;
    depth++;
  }
  return depth;
}
