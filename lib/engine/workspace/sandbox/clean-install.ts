// `npm ci` empties node_modules before its first request, so a refusal must come before it starts.
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isRecord, jsonIn } from '../../../base/json.js';
import { abortable } from '../../../base/waiting.js';
import { type Pass, Refusal } from './network/pass.js';
import { npmRegistryIn, PUBLIC_NPM } from './package-settings.js';
import { realPaths } from './places.js';

const CLEAN_INSTALL =
  /\bnpm(\s+-\S+(\s+[^\s;&|-]\S*)?){0,8}\s+(ci|ic|cit|clean-install|install-clean|install-ci-test)(?![\w-])(?![^;&|\n]*--(offline|dry-run|help))/;
const NAMED_FOLDER = /(?:\bcd|--prefix|-C)[\s=]+["']?([^\s"';&|]+)/g;
const LONGEST = { script: 200_000, lockFile: 50_000_000 };
const MOST_SCRIPTS = 10;

interface Install {
  command: string;
  cwd: string;
  isAttended: boolean;
}

/** Rejects if the command is such an install and may not fetch. Resolves with the folders to keep read-only. */
export async function guardCleanInstall(install: Install, pass: Pass, signal: AbortSignal): Promise<string[]> {
  const { command, cwd, isAttended } = install;
  const isDirect = CLEAN_INSTALL.test(command);
  const scripts = isDirect || isAttended ? [] : scriptsOf(command, cwd).filter((text) => CLEAN_INSTALL.test(text));
  if (!isDirect && scripts.length === 0) return [];
  const folders = foldersNamedIn([command, ...scripts], cwd);
  const sources = folders.flatMap((folder) => sourcesOf(folder, pass.settings.npmRegistry));
  if (isDirect) {
    for (const url of sources) {
      await abortable(pass.clear(url), signal).catch((error: unknown) => {
        if (!(error instanceof Refusal)) return signal.throwIfAborted();
        throw new Error(`Nothing ran, since npm ci would empty node_modules and then fail. ${error.message}`);
      });
    }
    return [];
  }
  // The script may never come to that line, so it runs.
  if ((await Promise.all(sources.map((url) => pass.isAllowedByRule(url)))).every(Boolean)) return [];
  pass.tell('This may run npm ci, and nobody is there to allow its registry, so node_modules is read-only to it');
  return realPaths(folders.map((folder) => join(folder, 'node_modules')));
}

/** The folders that a command may empty. A Makefile is not read, since most of its runs would pay for nothing. */
export function modulesAtRisk(command: string, cwd: string): string[] {
  const texts = [command, ...scriptsOf(command.replace(/\bmake\b/g, ''), cwd)];
  if (!texts.some((text) => CLEAN_INSTALL.test(text))) return [];
  return realPaths(foldersNamedIn(texts, cwd).map((folder) => join(folder, 'node_modules')));
}

function foldersNamedIn(texts: string[], cwd: string): string[] {
  const named = [...texts.join('\n').matchAll(NAMED_FOLDER)].map(([, name = '']) => resolve(cwd, name));
  return [...new Set([cwd, ...named])];
}

/** Where the lock file's packages come from. npm reads its own registry's name as the configured one. */
function sourcesOf(folder: string, configured: string): URL[] {
  const registry = npmRegistryIn(textOf(join(folder, '.npmrc'))) ?? configured;
  const lock = ['npm-shrinkwrap.json', 'package-lock.json'].map((name) => textOf(join(folder, name), LONGEST.lockFile));
  const text = lock.find(Boolean) ?? '';
  const origins = [...text.matchAll(/"resolved":\s*"(https?:\/\/[^/"]+)/g)].map(([, origin = '']) => origin);
  const lacksAddresses = origins.length === 0 && text.includes('"integrity"');
  const named = [...new Set(lacksAddresses ? [registry] : origins)];
  const addresses = named.map((origin) => (origin.endsWith(`//${PUBLIC_NPM}`) ? registry : origin));
  return addresses.filter((address) => URL.canParse(address)).map((address) => new URL(address));
}

/** The texts that a command may run: files that it names, the Makefile, and the package's scripts that it names. */
function scriptsOf(command: string, cwd: string): string[] {
  const words = [...new Set(command.split(/[\s;&|()"']+/))];
  const files = words.filter((word) => /^\.\/|\.(ba)?sh$/.test(word)).slice(0, MOST_SCRIPTS);
  if (words.includes('make')) files.push('Makefile', 'makefile', 'GNUmakefile');
  const manifest = /\b(npm|pnpm|yarn|bun)\b/.test(command) && jsonIn(textOf(join(cwd, 'package.json')));
  const scripts = isRecord(manifest) && isRecord(manifest.scripts) ? Object.entries(manifest.scripts) : [];
  return [
    ...files.map((name) => textOf(resolve(cwd, name))),
    ...scripts.flatMap(([name, text]) =>
      words.includes(name) || words.includes(name.replace(/^(pre|post)/, '')) ? String(text) : [],
    ),
  ];
}

function textOf(path: string, longest = LONGEST.script): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= longest ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}
