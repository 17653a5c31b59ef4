import { dirname } from 'node:path';
import { canonicalText, isDefinite } from './command-text.js';
import { escapeGlob } from './glob.js';
import { hostAndPort } from './hosts.js';
import type { Places } from './places.js';
import { isWithin } from '../../base/paths.js';
import { setOf, valuesOf, type Command, type Risk } from './survey.js';

/** Programs whose first operand says what they do. Any other is remembered exactly, since its operands might. */
const WITH_SUBCOMMANDS = setOf(`
  make gmake just task rake ninja npm pnpm yarn bun cargo go git gh glab docker podman kubectl helm terraform mvn
  gradle ./gradlew ./mvnw dotnet swift mix pip pip3 uv poetry bundle composer brew flutter dart zig bazel ruff`);

/** Checkers, whose operands only choose what to check. */
const CHECKERS = setOf('pytest jest vitest mocha tap tsc eslint oxlint prettier mypy pyright flake8 black rspec ctest');

/** These need one more word to say what they do. */
const GROUPS =
  /^(gh \w+|glab \w+|(npm|pnpm|yarn|bun) run(-script)?|(docker|podman) (compose|image|container|volume|network|system)|git (stash|remote|worktree|submodule)|go mod|terraform (state|workspace))$/;

/** These run, fetch or remove whatever follows them. */
const OPEN_ENDED = setOf(`
  run exec x dlx eval shell install i add get create init config alias api rebase bisect foreach clone difftool
  mergetool filter-branch rm rmi remove delete destroy uninstall apply tool log diff show grep env workspace`);

function commandGlob(command: Command): string | undefined {
  if (command.parent || command.settings.length > 0) return undefined;
  const words = [command.program.value];
  if (CHECKERS.has(command.program.value)) return `${command.program.value} *`;
  if (!WITH_SUBCOMMANDS.has(command.program.value)) return undefined;
  for (const word of valuesOf(command.args)) {
    if (!/^[a-z][\w:-]*$/i.test(word)) return undefined;
    words.push(word);
    const prefix = words.join(' ');
    if (!GROUPS.test(prefix)) return OPEN_ENDED.has(word) && prefix !== 'git add' ? undefined : `${prefix} *`;
  }
  return undefined;
}

function exactRule(inner: Command, destructive: boolean): string | undefined {
  let command = inner;
  while (command.parent) command = command.parent;
  if (!isDefinite(command)) return undefined;
  const rule = `exact(${canonicalText(command)})`;
  return destructive ? command.cwd && `${rule} in ${command.cwd}` : rule;
}

function pathRule(mode: 'read' | 'write', path: string, places: Places): string | undefined {
  const rule = (target: string, suffix = '') => `${mode}(${escapeGlob(places.show(target))}${suffix})`;
  if (isWithin(path, places.userHome) || isWithin(path, places.workspace)) return undefined;
  if (mode === 'read') return rule(path, places.kind(path) === 'folder' ? '/**' : '');
  const folder = dirname(path);
  return places.inWorkspace(folder) && folder !== places.workspace ? rule(folder, '/**') : rule(path);
}

/** The narrowest useful allow rule for one risk. The caller checks that it really covers it. */
export function propose({ kind, command, path, destination }: Risk, places: Places): string | undefined {
  if (destination) return destination.host.includes('*') ? undefined : `fetch(${hostAndPort(destination)})`;
  if (path !== undefined) {
    const rule = pathRule(kind === 'outside-read' ? 'read' : 'write', path, places);
    return rule ?? (command && exactRule(command, false));
  }
  if (!command) return undefined;
  return kind === 'destructive' ? exactRule(command, true) : (commandGlob(command) ?? exactRule(command, false));
}

/** Likewise, but also for guarded places and whole tools, which no answer to a request may open. */
export function proposeByHand(risk: Risk, tool: string, places: Places): string | undefined {
  const { kind, path, command } = risk;
  if (path !== undefined && (kind === 'credential' || kind === 'protected-write'))
    return `${kind === 'credential' ? 'read' : 'write'}(${escapeGlob(places.show(path))})`;
  return propose(risk, places) ?? (command ? undefined : `tool(${tool})`);
}
