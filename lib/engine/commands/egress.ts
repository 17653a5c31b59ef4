import { proxyFor } from '../../config/proxies.js';
import type { Route } from '../../config/providers/resolve-route.js';
import { columns } from '../../base/columns.js';
import type { Session } from '../agent/session/session.js';
import { sandboxProblem } from '../workspace/sandbox.js';
import type { CommandHandler } from './command.js';

const PROXY_VARIABLE = /^(https?|no)_proxy$/i;

export const egress: CommandHandler<'egress'> = async ({ session }) => {
  const { config, demoModel } = session.services;
  const { mode, bypass } = session.permissions;
  const routes = [session.model.route, ...session.model.fallbacksAfter(session.model.route)];
  const proxies = Object.entries(config.env)
    .filter(([name, value]) => value && PROXY_VARIABLE.test(name))
    .map(([name, value = '']) => `${name}=${withoutCredentials(value)}`);
  const table = columns([
    ['Mode', bypass ? `${mode}, bypassed by ${bypass}` : mode],
    ['Sandbox', await describeSandbox(session)],
    ['Model', demoModel ? 'the demo, which connects to nothing' : routes.map(describeRoute).join('; then ')],
    ['Proxy', proxies.length > 0 ? proxies.join(', ') : 'no variable is set'],
    ...describeCrossings(session),
  ]);
  return (
    `${table}\n\nNot filtered: a command outside the sandbox has your network and your credentials. ` +
    "Whatever a tool returns, from inside the sandbox too, is sent to the model's endpoint."
  );
};

function describeCrossings({ terminals: { network } }: Session): [string, string][] {
  if (!network) return [];
  const counted = (outcome: 'allowed' | 'refused') =>
    [...network.ledger].flatMap(([place, counts]) => (counts[outcome] > 0 ? `${place} (${counts[outcome]})` : []));
  const rows: [string, string[]][] = [
    ['Allowed', counted('allowed')],
    ['Refused', counted('refused')],
    ['Your ports', [...network.reached].map((port) => `${port}, open to the sandbox`)],
    ['Published', [...network.published].map(([port, outside]) => `${port}, at http://localhost:${outside}`)],
  ];
  return rows.flatMap(([title, items]) => items.map((item, index): [string, string] => [index > 0 ? '' : title, item]));
}

function describeRoute({ baseUrl, proxies }: Route): string {
  if (!URL.canParse(baseUrl)) return 'no address';
  return `${withoutCredentials(baseUrl)}, reached ${proxyFor(new URL(baseUrl), proxies) ? 'through the proxy' : 'directly'}`;
}

async function describeSandbox({ permissions }: Session): Promise<string> {
  const problem = await sandboxProblem();
  if (problem) return `none: ${problem}`;
  const name = process.platform === 'darwin' ? 'Seatbelt' : 'bubblewrap';
  if (permissions.bypass) return `${name}, not in use while asking is bypassed`;
  if (permissions.mode !== 'smart') return `${name}, not in use outside smart mode`;
  return `${name}, in force: only the hosts and ports that you allow; no host sockets or credentials; writes only to the workspace, /tmp and its own caches`;
}

function withoutCredentials(address: string): string {
  return address.replace(/^(\w+:\/\/)?.*@/s, '$1[redacted]@').replace(/\?.*/s, '');
}
