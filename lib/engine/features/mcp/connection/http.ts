import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import * as z from 'zod';
import { mayBeFromProxy } from '../../../../config/proxies.js';
import { jsonIn } from '../../../../base/json.js';
import { withLogin } from '../login/bearer.js';
import type { Wire } from './client.js';
import { HttpError, TOO_LARGE } from '../failures.js';
import type { ServerContext } from '../entry.js';
import { tidy } from '../results.js';
import { fetchFor } from './fetch.js';

const NOT_ALLOWED = 405;

const Complaint = z.object({
  error: z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]),
});

/** Logins and error statuses are dealt with here, below either SDK, so that they work alike for every transport. */
export function openRemote(context: ServerContext, lifetime: AbortSignal, onLost: (reason: string) => void): Wire {
  const url = new URL(context.entry.url ?? '');
  const authorized = withLogin(
    context,
    fetchFor(context, lifetime, () => onLost(TOO_LARGE)),
  );
  const fetch: FetchLike = async (address, init) => {
    const response = await authorized(address, init);
    const { status } = response;
    // A server need not have a stream of its own, nor let us end a session.
    const isOptional = init?.method !== 'POST' && context.entry.transport !== 'sse';
    if (status < 400 || (status === NOT_ALLOWED && isOptional)) return response;
    const body = jsonIn(await response.text());
    const said = tidy(Complaint.safeParse(body).data?.error, 300);
    const [who, suspects] =
      !said && mayBeFromProxy(url, context.config.proxies)
        ? [`${url.host} or the proxy`, ', and NO_PROXY']
        : [url.host, ''];
    const advice = `check url and transport in config.yaml${suspects}`;
    throw new HttpError(status, body, `${who} answered HTTP ${status}${said && ` (${said})`}; ${advice}.`);
  };
  return { url, fetch };
}
