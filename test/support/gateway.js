import { connect } from 'node:net';
import { openSession } from './engine.js';
import { start } from './program.js';
import { until } from './wait.js';

/** The built gateway. `.open(params)` is `openSession` over a new connection to its socket. */
export async function startGateway(t, world, args = []) {
  const gateway = start(world, ['gateway', ...args]);
  t.teardown(() => gateway.kill('SIGKILL'));
  const [, socket] = await until(
    () => /listening on (.*)\n/.exec(gateway.output.stderr),
    () => gateway.output.stderr,
  );
  const open = (params) => openSession(t, world, { ...params, engine: { stream: connect(socket) } });
  const join = ({ snapshot }, params) => open({ resume: { session_id: snapshot.session_id }, ...params });
  return Object.assign(gateway, { socket, open, join });
}
