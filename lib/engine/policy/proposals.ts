import { dirname, extname } from 'node:path';
import type { Preset } from '../../protocol/presets.js';
import { canonicalText, isDefinite } from './command-text.js';
import { escapeGlob, namesOf } from './glob.js';
import { hostAndPort, REGISTRIES } from './hosts.js';
import type { Places } from './places.js';
import { isWithin } from '../../base/paths.js';
import { commandGlob, isCheck } from './command-glob.js';
import { anchor, presetsFor } from './matching.js';
import { repositoryAround } from './shell/programs/sweeps.js';
import type { Command, Risk, Survey } from './survey.js';

function exactRule(inner: Command, destructive: boolean): string | undefined {
  let command = inner;
  while (command.parent) command = command.parent;
  if (!isDefinite(command)) return undefined;
  const rule = `exact(${canonicalText(command)})`;
  return destructive ? command.cwd && `${rule} in ${command.cwd}` : rule;
}

/** A folder that is about one thing, unlike the home, `~/.config` or `/etc`. */
function isParticular(folder: string, places: Places): boolean {
  const depth = namesOf(isWithin(places.userHome, folder) ? folder.slice(places.userHome.length) : folder).length;
  return depth > 1 && isGrantable(folder, places) && !places.holdsCredentials(folder);
}

const isGrantable = (path: string, places: Places) =>
  !isWithin(path, places.userHome) && !isWithin(path, places.workspace);

/** Who reads one file of a project or a package goes on to its others. With `byFolder`, any folder will do. */
function readTarget(path: string, { places, situation }: Survey, byFolder: boolean): string | undefined {
  const isFolder = (places.kind(path) ?? (extname(path) ? 'file' : 'folder')) === 'folder';
  const own = isFolder && places.kind(path) ? path : dirname(path);
  const shared = situation.rules.flatMap((rule) => {
    if (rule.kind !== 'read' || rule.effect !== 'allow') return [];
    let folder = anchor(rule.pattern, places).fixed;
    while (!isWithin(folder, own)) folder = dirname(folder);
    return folder;
  });
  const nearest = shared.sort((a, b) => b.length - a.length)[0] ?? own;
  const usual = [nearest, repositoryAround(own, places), own].find((folder) => isParticular(folder, places));
  const wider = byFolder
    ? [repositoryAround(own, places), own].find((folder) => isGrantable(folder, places))
    : undefined;
  return usual ?? wider ?? (isFolder ? path : undefined);
}

function pathRule(mode: 'read' | 'write', path: string, survey: Survey, byFolder: boolean): string | undefined {
  const { places } = survey;
  const rule = (target: string, suffix = '') => `${mode}(${escapeGlob(places.show(target))}${suffix})`;
  if (!isGrantable(path, places)) return undefined;
  if (mode === 'read') {
    const target = readTarget(path, survey, byFolder);
    return target ? rule(target, '/**') : rule(path);
  }
  const folder = dirname(path);
  return places.inReach(folder) && folder !== places.workspace ? rule(folder, '/**') : rule(path);
}

/** These are offered only to a user who has already allowed one command of their kind, as the text of a rule shows. */
const SECOND_OFFERS: Partial<Record<Preset, (rule: string) => boolean>> = {
  'project-checks': isCheck,
  'workspace-files': (rule) => rule.startsWith('preset(workspace-'),
};

function presetToOffer(risk: Risk, { situation }: Survey): Preset | undefined {
  const allowed = situation.rules.filter(({ effect }) => effect === 'allow').map(({ text }) => text);
  return presetsFor(risk).findLast((preset) => {
    const isOfItsKind = SECOND_OFFERS[preset];
    return !isOfItsKind || allowed.some(isOfItsKind);
  });
}

/** The narrowest useful allow rule for one risk. The caller checks that it really covers it. */
export function propose(risk: Risk, survey: Survey, byFolder = false): string | undefined {
  const { kind, command, path, destination } = risk;
  if (destination?.isRegistry) return `fetch(${REGISTRIES})`;
  if (destination) return destination.host.includes('*') ? undefined : `fetch(${hostAndPort(destination)})`;
  if (path !== undefined) {
    const rule = pathRule(kind === 'outside-read' ? 'read' : 'write', path, survey, byFolder);
    return rule ?? (command && exactRule(command, false));
  }
  if (!command) return undefined;
  const preset = presetToOffer(risk, survey);
  if (preset) return `preset(${preset})`;
  return kind === 'destructive' ? exactRule(command, true) : (commandGlob(command) ?? exactRule(command, false));
}

/** Likewise, but also for guarded places and whole tools, which no answer to a request may open. */
export function proposeByHand(risk: Risk, tool: string, survey: Survey): string | undefined {
  const { kind, path, command } = risk;
  if (path !== undefined && (kind === 'credential' || kind === 'protected-write'))
    return `${kind === 'credential' ? 'read' : 'write'}(${escapeGlob(survey.places.show(path))})`;
  return propose(risk, survey) ?? (command ? undefined : `tool(${tool})`);
}
