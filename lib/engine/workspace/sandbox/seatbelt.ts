import { dirname } from 'node:path';
import { escapeRegExp } from '../../../base/escape.js';
import { isWithin } from '../../../base/paths.js';
import type { Launch } from '../../process/launch.js';
import type { Confinement, SandboxRequest } from './confinement.js';
import { SEATBELT } from './probe.js';
import { hiddenPaths, PROTECTED_NAMES, realPaths, startupPaths, surveyWorkspace } from './survey.js';
import WITH_TERMINAL from './seatbelt.sh';

/** Looking up users and the temporary folder, and logging. The keychain, the launcher and DNS are not among them. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.bsd.dirhelper',
  'com.apple.system.logger',
  'com.apple.logd',
];

export async function inSeatbelt(launch: Launch, request: SandboxRequest, signal: AbortSignal): Promise<Confinement> {
  const { entries, secrets } = await surveyWorkspace(request, signal);
  const both = (paths: string[]) => [...new Set([...paths, ...realPaths(paths)])];
  const hidden = both([...hiddenPaths(request), ...secrets]);
  const linked = entries.filter(({ linkTarget }) => linkTarget).map(({ path }) => path);
  const profile = seatbeltProfile(request, hidden, both([...startupPaths(request), ...linked]));
  const start = ['/bin/sh', '-c', WITH_TERMINAL, SEATBELT, '-p', profile];
  return {
    launch: { ...launch, argv: [...start, ...launch.argv] },
    toHostPath: (path) => path,
    release: () => Promise.resolve([]),
  };
}

/** The last rule that matches wins. Whatever no rule allows, such as the network and every socket, is denied. */
function seatbeltProfile(request: SandboxRequest, hidden: string[], readOnly: string[]): string {
  const { workspace, sessionFolder, tempFolder, scriptFolder } = request;
  const below = (paths: string[]) => paths.map((path) => `(subpath ${quote(path)})`).join(' ');
  const above = hidden.filter((path) => path !== workspace && isWithin(path, workspace));
  const beside = hidden.filter((path) => !above.includes(path));
  const names = PROTECTED_NAMES.map(inAnyCase).join('|');
  const pinned = [...beside, ...readOnly].flatMap((path) => parentsWithin(path, workspace));
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork sysctl-read ipc-posix-sem file-read*)',
    '(allow signal (target same-sandbox))',
    '(allow process-info* (target same-sandbox))',
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name ${quote(name)})`).join(' ')})`,
    '(deny file-read* (regex #"^/dev/ttys"))',
    '(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/tty") (literal (param "TTY")) (subpath "/dev/fd"))',
    ...(above.length > 0 ? [`(deny file-read-data ${below(above)})`] : []),
    `(allow file-read* file-read-data file-write* ${below([workspace])})`,
    `(deny file-write* (require-all ${below([workspace])} (regex ${quote(`^${escapeRegExp(workspace)}(/.*)?/(${names})(/|$)`)})))`,
    `(deny file-write* ${below(readOnly)} ${[...new Set([workspace, ...pinned])].map((path) => `(literal ${quote(path)})`).join(' ')})`,
    `(deny file-read-data file-write* ${below([...beside, sessionFolder])})`,
    `(allow file-read* file-read-data file-write* ${below([tempFolder, scriptFolder])})`,
  ].join('\n');
}

function parentsWithin(path: string, workspace: string): string[] {
  const parent = dirname(path);
  return parent !== workspace && isWithin(workspace, parent) ? [parent, ...parentsWithin(parent, workspace)] : [];
}

const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
const inAnyCase = (name: string) =>
  escapeRegExp(name).replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
