// The Agent Client Protocol, on standard input and output.
import { isAbsolute } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { setImmediate as nextTask } from 'node:timers/promises';
import {
  agent,
  type AgentConnection,
  type ClientCapabilities,
  type EnvVariable,
  type InitializeResponse,
  type ListSessionsRequest,
  type ListSessionsResponse,
  type McpServer,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError as EditorError,
  type ResumeSessionRequest,
} from '@agentclientprotocol/sdk';
import { messageOf } from '../../base/errors.js';
import { realFolder } from '../../base/real-folder.js';
import { oneLine } from '../../base/sanitize.js';
import { Connection } from '../../client/connection.js';
import type { EngineSource, SessionTarget } from '../../client/session-link.js';
import { ENDING_SIGNALS } from '../../protocol/conventions.js';
import { type Reason, RequestError } from '../../protocol/errors.js';
import type { Params } from '../../protocol/methods.js';
import { storedSessions } from '../stored-sessions.js';
import { Editor } from './editor.js';
import { inputOf } from './input.js';
import { EditorSession } from './session.js';

const PAGE_SIZE = 100;
const CODES: Partial<Record<Reason, number>> = { invalid_params: -32602, cwd_unavailable: -32602, not_found: -32002 };
const INTERNAL_ERROR = -32603;

type Viewer = Omit<Params<'session.create'>, 'cwd' | 'session_id'>;
type Opening = Omit<ResumeSessionRequest, 'sessionId'> & { sessionId?: string };

/** Serves one editor until it has gone. `viewer` is what the flags chose for every session. */
export async function serveEditor(engines: EngineSource, viewer: Viewer): Promise<void> {
  const sessions = new Map<string, EditorSession>();
  let capabilities: ClientCapabilities = {};

  function sessionOf({ sessionId }: { sessionId: string }): EditorSession {
    const session = sessions.get(sessionId);
    if (!session) throw new RequestError('not_found', `Session ${sessionId} is not open; load it first.`);
    return session;
  }

  async function open(request: Opening, history: boolean) {
    const { sessionId } = request;
    if (sessionId === '') throw new RequestError('not_found', 'The session id is empty.');
    const cwd = folderAt(request.cwd);
    const editor = new Editor(connection, capabilities);
    const target = targetOf({ ...request, cwd }, viewer);
    const session = new EditorSession(engines, target, editor, history);
    try {
      const described = await session.controls.describe();
      if (sessionId && session.id !== sessionId)
        throw new RequestError('not_found', `No session has the id ${sessionId}.`);
      if (session.workspace !== cwd)
        throw new RequestError('invalid_params', `That session works in ${session.workspace}; open it from there.`);
      await sessions.get(session.id)?.close({ keepsWork: true });
      sessions.set(session.id, session);
      session.controls.offerCommands();
      if (sessionId) {
        // The history comes before the answer.
        editor.introduce(sessionId);
        await nextTask();
      } else setImmediate(() => editor.introduce(session.id));
      return { ...described, sessionId: session.id };
    } catch (error) {
      await session.close({ keepsWork: true });
      throw error;
    }
  }

  const connection: AgentConnection = agent({ name: 'hermes-tui' })
    .onRequest('initialize', ({ params }) => greeting((capabilities = params.clientCapabilities ?? {})))
    .onRequest('session/new', ({ params }) => explained(() => open(params, true)))
    .onRequest('session/load', ({ params }) => explained(() => open(params, true)))
    .onRequest('session/resume', ({ params }) => explained(() => open(params, false)))
    .onRequest('session/list', ({ params }) => explained(() => list(engines, params)))
    .onRequest('session/close', ({ params }) =>
      explained(async () => {
        const session = sessionOf(params);
        sessions.delete(session.id);
        await session.close({ keepsWork: false });
      }),
    )
    .onRequest('session/set_mode', ({ params }) =>
      explained(() =>
        sessionOf(params)
          .controls.set('mode', params.modeId)
          .then(() => ({})),
      ),
    )
    .onRequest('session/set_config_option', ({ params }) =>
      explained(async () => ({ configOptions: await sessionOf(params).controls.set(params.configId, params.value) })),
    )
    .onRequest('session/prompt', ({ params, signal }) =>
      explained(async () => {
        const session = sessionOf(params);
        // The signal also ends with the connection, which stops no work.
        const cancel = () => setImmediate(() => connection.signal.aborted || session.cancel());
        signal.addEventListener('abort', cancel);
        try {
          return { stopReason: await session.prompt(inputOf(params.prompt)) };
        } finally {
          signal.removeEventListener('abort', cancel);
          // Its last updates come first.
          await nextTask();
        }
      }),
    )
    .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));

  for (const signal of ENDING_SIGNALS) process.on(signal, () => connection.close());
  await connection.closed;
  await Promise.all([...sessions.values()].map((session) => session.close({ keepsWork: true })));
}

