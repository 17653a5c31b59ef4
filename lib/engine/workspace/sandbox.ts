import { probe } from './sandbox/probe.js';

let problem: Promise<string | undefined> | undefined;

/** Why this machine has no sandbox, if it has none. */
export function sandboxProblem(): Promise<string | undefined> {
  return (problem ??= probe());
}

export async function sandboxAvailable(): Promise<boolean> {
  return (await sandboxProblem()) === undefined;
}
