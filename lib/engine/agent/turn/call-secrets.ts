// Secrets stay out of a call's result, and masks out of what a call does.
import { masksIn } from '../../../base/secrets/masks.js';
import type { Action } from '../../policy/action.js';
import type { Passage, SecretsFilter } from '../../secrets/filter.js';
import { describeMasked, withNote } from '../../secrets/notes.js';
import { subjectOf } from '../approvals/approval-request.js';
import type { ToolResult } from '../toolbox/tool.js';

export async function filterResult(filter: SecretsFilter, result: ToolResult, passage: Passage): Promise<ToolResult> {
  const apply = await filter.open(passage);
  const filtered = apply(result.text);
  const shown = result.display === undefined ? filtered.text : apply(result.display).text;
  const display = filtered.masked > 0 ? `${shown}\n[${describeMasked(filtered.masked)}]` : shown;
  return { ...result, text: withNote(filtered), display };
}

/** A command or a server would take a mask for the value, and might save it in the value's place. */
export function refuseMasks(action: Action): void {
  const [mask] = masksIn(subjectOf(action));
  if (!mask || action.kind === 'inspect') return;
  throw new Error(
    `Nothing ran. ${mask} is a mask, not the value. Only patch and write_file turn it back, in the file that holds the value. ` +
      'Have the command read the value from its file or variable, or ask for it with show_secret.',
  );
}
