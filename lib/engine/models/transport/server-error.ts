// Reads an error as any provider sends it, and tells what kind it is: by status and codes first, and by wording last.
import * as z from 'zod';
import { jsonIn } from '../../../base/json.js';

/** Past this, the user is better off with an error than with a turn that seems to hang. */
export const LONGEST_WAIT_MS = 60_000;

export interface ServerError {
  message: string;
  /** Its code, type and the like, in lower case. */
  codes: string[];
  /** The status that it names itself, as an error inside a stream may. */
  status?: number;
  param?: string;
  retryAfterMs?: number;
  isDailyQuota?: boolean;
  contextWindow?: number;
}

export type Cause =
  | 'key'
  | 'funds'
  | 'rate'
  | 'overload'
  | 'server'
  | 'length'
  | 'bad_call'
  | 'no_model'
  | 'no_api'
  | 'access'
  | 'request';

const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const Text = optional(z.string());
const Code = optional(z.union([z.string(), z.number().transform(String)]));
const Detail = z.object({
  error_code: Code,
  reason: Code,
  retryDelay: Text,
  violations: optional(z.array(z.object({ quotaId: Text }))),
});
const Fields = z.object({
  message: Text,
  Message: Text,
  msg: Text,
  status_msg: Text,
  code: Code,
  type: Code,
  status: Code,
  status_code: Code,
  param: Text,
  n_ctx: optional(z.number()),
  metadata: optional(z.object({ raw: z.unknown() })),
  details: optional(z.preprocess((value) => [value].flat(), z.array(Detail))),
});

/** `body` is the parsed body of a refusal, or of an error event. */
export function errorIn(body: unknown): ServerError {
  const error = unwrapped(body);
  const fields = Fields.safeParse(typeof error === 'string' ? { message: error } : error).data ?? {};
  const { code, type, status, status_code, details = [], metadata } = fields;
  // OpenRouter passes on what its own provider said.
  const raw = typeof metadata?.raw === 'string' ? (jsonIn(metadata.raw) ?? metadata.raw) : metadata?.raw;
  const inner = raw ? errorIn(raw) : undefined;
  const own = fields.message ?? fields.Message ?? fields.msg ?? fields.status_msg;
  const message = [own?.trim(), inner?.message].filter(Boolean).join(': ');
  const codes = [code, type, status, status_code, ...details.flatMap(({ error_code, reason }) => [error_code, reason])]
    .flatMap((word) => word?.toLowerCase() ?? [])
    .concat(inner?.codes ?? []);
  const delay = details.find(({ retryDelay }) => retryDelay)?.retryDelay;
  const quotas = details.flatMap(({ violations = [] }) => violations);
  return {
    message,
    codes,
    status: codes.map((word) => (/^[45]\d\d$/.test(word) ? Number(word) : STATUS_OF_CODE.get(word))).find(Boolean),
    param: fields.param,
    retryAfterMs: waitIn(delay ? `retry in ${delay}` : message) ?? inner?.retryAfterMs,
    isDailyQuota: quotas.some(({ quotaId }) => quotaId?.includes('PerDay')) || inner?.isDailyQuota,
    contextWindow: fields.n_ctx ?? (Number(/maximum context length is (\d{4,})/.exec(message)?.[1]) || undefined),
  };
}

/** Servers wrap an error in a list, or under one of these names. */
function unwrapped(body: unknown, depth = 0): unknown {
  if (!(body instanceof Object) || depth > 3) return body;
  if (Array.isArray(body)) return unwrapped(body[0], depth + 1);
  const { error, detail, base_resp, message } = body as Record<string, unknown>;
  // Beside a message, a word for `error` is only the status's name.
  if (typeof message === 'string' && !(error instanceof Object)) return body;
  const inner = error ?? detail ?? base_resp ?? message;
  return inner ? unwrapped(inner, depth + 1) : body;
}

