// The words for what can go wrong with a request, whoever the provider. The server's own are always among them.
import { clipEnd } from '../../../base/clip.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { redact, REDACTED } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import { ProxyError } from '../../net/send.js';
import type { Connection } from './connection.js';
import { ModelError, type ModelErrorKind } from '../model.js';
import { type Cause, causeOf, type ServerError } from './server-error.js';

export interface Answer {
  status: number;
  headers: NodeJS.Dict<string | string[]>;
}

const TRY_AGAIN = 'Try again in a moment.';
const LONGEST_QUOTE = 600;
const UNREACHABLE: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ENOTFOUND: 'no such host',
  EAI_AGAIN: 'the name lookup failed',
  ENETUNREACH: 'no network',
  EHOSTUNREACH: 'no route to the host',
  ETIMEDOUT: 'timed out',
};

export function refusalError(connection: Connection, answer: Answer, error: ServerError): ModelError {
  const { address, apiKey, route } = connection;
  const checkAddress = `Check ${route.addressSetting}.`;
  if (answer.status >= 300 && answer.status < 400) {
    const target = quote(answer.headers.location?.toString().replace(/\?.*/, '') ?? 'another address');
    const problem = `${address} redirects to ${target}, and the key is not sent on.`;
    return new ModelError('rejected', problem, { advice: checkAddress, status: answer.status });
  }

  // An error inside a stream has no status of its own.
  const status = answer.status >= 400 ? answer.status : (error.status ?? 500);
  const retryAfterMs = waitIn(answer.headers) ?? error.retryAfterMs;
  const cause = causeOf(status, { ...error, retryAfterMs });
  if (!error.message && (cause === 'access' || cause === 'request')) return notAnApiError(connection, answer);

  const { model } = route;
  const words: Record<Cause, [ModelErrorKind, problem: string, advice?: string]> = {
    key: ['auth', `${address} refused the API key`],
    funds: ['no_funds', 'The account cannot pay for this request', 'Check its credit and spending limits.'],
    rate: ['transient', 'The rate limit is reached', TRY_AGAIN],
    overload: ['transient', 'The model is overloaded', TRY_AGAIN],
    server: ['transient', `The server at ${address} failed`, TRY_AGAIN],
    length: [
      'too_long',
      `The conversation is too long for ${model}`,
      'Send less, try /compress, or start afresh with /new.',
    ],
    bad_call: ['bad_call', 'The model made a call that the server could not take'],
    no_model: ['rejected', `${address} has no model "${model}"`, 'Name another with -m or in config.yaml.'],
    no_api: ['rejected', `There is no model API at ${address}`, checkAddress],
    access: ['rejected', 'Access was denied', `Check that the account may use ${model} from here.`],
    request: ['rejected', 'The request was refused', 'If it happens again, try /new or another model.'],
  };
  const [kind, problem, advice] = words[cause];
  const detail = apiKey ? error.message.replaceAll(apiKey, REDACTED) : error.message;
  const shownStatus = answer.status >= 400 || error.status ? ` (${status})` : '';
  const { param, contextWindow } = error;
  const details = { advice, status, detail, param, retryAfterMs, contextWindow, isOtherApi: cause === 'no_api' };
  return new ModelError(kind, `${problem}${shownStatus}${detail && `: ${quote(detail)}`}.`, details);
}

export function notAnApiError(connection: Connection, { status, headers }: Answer): ModelError {
  const answer = headers['content-type']?.includes('html') ? 'a web page' : 'something else';
  const problem = `${nameOf(connection)} answered with ${answer} (${status}), not with a model's reply.`;
  const advice = `Check ${connection.route.addressSetting}, and any proxy or sign-in page on the way.`;
  return new ModelError('rejected', problem, { advice, isOtherApi: true });
}

export function connectionError(connection: Connection, cause: unknown): ModelError {
  const { address, route } = connection;
  const { addressSetting } = route;
  if (cause instanceof ProxyError)
    return new ModelError(cause.isTransient ? 'transient' : 'rejected', cause.message, { cause });
  const code = codeOf(cause) ?? (/timed out/.test(messageOf(cause)) ? 'ETIMEDOUT' : '');
  const error = (kind: ModelErrorKind, problem: string, advice: string) =>
    new ModelError(kind, problem, { advice, cause });

  if (/CERT|SIGNATURE|ISSUER/.test(code)) {
    const advice = `Check ${addressSetting}, or name your own authority's certificate in NODE_EXTRA_CA_CERTS.`;
    return error('rejected', `The TLS certificate of ${address} is not trusted: ${quote(messageOf(cause))}.`, advice);
  }
  if (/^(EPROTO$|ERR_SSL_(WRONG_VERSION|PACKET_LENGTH)|HPE_INVALID_CONSTANT)/.test(code))
    return error('rejected', `${address} does not speak that protocol.`, `Check http or https in ${addressSetting}.`);
  if (code === 'ECONNRESET' || code === 'EPIPE') return brokenOffError(connection, cause);
  const why = UNREACHABLE[code] ?? quote(messageOf(cause));
  return error('transient', `Cannot reach ${address} (${why}).`, `Check your network and ${addressSetting}.`);
}

export function brokenOffError({ address }: Connection, cause?: unknown): ModelError {
  return new ModelError('transient', `The connection to ${address} was lost mid-reply.`, { advice: TRY_AGAIN, cause });
}

export function unreadableError(connection: Connection, cause: unknown): ModelError {
  const problem = `${nameOf(connection)} sent a reply that cannot be read.`;
  return new ModelError('transient', problem, { advice: TRY_AGAIN, cause });
}

export function stallError({ address, route }: Connection): ModelError {
  const advice = 'Try again, or raise agent.stall_timeout in config.yaml.';
  return new ModelError('transient', `${address} sent nothing for ${route.stallTimeoutMs / 1000} s.`, { advice });
}

export function oversizeError({ address }: Connection, megabytes: number): ModelError {
  const advice = 'Ask for less at a time.';
  return new ModelError('rejected', `The reply from ${address} passed ${megabytes} MB.`, { advice });
}

/** The server's words, made safe to show inside one of our sentences. */
export function quote(text: string): string {
  return clipEnd(oneLine(redact(text.slice(0, 4000))), LONGEST_QUOTE).replace(/\.$/, '');
}

const nameOf = ({ route, address }: Connection) => `The provider ${route.provider} at ${address}`;

function waitIn(headers: Answer['headers']): number | undefined {
  const value = headers['retry-after']?.toString() ?? '';
  const stated = Number(headers['retry-after-ms']) || Number(value) * 1000 || Date.parse(value) - Date.now();
  return Number.isFinite(stated) && stated > 0 ? stated : undefined;
}
