// The words for what can go wrong with a request, whoever the provider. The first sentence always names the cause.
import { clipEnd } from '../../text/clip.js';
import { codeOf, messageOf } from '../../text/errors.js';
import { redact } from '../../text/redact.js';
import { oneLine } from '../../text/sanitize.js';
import { ModelError, type ModelErrorKind } from './model.js';

export interface Endpoint {
  /** Fit to be shown: without user name, password or query. */
  address: string;
  modelId: string;
  /** Completes "Check …". */
  addressSetting: string;
}

export interface Refusal {
  status: number;
  /** The API's own explanation. Absent when the answer was not the API's, such as a proxy's page. */
  detail: string | undefined;
  headers: Pick<Headers, 'get'> | undefined;
  cause: unknown;
}

const TRY_AGAIN = 'Try again in a moment.';
const BAD_KEY =
  /\b(invalid|revoked|expired|disabled|missing)\b.{0,20}\b(key|token)\b|\b(key|token)\b.{0,20}\b(invalid|revoked|expired|disabled)\b/i;
// Google and xAI answer so with 400.
const WRONG_KEY = /API key not valid|incorrect API key|pass a valid API key/i;
const NO_FUNDS = /credit balance|billing|spend(ing)? limit|usage limits?\b/i;
const TOO_LONG =
  /(prompt|input) is too long|context[ _](window|length|limit|size)|maximum (model|prompt) length|input token count.*exceeds/i;
const UNREACHABLE: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ENOTFOUND: 'no such host',
  EAI_AGAIN: 'the name lookup failed',
  ENETUNREACH: 'no network',
  EHOSTUNREACH: 'no route to the host',
  ETIMEDOUT: 'timed out',
};

export function refusalError({ status, detail = '', headers, cause }: Refusal, endpoint: Endpoint): ModelError {
  const { address, modelId, addressSetting } = endpoint;
  const checkAddress = `Check ${addressSetting}.`;
  const why = detail ? `(${status}): ${quote(detail)}.` : `(${status}).`;
  const error = (kind: ModelErrorKind, message: string) =>
    new ModelError(kind, message, { cause, status, detail, retryAfterMs: retryAfterMs(headers) });

  if (status < 400) {
    const target = quote(headers?.get('location')?.replace(/\?.*/, '') ?? 'another address');
    return error('rejected', `${address} redirects to ${target}, and the key is not sent on. ${checkAddress}`);
  }
  if (status === 401 || (status === 403 && BAD_KEY.test(detail)) || (status === 400 && WRONG_KEY.test(detail))) {
    return error('auth', `${address} refused the API key ${why}`);
  }
  if (status === 402 || (status < 500 && NO_FUNDS.test(detail) && !/rate limit/i.test(detail))) {
    return error('rejected', `The account cannot pay for this request ${why} Check its credit and spending limits.`);
  }
  if (status === 429) return error('transient', `The rate limit is reached (429). ${TRY_AGAIN}`);
  if (status === 529) return error('transient', `The model is overloaded (529). ${TRY_AGAIN}`);
  // Local servers report a full context as a failure of their own.
  if ((status >= 500 && !TOO_LONG.test(detail)) || status === 408 || status === 409) {
    return error('transient', `The server at ${address} failed ${why} ${TRY_AGAIN}`);
  }
  if (status === 413 || TOO_LONG.test(detail)) {
    return error(
      'too_long',
      `The conversation is too long for ${modelId} ${why} Send less, try /compress, or start afresh with /new.`,
    );
  }
  if (status === 404 && /\bmodel\b/i.test(detail)) {
    return error('rejected', `${address} has no model "${modelId}" (404). Name another with -m or in config.yaml.`);
  }
  if (status === 404 || status === 405) {
    return error('rejected', `There is no model API at ${address} (${status}). ${checkAddress}`);
  }
  if (!detail) return error('rejected', notAnApiError(status, headers, endpoint).message);
  if (status === 403) {
    return error('rejected', `Access was denied ${why} Check that the account may use ${modelId} from here.`);
  }
  return error('rejected', `The request was refused ${why} If it happens again, try /new or another model.`);
}

export function notAnApiError(
  status: number,
  headers: Pick<Headers, 'get'> | undefined,
  endpoint: Endpoint,
  cause?: unknown,
) {
  const answer = headers?.get('content-type')?.includes('html') ? 'a web page' : 'something else';
  const message =
    `${endpoint.address} answered with ${answer} (${status}), not with a model's reply. ` +
    `Check ${endpoint.addressSetting}, and any proxy or sign-in page on the way.`;
  return new ModelError('rejected', message, { cause });
}

export function connectionError(cause: unknown, { address, addressSetting }: Endpoint): ModelError {
  let root = cause;
  while (!codeOf(root) && root instanceof Error && root.cause) root = root.cause;
  const code = codeOf(root) ?? (/timed out/.test(messageOf(root)) ? 'ETIMEDOUT' : '');
  const error = (kind: ModelErrorKind, message: string) => new ModelError(kind, message, { cause });

  if (/CERT|SIGNATURE|ISSUER/.test(code)) {
    const fix = `Check ${addressSetting}, or name your own authority's certificate in NODE_EXTRA_CA_CERTS.`;
    return error('rejected', `The TLS certificate of ${address} is not trusted: ${quote(messageOf(root))}. ${fix}`);
  }
  if (/^(EPROTO$|ERR_SSL_(WRONG_VERSION|PACKET_LENGTH)|HPE_INVALID_CONSTANT)/.test(code)) {
    return error('rejected', `${address} does not speak that protocol. Check http or https in ${addressSetting}.`);
  }
  if (code === 'ECONNRESET' || code === 'EPIPE') return brokenOffError({ address }, cause);
  const why = UNREACHABLE[code] ?? quote(messageOf(root));
  return error('transient', `Cannot reach ${address} (${why}). Check your network and ${addressSetting}.`);
}

export function brokenOffError({ address }: Pick<Endpoint, 'address'>, cause?: unknown): ModelError {
  return new ModelError('transient', `The connection to ${address} was lost mid-reply. ${TRY_AGAIN}`, { cause });
}

export function unreadableError({ address }: Endpoint, cause: unknown): ModelError {
  return new ModelError('transient', `${address} sent a reply that cannot be read. ${TRY_AGAIN}`, { cause });
}

export function stallError({ address }: Endpoint, ms: number): ModelError {
  const fix = 'Try again, or raise agent.stall_timeout in config.yaml.';
  return new ModelError('transient', `${address} sent nothing for ${ms / 1000} s. ${fix}`);
}

export function oversizeError({ address }: Endpoint, megabytes: number): ModelError {
  return new ModelError('rejected', `The reply from ${address} passed ${megabytes} MB. Ask for less at a time.`);
}

/** The server's words, made safe to show inside one of our sentences. */
function quote(text: string): string {
  return clipEnd(oneLine(redact(text.slice(0, 2000))), 240).replace(/\.$/, '');
}

function retryAfterMs(headers: Pick<Headers, 'get'> | undefined): number | undefined {
  const value = headers?.get('retry-after') ?? '';
  const stated = Number(headers?.get('retry-after-ms')) || Number(value) * 1000 || Date.parse(value) - Date.now();
  return Number.isFinite(stated) && stated > 0 ? stated : undefined;
}