const UNIT_MS: Record<string, number> = { ms: 1, mi: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** "Please retry in 1s", "try again in 2m59.5s", "retry after 20 seconds". */
function waitIn(message: string): number | undefined {
  const [, wait = ''] = /(?:retry|try again|wait)(?: in| after| for)? (\d[\w. ]{0,40})/i.exec(message) ?? [];
  const parts = wait.toLowerCase().matchAll(/([\d.]+) ?(ms|mi(?=lli)|s|m|h)[a-z]* ?/gy);
  return [...parts].reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0) || undefined;
}

const STATUS_OF_CODE = new Map([
  ['invalid_request_error', 400],
  ['invalid_prompt', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['rate_limit_exceeded', 429],
  ['timeout_error', 504],
  ['overloaded_error', 529],
]);

// The numbers are Z.ai's and MiniMax's.
const CAUSE_OF_CODE: [RegExp, Cause][] = [
  [/^(tool_use_failed|output_parse_failed)$/, 'bad_call'],
  [/^(context_length_exceeded|exceed_context_size_error|model_context_window_exceeded|1261)$/, 'length'],
  [/^(insufficient_(quota|balance|credits)|billing_.*|exceeded_current_quota_error|arrearage|1113|1008)$/, 'funds'],
  [/(spend|usage)_limit_reached$/, 'funds'],
  [/^(invalid_api_key|api_key_invalid)$/, 'key'],
  [/^(model_not_found|deploymentnotfound)$/, 'no_model'],
];

const BAD_KEY =
  /\b(invalid|revoked|expired|disabled|missing)\b.{0,20}\b(key|token)\b|\b(key|token)\b.{0,20}\b(invalid|revoked|expired|disabled)\b/i;
// Google and xAI answer so with 400.
const WRONG_KEY = /API key not valid|incorrect API key|pass a valid API key/i;
const NO_FUNDS = /credit balance|insufficient (balance|credit|funds)|billing|spend(ing)? limit|usage limits?\b/i;
const PASSING_LIMIT = /rate.limit|per[ -](second|minute)/i;
const UNREAD_CALL = /(pars(e|ing)|invalid) (the )?(tool|function).call/i;
const TOO_LONG = new RegExp(
  [
    '(prompt|input) (is )?too long',
    'context[ _](window|length|limit|size)',
    'maximum (model|prompt|allowed input) length',
    '(input|prompt) token count.*exceeds',
    'reduce the length of the messages',
    'exceeded model token limit',
    'range of input length',
    'token limit exceeded',
    'too many (input )?tokens',
  ].join('|'),
  'i',
);

export function causeOf(status: number, { message, codes, retryAfterMs, isDailyQuota }: ServerError): Cause {
  if (isDailyQuota || status === 402) return 'funds';
  if (status === 429 && retryAfterMs !== undefined && retryAfterMs <= LONGEST_WAIT_MS) return 'rate';
  const [, coded] = CAUSE_OF_CODE.find(([pattern]) => codes.some((code) => pattern.test(code))) ?? [];
  if (coded) return coded;
  if (status === 401 || (status === 403 && BAD_KEY.test(message)) || (status === 400 && WRONG_KEY.test(message)))
    return 'key';
  if (status === 413) return 'length';
  if (status === 529) return 'overload';
  if (status === 404 && /\bmodel\b/i.test(message)) return 'no_model';
  if (status === 404 || status === 405 || (status === 501 && !message)) return 'no_api';

  const isPassing = PASSING_LIMIT.test(message) || codes.includes('rate_limit_exceeded');
  if (status < 500 && NO_FUNDS.test(message) && !isPassing) return 'funds';
  if (status === 429) return 'rate';
  // Local servers report these two as failures of their own.
  if (TOO_LONG.test(message)) return 'length';
  if (status >= 500 && UNREAD_CALL.test(message)) return 'bad_call';
  if ((status >= 500 && status !== 501) || status === 408 || status === 409) return 'server';
  return status === 403 ? 'access' : 'request';
}
