// The user's settings for package managers: where they install from, and the same files without their credentials.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { decodeText } from '../../../base/decode.js';
import { digest } from '../../../base/digest.js';
import { isWithin } from '../../../base/paths.js';
import { holdsSecret } from '../../../base/secrets/redact.js';
import { type Proxies, proxiesIn } from '../../../config/proxies.js';
import { destinationOf } from '../../net/destination.js';
import { hostAndPort } from '../../policy/hosts.js';
import { type Places, realPaths } from './places.js';

export const PUBLIC_NPM = 'registry.npmjs.org';
/** Those of npm, Yarn, Python, Rust, Go and Ruby. */
export const COMMON_REGISTRIES = [
  PUBLIC_NPM,
  'registry.yarnpkg.com',
  'repo.yarnpkg.com',
  'pypi.org',
  'files.pythonhosted.org',
  'index.crates.io',
  'static.crates.io',
  'proxy.golang.org',
  'sum.golang.org',
  'rubygems.org',
  'index.rubygems.org',
];

export const REGISTRY_VARIABLE =
  /^((npm|bun)_config_.*registry|(YARN|COREPACK)_\w*REGISTRY(_SERVER)?|(PIP|UV)_(\w+_)?INDEX(_URL)?|CARGO_REGISTRIES_\w+_INDEX|GOPROXY)$/i;
/** A setting that names a registry, or a further line of one. */
const REGISTRY_LINE = /^\s*(?![#;])(\S*(registry(Server)?|index([-_]url)?|find-links)"?[\s=:]|url\s*=|["']?https?:)/i;
const PROXY_LINE = /^\s*(?:https[-_])?proxy\s*=\s*["']?([^\s"']+:\d+)/im;
const ADDRESS = /https?:\/\/[^\s"',|\]]+/g;
/** The lines of `.npmrc` that say where and how to install. Any other may be a credential. */
const PLAIN_NPM_SETTING = /^(@[\w.-]+:registry|(?![^=]*(auth|token|pass|key|secret|otp))[@\w:.[\]-]+)\s*=[^@?]*$/i;
const SECRET_SETTING = /(token|password|secret(-key)?|authident)"?\s*[=:]/i;

type Tool = 'npm' | 'pip' | 'uv' | 'cargo' | 'yarn';

export interface SettingsFile {
  tool: Tool;
  /** Links are resolved. */
  path: string;
  /** Without credentials. */
  text: string;
  /** A file with that text, if the user's own has more. */
  standIn?: string;
}

export interface PackageSettings {
  /** The user's own, as HOST or HOST:PORT. */
  registries: string[];
  npmRegistry: string;
  /** The user's own, whose password stays outside. */
  proxies: Proxies;
  /** For each tool, that which counts most comes first. */
  files: SettingsFile[];
}

export const withoutLogins = (text: string) => text.replace(/(:\/\/)[^\s/"']*@/g, '$1');

export function npmRegistryIn(text: string): string | undefined {
  return [...text.matchAll(/^\s*registry\s*=\s*["']?([^\s"']+)/gm)].at(-1)?.[1];
}

export function readPackageSettings(env: NodeJS.ProcessEnv, places: Places, sessionFolder: string): PackageSettings {
  const found = locations(env, places.userHome).flatMap(([tool, named]) =>
    realPaths(named && isAbsolute(named) ? [named] : []).map((path) => ({ tool, path, whole: textOf(path) })),
  );
  const files = found.map(({ tool, path, whole }): SettingsFile => {
    const lines = withoutLogins(whole).split(/\r?\n|\r/);
    const isPlain = (line: string) =>
      tool === 'npm' ? PLAIN_NPM_SETTING.test(line.trim()) : !SECRET_SETTING.test(line);
    const kept = lines.filter((line) => isPlain(line) && !holdsSecret(line));
    const text = `${kept.join('\n')}\n`;
    if (tool !== 'npm' && kept.length === lines.length && withoutLogins(whole) === whole) return { tool, path, text };
    const heading = `${tool === 'npm' ? ';' : '#'} The sandbox has left out all that may be a credential.\n`;
    return { tool, path, text, standIn: keepCopy(heading + text, sessionFolder) };
  });
  // What a command could have written is not the user's word.
  const isUsersOwn = ({ path }: { path: string }) => !isWithin(places.workspace, path);
  const trusted = files.filter(isUsersOwn);
  const lines = [
    ...Object.entries(env).flatMap(([name, value = '']) => (REGISTRY_VARIABLE.test(name) ? withoutLogins(value) : [])),
    ...trusted.flatMap(({ text }) => text.split('\n').filter((line) => REGISTRY_LINE.test(line))),
  ];
  const addresses = lines.flatMap((line) => line.match(ADDRESS) ?? []).filter((address) => URL.canParse(address));
  const npmRegistries = files.map(({ tool, text }) => (tool === 'npm' ? npmRegistryIn(text) : undefined));
  const toolsProxy = found.flatMap((file) => (isUsersOwn(file) && PROXY_LINE.exec(file.whole)?.[1]) || [])[0];
  const { http = toolsProxy, https = toolsProxy, exceptions } = proxiesIn(env);
  return {
    registries: [...new Set(addresses.map((address) => hostAndPort(destinationOf(new URL(address)))))],
    npmRegistry:
      [env.npm_config_registry, env.NPM_CONFIG_REGISTRY, ...npmRegistries].find(Boolean) ?? `https://${PUBLIC_NPM}`,
    proxies: { http, https, exceptions },
    files,
  };
}

function locations(env: NodeJS.ProcessEnv, home: string): [Tool, string | undefined][] {
  const config = env.XDG_CONFIG_HOME || join(home, '.config');
  const cargo = env.CARGO_HOME || join(home, '.cargo');
  const byTool: Record<Tool, (string | undefined)[]> = {
    npm: [
      env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG,
      join(home, '.npmrc'),
      join(dirname(dirname(process.execPath)), 'etc/npmrc'),
      '/etc/npmrc',
    ],
    pip: [
      env.PIP_CONFIG_FILE,
      ...[join(home, 'Library/Application Support'), config].map((folder) => join(folder, 'pip/pip.conf')),
      join(home, '.pip/pip.conf'),
      '/etc/pip.conf',
    ],
    uv: [env.UV_CONFIG_FILE, join(config, 'uv/uv.toml'), '/etc/uv/uv.toml'],
    cargo: [join(cargo, 'config'), join(cargo, 'config.toml')],
    yarn: [join(home, '.yarnrc.yml'), join(home, '.yarnrc')],
  };
  return Object.entries(byTool).flatMap(([tool, paths]) =>
    paths.map((path): [Tool, typeof path] => [tool as Tool, path]),
  );
}

function textOf(path: string): string {
  try {
    return decodeText(readFileSync(path)).text;
  } catch {
    // The command could not have read it either.
    return '';
  }
}

export const standInFolder = (sessionFolder: string) => join(sessionFolder, 'settings');

function keepCopy(text: string, sessionFolder: string): string {
  const copy = join(standInFolder(sessionFolder), digest(text, 16));
  if (existsSync(copy)) return copy;
  mkdirSync(dirname(copy), { recursive: true });
  writeFileSync(copy, text);
  return copy;
}
