import { spawn } from 'node:child_process';
import { EXIT } from '../../protocol/conventions.js';
import { print, warn } from '../output.js';
import type { Config } from '../../config/config.js';
import { saveSetting } from '../../config/settings/save.js';
import { describeServer, NO_SERVERS } from '../../engine/features/mcp/command.js';
import { endAllChildren } from '../../engine/process/children.js';
import { isEnabled, ProjectEntry, readEntry } from '../../engine/features/mcp/entry.js';
import { allEntries } from '../../engine/features/mcp/project-servers.js';
import { Project } from '../../engine/project/project.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { messageOf, UsageError } from '../../base/errors.js';
import { redact } from '../../base/secrets/redact.js';
import { oneLine } from '../../base/sanitize.js';
import { loadConfig } from './config.js';

const LOG_LINES = 10;

export interface AddOptions {
  url?: string;
  env?: string[];
  header?: string[];
  sse?: boolean;
}

export async function list(): Promise<void> {
  const rows = Object.entries(await entriesHere(await loadConfig())).map(([name, written]) => {
    try {
      const { url, command, args, transport } = readEntry(name, written, process.cwd());
      const kind = url ? (transport === 'sse' ? 'sse' : 'http') : 'stdio';
      return [name, isEnabled(written) ? 'on' : 'off', kind, redact(url ?? [command, ...args].join(' '))];
    } catch (error) {
      return [name, isEnabled(written) ? 'broken' : 'off', '', messageOf(error)];
    }
  });
  print(columns(rows) || NO_SERVERS);
}

export async function add(name: string, words: string[], options: AddOptions): Promise<void> {
  const config = await loadConfig();
  if (!/^\w[\w.-]*$/.test(name)) throw new UsageError("A server's name takes letters, digits, _, . and - only");
  if (Object.hasOwn(config.settings.mcp_servers, name)) {
    throw new UsageError(`There is already a server "${name}"; remove it first, or choose another name`);
  }
  const written = entryFrom(words, options);
  await saveSetting(config, ['mcp_servers', name], written);
  print(`Added ${name} to ${config.home.config}. Try it with: hermes-tui mcp test ${name}`);
}

function entryFrom([command, ...args]: string[], { url, env, header, sse }: AddOptions): object {
  if (command && !url && !header && !sse)
    return { command, ...(args.length > 0 && { args }), ...(env && { env: pairs(env, '=') }) };
  if (!url || command || env) {
    throw new UsageError('Give either a command after --, with any --env, or --url, with any --header and --sse');
  }
  if (!/^https?:\/\/\S+$/.test(url)) throw new UsageError('--url must be an http or https address');
  return { url, ...(sse && { transport: 'sse' }), ...(header && { headers: pairs(header, ':') }) };
}

function pairs(texts: string[], separator: string): Record<string, string> {
  const split = (text: string): [string, string] => {
    const at = text.indexOf(separator);
    if (at < 1) throw new UsageError(`Write each as NAME${separator}VALUE`);
    return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
  };
  return Object.fromEntries(texts.map(split));
}

export async function remove(name: string): Promise<void> {
  const config = await loadConfig();
  writtenEntry(config.settings.mcp_servers, name);
  await saveSetting(config, ['mcp_servers', name], undefined);
  const file = (await import('../../engine/features/mcp/login/oauth.js')).loginsFile(config.home, warn);
  const stored = file.read();
  if (stored.logins[name] || stored.challenges[name]) {
    await file.update(({ logins, challenges }) => {
      delete logins[name];
      delete challenges[name];
    });
  }
  print(`Removed ${name}.`);
}

export async function test(name: string): Promise<number> {
  const config = await loadConfig();
  const found = writtenEntry(await entriesHere(config), name);
  const written = found instanceof ProjectEntry ? found : { ...(found as object), enabled: true };
  const pool = new (await import('../../engine/features/mcp/pool.js')).Pool(config, process.cwd());
  pool.sync(() => true, { [name]: written });
  await pool.servers[0]?.attempt;
  const { reports, tools } = pool;
  await pool.close();
  await endAllChildren();

  const [failure] = reports.filter(({ problem }) => problem);
  if (!failure) {
    print(columns(reports.map(describeServer)));
    print(
      columns(
        tools.map((tool) => [tool.name, tool.readOnly ? 'read-only' : '', clipEnd(oneLine(tool.description), 60)]),
        '  ',
      ),
    );
    return EXIT.success;
  }
  const said = failure.log?.text.split('\n').filter((line) => line && !line.startsWith('[hermes-tui]')) ?? [];
  if (said.length > 0) print(said.slice(-LOG_LINES).join('\n'));
  warn(`${name} is not available. ${failure.problem}`);
  return EXIT.failed;
}

export async function login(name: string): Promise<number> {
  const config = await loadConfig();
  const written = writtenEntry(await entriesHere(config), name);
  try {
    const { logIn } = await import('../../engine/features/mcp/login/login.js');
    await logIn({ name, entry: readEntry(name, written, process.cwd()), config }, { show: showLoginPage, warn });
  } catch (error) {
    warn(`Not logged in to ${name}. ${clipEnd(redact(messageOf(error)), 500)}`);
    return EXIT.failed;
  }
  print(`Logged in to ${name}. Open sessions connect at their next turn.`);
  return EXIT.success;
}

function showLoginPage({ href, protocol, searchParams }: URL): void {
  // The server chose the address, and an opener would run the handler of any scheme.
  if (!/^https?:$/.test(protocol)) throw new Error(`Its login page is a ${protocol} address, not a web page.`);
  const scope = searchParams.get('scope');
  if (scope) print(`The login asks for: ${clipEnd(oneLine(scope), 500)}`);
  print(`Log in at this address, in a browser on this machine:\n${href}`);
  const opener =
    process.platform === 'darwin' ? 'open' : (process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY) && 'xdg-open';
  if (!opener || !process.stdout.isTTY) return;
  spawn(opener, [href], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

/** With those that this folder's `.mcp.json` brings, once they are trusted. */
async function entriesHere(config: Config): Promise<Record<string, unknown>> {
  const project = new Project(process.cwd(), config.home, warn);
  await project.refresh().catch((error: unknown) => warn(messageOf(error)));
  return allEntries(config, project);
}

function writtenEntry(entries: Record<string, unknown>, name: string): unknown {
  if (Object.hasOwn(entries, name)) return entries[name];
  throw new UsageError(`There is no MCP server "${name}"; "hermes-tui mcp list" names them`);
}
