// The ports that a call asks to have opened through the sandbox's wall.
import type { RunControls } from '../../agent/toolbox/tool.js';
import type { Action } from '../../policy/action.js';
import { hostPortAction } from '../../workspace/sandbox/network/ports.js';
import type { Terminals } from '../../workspace/terminals.js';

/** One request offers a rule for each. */
const MOST_PORTS = 6;

export interface Ports {
  publish: number[];
  hostPorts: number[];
}

export function assertPorts({ publish, hostPorts }: Ports): void {
  const wrong = [...publish, ...hostPorts].find((port) => !Number.isInteger(port) || port < 1 || port > 65_535);
  if (wrong !== undefined) throw new Error(`Nothing ran: ${wrong} is not a port.`);
  if (Math.max(publish.length, hostPorts.length) > MOST_PORTS)
    throw new Error(`publish and host_ports take at most ${MOST_PORTS} ports each.`);
}

/** Resolves with notes for the model. Rejects unless all are granted. */
export async function openPorts(ports: Ports, { authorize }: RunControls, terminals: Terminals): Promise<string[]> {
  if (ports.publish.length + ports.hostPorts.length === 0 || !(await terminals.isSandboxing())) return [];
  const network = await terminals.openNetwork();
  const ask = async (wanted: number[], toAction: (ports: number[]) => Action, name: (port: number) => string) => {
    if (wanted.length === 0) return;
    await authorize(toAction(wanted)).catch((error: unknown) => {
      for (const port of wanted) network.note(name(port), false);
      throw error;
    });
  };
  const toReach = [...new Set(ports.hostPorts)].filter((port) => !network.reached.has(port));
  await ask(toReach, hostPortAction, (port) => `localhost:${port}`);
  for (const port of toReach) await network.reach(port);

  const toPublish = [...new Set(ports.publish)];
  await ask(
    toPublish.filter((port) => !network.published.has(port)),
    (fresh) => ({ kind: 'publish', ports: fresh }),
    (port) => `port ${port} inside`,
  );
  const notes: string[] = [];
  for (const port of toPublish) {
    const outside = await network.publish(port);
    const why = outside === port ? '' : `, since ${port} is taken on their machine`;
    notes.push(`The user reaches port ${port} at http://localhost:${outside}${why}`);
  }
  return notes;
}
