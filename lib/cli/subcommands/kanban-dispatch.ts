// From the shell, cards get a session of their own to be dispatched from. Attaching to it shows all their approvals.
import { EXIT } from '../../protocol/conventions.js';
import { launchFolder } from '../options.js';
import { Connection } from '../../client/connection.js';
import { connectTo } from '../../client/sockets.js';
import { dispatch as dispatchCards } from '../../engine/features/board/follow.js';
import type { Board } from '../../engine/features/board/store.js';
import type { Order } from '../../engine/features/board/verbs/types.js';
import { endAllChildren } from '../../engine/process/children.js';
import { listen } from '../../engine/gateway/listen.js';
import { oneLine } from '../../base/sanitize.js';
import { dispatcherOf } from '../../engine/features/board/command.js';
import type { ChatOptions } from '../chat/chat.js';
import { makeHost, nextEndingSignal } from '../wiring/engine.js';
import { liveEngines } from '../engines/live.js';
import { print } from '../output.js';
import { runnerOf } from '../wiring/features.js';

const detailsFor = ({ slug }: Board) => ({ cwd: launchFolder(), source: 'kanban', title: `Board ${slug}` });

export async function dispatch(board: Board, order: Order, options: ChatOptions): Promise<number> {
  const gateway = (await liveEngines()).find(({ kind, draining }) => kind === 'gateway' && !draining);
  return gateway ? handOver(gateway.socket, board, order, options) : runHere(board, order, options);
}

async function handOver(
  socket: string,
  board: Board,
  { ids, max, follow }: Order,
  { model, provider, yolo }: ChatOptions,
) {
  const engine = connectTo(socket);
  const connection = new Connection(engine.stream, { onEvent() {}, onClose() {} }, engine.where);
  try {
    const params = { ...detailsFor(board), model, provider, yolo, unattended: true };
    const { session_id } = await connection.request('session.create', params);
    const command = `/kanban --board ${board.slug} dispatch ${ids.join(' ')} --max ${max}${follow ? ' --follow' : ''}`;
    const directive = await connection.request('slash.exec', { session_id, command });
    if (directive.type === 'exec') print(directive.output);
    print(`The gateway runs them. To answer their approvals: hermes-tui attach ${session_id}`);
    return EXIT.success;
  } finally {
    await engine.stop();
  }
}

async function runHere(board: Board, order: Order, { model, provider, yolo }: ChatOptions): Promise<number> {
  const host = makeHost('private');
  const signalled = nextEndingSignal();
  await (host.listening = listen(host));
  const session = await host.create(detailsFor(board));
  const attach = `hermes-tui attach ${session.id}`;
  session.model.applyFlags({ model, provider });
  if (yolo) session.permissions.ownBypass = 'flag';
  session.feed.isKept = true;
  session.feed.join({
    attends: false,
    drives: true,
    send({ type, payload }) {
      if (type === 'notice') print(payload.text);
      if (type === 'approval.request') print(`${oneLine(payload.asker)} waits for approval. To answer: ${attach}`);
      if (type === 'clarify.request') print(`${oneLine(payload.title)} To answer: ${attach}`);
    },
  });

  // Names the settings that do not hold.
  await session.refreshConfig();

  const before = new Map(board.read().map(({ id, runs }) => [id, runs.length]));
  const runner = { runInNewSession: runnerOf(host), isDraining: () => host.isDraining };
  print(await dispatchCards(dispatcherOf(session, runner), board, order));
  if (session.work.list('card').length > 0)
    print(`No gateway is running, so they run here. To answer their approvals: ${attach}`);
  // Whoever attached keeps their screen until they leave it.
  const deserted = async () => {
    while (host.connections > 0) await new Promise<void>((resolve) => host.once('change', resolve));
  };
  // They may dispatch further cards from there.
  const allEnded = async () => {
    for (let card; (card = session.work.list('card')[0]);) await card.ended;
  };
  const wasSignalled = await Promise.race([
    allEnded()
      .then(deserted)
      .then(() => false),
    signalled.then(() => true),
  ]);
  await host.closeAll();
  await endAllChildren();
  const ran = board.read().filter(({ id, runs }) => runs.length > (before.get(id) ?? 0));
  return wasSignalled ? EXIT.interrupted : ran.some(({ status }) => status === 'blocked') ? EXIT.failed : EXIT.success;
}