function greeting({ auth }: ClientCapabilities): InitializeResponse {
  const setup = { id: 'setup', name: 'Choose a provider and save its key', args: ['--setup'] };
  return {
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: 'hermes-tui', version: PACKAGE_VERSION },
    agentCapabilities: {
      loadSession: true,
      mcpCapabilities: { http: true, sse: true },
      promptCapabilities: { image: true, embeddedContext: true },
      sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
    },
    authMethods: auth?.terminal ? [{ type: 'terminal', ...setup }] : [],
  };
}

function targetOf(
  { sessionId, cwd, additionalDirectories = [], mcpServers = [] }: Opening,
  viewer: Viewer,
): SessionTarget {
  const params = { ...viewer, add_dirs: [...(viewer.add_dirs ?? []), ...additionalDirectories.map(folderAt)] };
  if (mcpServers.length > 0)
    params.mcp_servers = {
      ...viewer.mcp_servers,
      ...Object.fromEntries(mcpServers.map((server) => [server.name, entryOf(server)])),
    };
  return sessionId
    ? { method: 'session.resume', params: { ...params, session_id: sessionId } }
    : { method: 'session.create', params: { ...params, cwd, source: 'acp' } };
}

/** As under `mcp_servers` in config.yaml. */
function entryOf(server: McpServer): object {
  const byName = (pairs: EnvVariable[]) => Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  if ('command' in server) return { command: server.command, args: server.args, env: byName(server.env) };
  return { url: server.url, headers: byName(server.headers), transport: server.type === 'sse' ? 'sse' : undefined };
}

function folderAt(path: string): string {
  if (!isAbsolute(path)) throw new RequestError('invalid_params', `The folder "${path}" must be an absolute path.`);
  return realFolder(path, '/');
}

async function list(engines: EngineSource, { cwd, cursor }: ListSessionsRequest): Promise<ListSessionsResponse> {
  if (cursor && !/^\d+$/.test(cursor)) throw new RequestError('invalid_params', 'That cursor is not one of ours.');
  const folder = cwd && folderAt(cwd);
  const engine = engines.start();
  const connection = new Connection(engine.stream, { onEvent() {}, onClose() {} });
  const { sessions, problem } = await storedSessions(connection, { runs: false }).finally(() => void engine.stop());
  // The answer has no place for it, and editors keep this as our log.
  if (problem) process.stderr.write(`${oneLine(problem)}\n`);
  const found = sessions.filter((session) => (folder ? session.cwd === folder : session.cwd));
  const start = Number(cursor ?? 0);
  const end = start + PAGE_SIZE;
  return {
    sessions: found.slice(start, end).map((session) => ({
      sessionId: session.session_id,
      // By the editor's own name for it, which may lead through a link.
      cwd: cwd || session.cwd,
      title: oneLine(session.title) || undefined,
      updatedAt: new Date(session.active_at).toISOString(),
    })),
    nextCursor: end < found.length ? String(end) : undefined,
  };
}

/** Editors show an error's message, and the SDK would put only "Internal error" there. */
async function explained<Answer>(work: () => Promise<Answer>): Promise<Answer> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof EditorError) throw error;
    const reason = error instanceof RequestError ? error.reason : undefined;
    throw new EditorError((reason && CODES[reason]) ?? INTERNAL_ERROR, oneLine(messageOf(error)), reason && { reason });
  }
}
