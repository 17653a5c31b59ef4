import { existsSync } from 'node:fs';
import { EXIT } from '../../protocol/conventions.js';
import { launchFolder } from '../options.js';
import { waitAtMost } from '../../base/waiting.js';
import { Config } from '../../config/config.js';
import { findHome } from '../../config/home.js';
import { ignoredKeys } from '../../config/settings/ignored-keys.js';
import type { ModelSpec } from '../../config/settings/model-kinds.js';
import { readConfigText } from '../../config/config-file.js';
import { checkRules } from '../../engine/agent/approvals/gather-rules.js';
import { endAllChildren } from '../../engine/process/children.js';
import { Pool } from '../../engine/features/mcp/pool.js';
import { countOf } from '../../base/amounts.js';
import { messageOf } from '../../base/errors.js';
import { redact } from '../../base/secrets/redact.js';
import { oneLine } from '../../base/sanitize.js';
import { checkHermes } from './hermes.js';
import { checkBackend } from './backend.js';
import { checkHome, checkSandbox } from './machine.js';
import { checkModel } from './model.js';
import { checkProject } from './project.js';
import { type Finding, finding } from './finding.js';
import { print } from '../output.js';

const MCP_PATIENCE_MS = 20_000;

export async function doctor({ model, provider }: ModelSpec): Promise<number> {
  const config = new Config(findHome(), process.env, checkRules);
  const settings = await checkSettings(config);
  const isReadable = settings.every(({ level }) => level !== 'FAIL');
  const checks = [
    checkNode(),
    checkTerminal(),
    checkHome(config.home.own),
    settings,
    checkHermes(config.home),
    checkSandbox(),
    // With the defaults in place of a broken file, these would try an endpoint that the user never chose.
    ...(isReadable
      ? [checkProject(config), checkModel(config, { model, provider }), checkBackend(config), checkServers(config)]
      : []),
  ];
  let hasFailed = false;
  for (const check of checks) {
    for (const { level, subject, text } of [await check].flat()) {
      print(`${level.padEnd(5)} ${subject.padEnd(12)} ${oneLine(redact(text))}`);
      hasFailed ||= level === 'FAIL';
    }
  }
  await endAllChildren();
  return hasFailed ? EXIT.failed : EXIT.success;
}

async function checkNode(): Promise<Finding> {
  const { node } = process.versions;
  const { default: satisfies } = await import('semver/functions/satisfies.js');
  if (!satisfies(node, NODE_VERSIONS, { includePrerelease: true }))
    return finding('FAIL', 'Node', `${node}. Install a version in ${NODE_VERSIONS}.`);
  try {
    await import('node-pty');
    return finding('ok', 'Node', `${node} on ${process.platform} ${process.arch}`);
  } catch {
    const fix = 'Install hermes-tui again; without glibc 2.28 or later, that needs a C++ compiler.';
    return finding('FAIL', 'Node', `${node}, but node-pty does not load, so no command can run. ${fix}`);
  }
}

function checkTerminal(): Finding {
  const { TERM, LC_ALL, LC_CTYPE, LANG } = process.env;
  const { isTTY, columns, rows } = process.stdout;
  const warning = (text: string) => finding('warn', 'Terminal', text);
  if (!isTTY) return warning('The output is not a terminal. Run this in one to check it; -z needs none.');
  if (!TERM || TERM === 'dumb') return warning('TERM names no full screen. Set TERM=xterm-256color, or use --plain.');
  if (!/utf-?8/i.test(LC_ALL || LC_CTYPE || LANG || ''))
    return warning('The locale is not UTF-8. Set LANG to one that is, such as C.UTF-8.');
  return finding('ok', 'Terminal', `${TERM}, ${columns}x${rows}`);
}

async function checkSettings(config: Config): Promise<Finding[]> {
  const path = config.home.config;
  try {
    await config.refresh();
  } catch (error) {
    const fix = 'Run "hermes-tui config edit"; the model and MCP servers are checked after that.';
    return [finding('FAIL', 'Settings', `${messageOf(error)} ${fix}`)];
  }
  const ignored = ignoredKeys(readConfigText(path).text);
  const fix = 'Correct any that is misspelt; those of Hermes Agent can stay.';
  return [
    finding('ok', 'Settings', existsSync(path) ? path : 'the defaults'),
    ...config.warnings.map((text) => finding('warn', 'Settings', text)),
    ...(ignored.length > 0 ? [finding('warn', 'Settings', `Ignored: ${ignored.join(', ')}. ${fix}`)] : []),
  ];
}

async function checkServers(config: Config): Promise<Finding[]> {
  const pool = new Pool(config, launchFolder());
  pool.sync(() => true);
  await waitAtMost(MCP_PATIENCE_MS, Promise.all(pool.servers.map(async ({ attempt }) => attempt)));
  const { reports } = pool;
  await pool.close();
  if (reports.length === 0) return [finding('ok', 'MCP', 'no servers are on')];
  return reports.map(({ name, state, tools, problem }) => {
    const why = problem ?? (state === 'connecting' && `No answer in ${MCP_PATIENCE_MS / 1000} s.`);
    if (!why) return finding('ok', 'MCP', `${name}, with ${countOf(tools, 'tool')}`);
    return finding('FAIL', 'MCP', `${name}: ${why} For its own words, run: hermes-tui mcp test ${name}`);
  });
}
