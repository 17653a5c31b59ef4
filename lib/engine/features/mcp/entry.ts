// One entry of `mcp_servers`. Each is read by itself, so that a bad one stops nothing else.
import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import * as z from 'zod';
import type { Config } from '../../../config/config.js';
import { NAMES, PATHS } from '../../../config/settings/list-kinds.js';
import { expandTilde } from '../../../base/paths.js';
import type { ProjectServer } from '../../project/claude/servers.js';
import type { ServerLog } from './server-log.js';

const MAX_SECONDS = 2_000_000;

const Text = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const Texts = z.record(z.string(), Text, 'must be a section of "name: value" lines').default({});
const Flag = z.union([z.boolean(), z.stringbool()], 'must be true or false');
const Seconds = z.coerce.number('must be seconds').min(0, 'must be seconds').max(MAX_SECONDS, 'is too long');
const Patience = Seconds.positive('must be above 0');
const listOf = ({ schema, expects }: typeof NAMES) =>
  z.unknown().transform((written, context) => {
    const { data } = schema.safeParse(Array.isArray(written) ? z.array(Text).safeParse(written).data : written);
    if (!data) context.addIssue(`must be ${expects}`);
    return data ?? [];
  });
const Globs = listOf(NAMES);
/** No shell stands between us and the server to do this. */
const Word = Text.transform((word) => expandTilde(word));
const Address = z.url({ protocol: /^https?$/, error: 'must be an http or https address' });
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.object(shape, 'must be a section of "key: value" lines');

const Entry = section({
  enabled: Flag.optional(),
  command: Word.optional(),
  args: z.array(Word, 'must be a list').default([]),
  env: Texts,
  cwd: Word.optional(),
  url: Address.optional(),
  headers: Texts,
  transport: Text.optional(),
  protocol: Text.transform((word) => word.trim().toLowerCase())
    .pipe(z.enum(['auto', 'stateless', 'legacy'], 'must be auto, stateless or legacy'))
    .optional(),
  roots: z.union([Flag, PATHS.schema], 'must be true, false or a list of folders').optional(),
  ssl_verify: z.union([Flag, z.string()], 'must be true, false or the path of a CA file').default(true),
  client_cert: z.string('must be a path').optional(),
  client_key: z.string('must be a path').optional(),
  oauth: section({
    client_id: Text.optional(),
    client_secret: Text.optional(),
    client_name: Text.default('hermes-tui'),
    client_metadata_url: z.url({ protocol: /^https$/, error: 'must be an https address' }).optional(),
    issuer: Text.optional(),
    scope: Text.optional(),
    timeout: Patience.default(300),
    redirect_uri: Address.optional(),
    redirect_port: z.coerce.number('must be a port').int().min(0).max(65_535).default(0),
  }).prefault({}),
  timeout: Patience.default(300),
  connect_timeout: Patience.default(60),
  idle_timeout_seconds: Seconds.optional(),
  lifecycle: section({ idle_timeout_seconds: Seconds.optional() }).prefault({}),
  supports_parallel_tool_calls: Flag.default(false),
  lazy: Flag.default(false),
  trust: Text.default('full'),
  tools: section({
    include: Globs.optional(),
    exclude: Globs.default([]),
    resources: Flag.default(true),
    prompts: Flag.default(true),
  }).prefault({}),
  elicitation: section({ enabled: Flag.default(true), timeout: Patience.default(300) }).prefault({}),
}).refine(({ command, url }) => command || url, 'needs a command or a url');

export type Entry = z.output<typeof Entry>;

/** An entry that comes from a project's `.mcp.json`. */
export class ProjectEntry {
  // Private in this way, it takes no part when entries are compared.
  readonly #server: ProjectServer;
  readonly version: string;

  constructor(
    readonly written: object,
    server: ProjectServer,
  ) {
    this.#server = server;
    this.version = server.offer;
  }

  assertUnchanged(): void {
    if (!this.#server.isUnchanged()) throw new Error('Its script has changed since you trusted it: /trust review.');
  }
}

/** An entry that is switched off need not be right. */
export function isEnabled(written: unknown): boolean {
  return z.object({ enabled: Flag }).safeParse(written).data?.enabled ?? true;
}

export function readEntry(name: string, written: unknown, workspace: string): Entry {
  const isProjects = written instanceof ProjectEntry;
  const parsed = Entry.safeParse(isProjects ? written.written : fillIn(written, workspace));
  if (parsed.success) return parsed.data;
  const { path = [], message } = parsed.error.issues[0] ?? {};
  const [key, file] = isProjects ? ['mcpServers', '.mcp.json'] : ['mcp_servers', 'config.yaml'];
  throw new Error(`${[key, name, ...path].join('.')} ${message}; correct it in ${file}.`);
}

/** Placeholders that are still there after filling in, which often explain a failure. */
export function unsetVariables({ url, env, headers }: Entry): string[] {
  const text = JSON.stringify([url, env, headers]);
  return [...new Set([...text.matchAll(/\$\{(?:env:)?(\w+)\}/g)].map(([, name = '']) => name))];
}

function fillIn(written: unknown, workspace: string): unknown {
  const values = new Map([
    ['userHome', homedir()],
    ['workspaceFolder', workspace],
    ['workspaceFolderBasename', basename(workspace)],
    ['pathSeparator', sep],
    ['/', sep],
  ]);
  return JSON.parse(JSON.stringify(written ?? {}), (_key, value: unknown) => {
    if (typeof value !== 'string') return value ?? undefined;
    return value.replace(/\$\{(\w+|\/)\}/g, (whole, name: string) => values.get(name) ?? whole);
  });
}

/** All that it takes to reach one server. */
export interface ServerContext {
  name: string;
  entry: Entry;
  config: Config;
  workspace: string;
  log: ServerLog;
  /** Throws if it must not be started any more. */
  beforeStart?: () => void;
}
