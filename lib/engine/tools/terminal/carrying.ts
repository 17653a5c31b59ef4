// Which carried variables a command gets, and what becomes of those that it exports.
import type { RunControls, ToolContext } from '../../agent/toolbox/tool.js';
import type { Carried, Changes } from '../../workspace/variables.js';

/** The notes are for the model. */
export function carriedInto(controls: RunControls, context: ToolContext): { carried: Carried; notes: string[] } {
  const { variables, passthrough } = context;
  const lost = controls.caller === 'user' ? [] : variables.takeLost();
  const notes =
    lost.length > 0 ? [`Secrets are not stored, so since the resume these are not set: ${lost.join(', ')}`] : [];
  if (controls.sandboxed) return { carried: variables.forSandbox(passthrough), notes };
  const { trusted, confined } = variables.carried;
  if (controls.isApproved) return { carried: { trusted, confined }, notes };
  const names = Object.keys(confined).join(', ');
  if (names && !controls.unasked && controls.caller !== 'user')
    notes.push(`A rule let this run outside the sandbox, so it went without what unasked commands did to ${names}`);
  return { carried: { trusted, confined: {} }, notes };
}

/** Resolves with notes for the model. */
export async function carryOver(
  changes: Changes,
  { sandboxed, unasked, caller, carried, env }: RunControls & { carried: Carried; env: NodeJS.ProcessEnv },
  { variables, secrets, terminals }: ToolContext,
): Promise<string[]> {
  if (caller === 'user' || Object.keys(changes).length === 0) return [];
  const filter = await secrets();
  const refused = await variables.learn(changes, env, {
    sandboxed,
    // A new value may be made from one that the command was given, as PATH mostly is.
    isConfined: sandboxed || unasked || Object.keys(carried.confined).length > 0,
    isSecret: (text) =>
      filter.applyNow(text).masked > 0 || [...terminals.passwords].some((word) => text.includes(word)),
  });
  return refused.length > 0 ? [`Not carried over, so set it in each command that needs it: ${refused.join(', ')}`] : [];
}
