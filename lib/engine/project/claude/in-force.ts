// What several of Claude Code's folders come to, taken together. They are given the weakest first.
import type { ClaudeFolder } from './folder.js';
import type { ClaudeHook } from './hooks.js';
import type { ProjectServer } from './servers.js';

export interface HookInForce extends ClaudeHook {
  /** With `changed`, the user has trusted the folder, but not with this hook as it now is. */
  state: 'agreed' | 'changed' | 'waits';
}

interface Answers {
  /** The offers of the project's that the user has said yes to. */
  agreed: string[];
  wasTrusted: boolean;
  acceptsOwn: boolean;
}

export function hooksIn(folders: ClaudeFolder[], owner: 'user' | 'project'): ClaudeHook[] {
  return folders.flatMap(({ place, hooks }) => (place.owner === owner ? hooks : [])).flatMap(({ hooks }) => hooks);
}

/** The strongest file that speaks of it decides, but a project has no say over hooks that are not its own. */
export function areHooksOff(folder: ClaudeFolder, all: ClaudeFolder[]): boolean {
  const files = all.flatMap((each) => (each === folder || each.place.owner !== 'project' ? each.permissions : []));
  return files.findLast(({ disablesHooks }) => disablesHooks !== undefined)?.disablesHooks === true;
}

export function hooksInForce(folders: ClaudeFolder[], { agreed, wasTrusted, acceptsOwn }: Answers): HookInForce[] {
  const under = (isWanted: boolean, isAgreed: boolean, hook: ClaudeHook): HookInForce => ({
    ...hook,
    state: isWanted ? (isAgreed ? 'agreed' : 'changed') : 'waits',
  });
  return [
    ...hooksIn(folders, 'user').map((hook) =>
      under(acceptsOwn, !hook.runsProjectCode || agreed.includes(hook.offer), hook),
    ),
    ...hooksIn(folders, 'project').map((hook) => under(wasTrusted, agreed.includes(hook.offer), hook)),
  ];
}

/** The nearest first. One may start once the user has agreed to its offer. */
export function serversIn(folders: ClaudeFolder[]): ProjectServer[] {
  const disabled = folders.flatMap((folder) => folder.disabledServers);
  const files = folders.toReversed().flatMap((folder) => folder.servers);
  return files.flatMap(({ servers }) => servers).filter(({ name }) => !disabled.includes(name));
}
