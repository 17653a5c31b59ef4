// The message that /plan makes. It is known by its text, since any client may submit it, to any engine, or never.
const OPENING = 'Plan this, and do not carry it out: ';
const PATHS = /\.hermes\/plans\/[\w-]+\.md/g;

const closing = (path: string) =>
  `Read what you need first. Then write the plan to ${path}, with the goal, your assumptions, the approach, small steps that name their files, the tests, and the risks. End with a short summary. The user will then be asked whether to accept it; keep any revisions in the same file.`;

export const planRequest = (task: string, path: string) => `${OPENING}${task}\n\n${closing(path)}`;

/** Undefined for any other message. */
export function pathRequestedBy(message: string): string | undefined {
  const path = message.startsWith(OPENING) ? message.match(PATHS)?.at(-1) : undefined;
  return path && message.includes(closing(path)) ? path : undefined;
}
