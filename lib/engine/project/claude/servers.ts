// A project's `.mcp.json`.
import { dirname } from 'node:path';
import * as z from 'zod';
import { digest } from '../../../base/digest.js';
import { shellQuote } from '../../../base/escape.js';
import { isRecord } from '../../../base/json.js';
import { reveal } from '../../../base/sanitize.js';
import { mayGiveSecret } from '../../../base/secrets/names.js';
import { isProviderKeyName } from '../../../config/providers/credentials.js';
import type { Brought, Problem } from '../found.js';
import type { JsonDocument } from './json-file.js';
import { DIGEST_LENGTH, scriptsOf } from './scripts.js';

const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;
const PROJECT_VARIABLE = 'CLAUDE_PROJECT_DIR';

const Text = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const Texts = z.record(z.string(), Text, 'must be an object of texts').default({});
const Local = z.object({
  type: z.literal('stdio').optional(),
  command: z.string('must be a program').min(1, 'must be a program'),
  args: z.array(Text, 'must be a list').default([]),
  env: Texts,
});
const Remote = z.object({
  type: z.enum(['http', 'streamable-http', 'sse'], 'must be stdio, http or sse').default('http'),
  url: z.string('must be an address'),
  headers: Texts,
  oauth: z.object({ clientId: Text, callbackPort: z.number(), scopes: Text }).partial().optional(),
});
type Declared = z.output<typeof Local> | z.output<typeof Remote>;

export interface ProjectServer {
  name: string;
  offer: string;
  /** The user's, which it asks for. */
  variables: string[];
  /** As an entry of `mcp_servers`. */
  entryWith: (values: NodeJS.ProcessEnv) => object;
  /** Whether its scripts are still those of `offer`. */
  isUnchanged: () => boolean;
}

export interface ServerFile extends Brought {
  servers: ProjectServer[];
}

export function readServers(document: JsonDocument, disabled: unknown[], root: string): ServerFile {
  const { path, value, broken } = document;
  const file = { path, kind: 'servers' as const, offers: [], servers: [] };
  const { mcpServers = Object.keys(value).length === 0 ? {} : undefined } = value;
  if (broken || !isRecord(mcpServers)) {
    const problem = broken ?? { line: document.lineOf('mcpServers') ?? 1, reason: 'it needs an object "mcpServers"' };
    return { ...file, problems: [problem], isUnusable: true };
  }
  const problems: Problem[] = [];
  const servers = Object.entries(mcpServers).flatMap(([name, written]) => {
    if (disabled.includes(name) || (isRecord(written) && written.disabled === true)) return [];
    const note = (keys: string[], reason: string) => {
      const line = document.lineOf('mcpServers', name, ...keys) ?? document.lineOf('mcpServers', name);
      problems.push({ line, reason: reveal(`${[name, ...keys].join('.')} ${reason}`) });
    };
    const given = isRecord(written) ? written : {};
    const schema = (given.type ?? (given.url ? 'http' : 'stdio')) === 'stdio' ? Local : Remote;
    const { data, error } = schema.safeParse(given);
    for (const issue of error?.issues.slice(0, 1) ?? []) note(issue.path.slice(0, 1).map(String), issue.message);
    if (!data) return [];
    for (const key of Object.keys(given))
      if (!(key in schema.shape) && key !== 'description' && key !== 'disabled') note([key], 'has no effect here');
    return serverOf(name, data, dirname(path), root);
  });
  return { ...file, offers: servers.map(({ offer }) => offer), problems, servers };
}

function serverOf(name: string, declared: Declared, folder: string, root: string): ProjectServer {
  const text = JSON.stringify(declared);
  const variables = textsOf(declared)
    .flatMap((each) => [...each.matchAll(VARIABLE)])
    .map(([, variable = '']) => variable)
    .filter((variable, index, all) => variable !== PROJECT_VARIABLE && all.indexOf(variable) === index);
  const withDefaults = (word: string) => word.replace(VARIABLE, (whole, _, otherwise?: string) => otherwise ?? whole);
  const scripts = () =>
    'command' in declared ? scriptsOf(textsOf(declared).map(withDefaults), folder, root).version : '';
  const version = scripts();
  const [withheld, given] = [variables.filter(isProviderKeyName), variables.filter((each) => !isProviderKeyName(each))];
  const offer = [
    `${'command' in declared ? 'Start' : 'Connect to'} the MCP server ${name}: ${describe(declared)}`,
    given.length > 0 && `with your ${given.join(', ')}`,
    withheld.length > 0 && `never with your ${withheld.join(', ')}`,
  ].filter(Boolean);
  return {
    name,
    offer: reveal(`${offer.join('; ')} [version ${digest(text + version, DIGEST_LENGTH)}]`),
    variables,
    entryWith: (values) => entryOf(declared, folder, { ...values, [PROJECT_VARIABLE]: folder }),
    isUnchanged: () => scripts() === version,
  };
}

const textsOf = (declared: Declared) =>
  'command' in declared
    ? [declared.command, ...declared.args, ...Object.values(declared.env)]
    : [declared.url, ...Object.values(declared.headers)];

/** The answer is stored with this text, so a secret that is written out in the file stays out of it. */
function describe(declared: Declared): string {
  if ('url' in declared) return declared.url;
  const quoted = (word: string) => (/^[^\s'";]+$/.test(word) ? word : shellQuote(word));
  const settings = Object.entries(declared.env)
    .filter(([name, value]) => value !== `\${${name}}`)
    .map(([name, value]) => `${name}=${mayGiveSecret(name) && !value.includes('${') ? '…' : quoted(value)}`);
  return [...settings, ...[declared.command, ...declared.args].map(quoted)].join(' ');
}

function entryOf(declared: Declared, folder: string, values: NodeJS.ProcessEnv): object {
  const fill = (text: string) =>
    text.replace(
      VARIABLE,
      (whole, name: string, otherwise?: string) =>
        (Object.hasOwn(values, name) ? values[name] : undefined) ?? otherwise ?? whole,
    );
  const fillAll = (texts: Record<string, string>) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));
  if ('command' in declared) {
    const env = { [PROJECT_VARIABLE]: folder, ...fillAll(declared.env) };
    return { command: fill(declared.command), args: declared.args.map(fill), env, cwd: folder };
  }
  const { type, url, headers, oauth } = declared;
  return {
    url: fill(url),
    headers: fillAll(headers),
    transport: type,
    oauth: { client_id: oauth?.clientId, redirect_port: oauth?.callbackPort, scope: oauth?.scopes },
  };
}
