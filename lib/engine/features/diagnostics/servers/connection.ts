// One running language server, and the three ways in which servers give their diagnostics.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { basename, extname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node';
import * as z from 'zod';
import { abortable, timeLimit } from '../../../../base/waiting.js';
import { watchChild } from '../../../process/children.js';
import GO_AHEAD from '../../../process/go-ahead.sh';
import type { Problem } from '../problem.js';
import type { ServerSpec } from './installed.js';

const ERROR = 1;
/** A server that only publishes may do so in stages, and need not publish when nothing has changed. */
const [FIRST_WORD_MS, QUIET_MS] = [3000, 300];
const TSSERVER_REQUEST = 'typescript.tsserverRequest';

const Diagnostics = z.array(
  z.object({
    range: z.object({ start: z.object({ line: z.number(), character: z.number() }) }),
    severity: z.number().optional(),
    message: z.string(),
  }),
);
const Published = z.object({ uri: z.string(), version: z.number().nullish(), diagnostics: Diagnostics });
const TsAnswer = z.object({
  body: z.array(
    z.object({ start: z.object({ line: z.number(), offset: z.number() }), text: z.string(), category: z.string() }),
  ),
});
const Initialized = z.object({
  capabilities: z.object({
    diagnosticProvider: z.unknown().optional(),
    executeCommandProvider: z.object({ commands: z.array(z.string()) }).nullish(),
  }),
});

const uriOf = (path: string) => pathToFileURL(path).href;
const errorsIn = (diagnostics: z.infer<typeof Diagnostics>): Problem[] =>
  diagnostics
    .filter(({ severity = ERROR }) => severity === ERROR)
    .map(({ range: { start }, message }) => ({ line: start.line + 1, column: start.character + 1, message }));

export class ServerConnection {
  readonly ready: Promise<void>;
  /** Aborts when the server has ended, or is to. */
  readonly gone: AbortSignal;
  private readonly rpc: MessageConnection;
  private readonly news = new EventEmitter();
  /** The documents that are open. */
  private readonly open = new Map<string, { version: number; published?: Problem[] }>();
  private version = 0;
  private style: 'tsserver' | 'pull' | 'push' = 'push';

  constructor(
    private readonly spec: ServerSpec,
    root: string,
    lifetime: AbortSignal,
  ) {
    lifetime.throwIfAborted();
    // Version managers pick a program by the folder that they start in.
    const program = spawn('/bin/sh', ['-c', GO_AHEAD, 'sh', 'server', ...spec.argv], {
      cwd: '/',
      env: spec.env,
      stdio: ['pipe', 'pipe', 'ignore'],
      detached: true,
    });
    const ended = new AbortController();
    const end = () => ended.abort(new Error('it has ended'));
    program.on('error', end).on('exit', end).stdin.on('error', end);
    if (program.pid === undefined) throw new Error('it could not be started');
    const child = watchChild(program.pid);
    this.gone = AbortSignal.any([lifetime, ended.signal]);
    this.rpc = createMessageConnection(program.stdout, program.stdin);
    this.gone.addEventListener('abort', () => {
      this.rpc.dispose();
      child.end();
    });
    this.ready = child.registered.then(() => {
      program.stdin.write('\n');
      return this.initialize(root);
    });
  }

  /** Makes the server take this text for the file's. */
  async show(path: string, text: string): Promise<void> {
    const textDocument = { uri: uriOf(path), version: ++this.version };
    const known = this.open.get(path);
    this.open.set(path, { version: this.version });
    if (known) return this.rpc.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
    const languageId = this.spec.languages[extname(path)];
    await this.rpc.sendNotification('textDocument/didOpen', { textDocument: { ...textDocument, languageId, text } });
  }

  /** From here on it goes by the disk again. */
  async closeAll(): Promise<void> {
    for (const path of this.open.keys())
      await this.rpc.sendNotification('textDocument/didClose', { textDocument: { uri: uriOf(path) } });
    this.open.clear();
  }

  async tellOf(changed: Map<string, 'created' | 'changed' | 'deleted'>): Promise<void> {
    const changes = [...changed].map(([path, how]) => ({
      uri: uriOf(path),
      type: { created: 1, changed: 2, deleted: 3 }[how],
    }));
    if (changes.length > 0) await this.rpc.sendNotification('workspace/didChangeWatchedFiles', { changes });
  }

  /** Undefined if the server has said nothing about the file as it is now. */
  async errorsOf(path: string): Promise<Problem[] | undefined> {
    if (this.style === 'push') return this.awaitPublished(path);
    if (this.style === 'pull') {
      const report = await this.request('textDocument/diagnostic', { textDocument: { uri: uriOf(path) } });
      return errorsIn(z.object({ items: Diagnostics }).parse(report).items);
    }
    const ask = async (command: string) => {
      const params = { command: TSSERVER_REQUEST, arguments: [command, { file: uriOf(path) }] };
      return TsAnswer.parse(await this.request('workspace/executeCommand', params)).body;
    };
    return [...(await ask('syntacticDiagnosticsSync')), ...(await ask('semanticDiagnosticsSync'))]
      .filter(({ category }) => category === 'error')
      .map(({ start, text }) => ({ line: start.line, column: start.offset, message: text }));
  }

  private request(method: string, params: object): Promise<unknown> {
    return abortable(this.rpc.sendRequest(method, params), this.gone);
  }

  private async initialize(root: string): Promise<void> {
    const { rpc, spec } = this;
    rpc.onRequest('workspace/configuration', ({ items }: { items: { section?: string }[] }) =>
      items.map(({ section = '' }) => spec.sections?.[section] ?? null),
    );
    rpc.onRequest('client/registerCapability', ({ registrations }: { registrations: { method: string }[] }) => {
      if (registrations.some(({ method }) => method === 'textDocument/diagnostic')) this.style = 'pull';
      this.news.emit('word');
      return null;
    });
    // It may not edit files, nor ask the user anything.
    rpc.onRequest((method) => (method === 'workspace/applyEdit' ? { applied: false } : null));
    rpc.onNotification('textDocument/publishDiagnostics', (params: unknown) => {
      const said = Published.safeParse(params).data;
      const document = said?.uri.startsWith('file:') && this.open.get(fileURLToPath(said.uri));
      if (!said || !document || (said.version ?? document.version) !== document.version) return;
      document.published = errorsIn(said.diagnostics);
      this.news.emit('word');
    });
    rpc.listen();
    const answer = await this.request('initialize', {
      processId: process.pid,
      rootUri: uriOf(root),
      workspaceFolders: [{ uri: uriOf(root), name: basename(root) }],
      initializationOptions: spec.options,
      capabilities: {
        workspace: { configuration: true },
        textDocument: { publishDiagnostics: { versionSupport: true }, diagnostic: { dynamicRegistration: true } },
      },
    });
    const { diagnosticProvider, executeCommandProvider } = Initialized.parse(answer).capabilities;
    if (executeCommandProvider?.commands.includes(TSSERVER_REQUEST)) this.style = 'tsserver';
    else if (diagnosticProvider) this.style = 'pull';
    await rpc.sendNotification('initialized', {});
  }

  private async awaitPublished(path: string): Promise<Problem[] | undefined> {
    const published = () => this.open.get(path)?.published;
    const hearsMore = () =>
      once(this.news, 'word', { signal: timeLimit(published() ? QUIET_MS : FIRST_WORD_MS) }).then(Boolean, () => false);
    while (await hearsMore()) if (this.style !== 'push') return this.errorsOf(path);
    return published();
  }
}
