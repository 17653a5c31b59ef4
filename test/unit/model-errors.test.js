import t from 'tap';
import { connect } from '../support/model-client.js';
import { fail } from '../support/model-server.js';

const WORDS = 'The words of the server';
const BILLING = `${WORDS}; see your plan and billing page`;
const quota = (quotaId) => [{ violations: [{ quotaId }] }, { retryDelay: '7.5s' }];

// Status, body, kind, details, Retry-After.
const CASES = [
  [429, [{ error: { message: BILLING, details: quota('RequestsPerMinute') } }], 'transient', { retryAfterMs: 7500 }],
  [429, { error: { message: WORDS, details: quota('RequestsPerDayPerProject') } }, 'no_funds'],
  [429, { error: { message: `${BILLING}. Please retry in 1s.` } }, 'transient', { retryAfterMs: 1000 }],
  [429, { error: { message: `${WORDS}. Try again in 2m3.5s.` } }, 'transient', { retryAfterMs: 123_500 }],
  [429, { error: { message: `${WORDS}. Try again in 250ms.` } }, 'transient', { retryAfterMs: 250 }],
  [429, { error: { message: BILLING } }, 'transient', { retryAfterMs: 2000 }, '2'],
  [429, { error: { message: WORDS, code: 'insufficient_quota' } }, 'no_funds'],
  [429, { error: { message: WORDS, code: '1113' } }, 'no_funds'],
  [429, { error: { message: 'Provider returned error', metadata: { raw: WORDS } } }, 'transient'],
  [429, { message: `${WORDS}: too many tokens, please wait` }, 'transient'],
  [400, { error: { message: WORDS, details: { error_code: 'enforced_spend_limit_reached' } } }, 'no_funds'],
  [400, { error: { message: `${WORDS}: reduce the length of the messages` } }, 'too_long'],
  [400, { error: { message: `${WORDS}: exceeded model token limit` } }, 'too_long'],
  [400, { error: { message: WORDS, code: 1261 } }, 'too_long'],
  [
    400,
    { error: { message: WORDS, type: 'exceed_context_size_error', n_ctx: 4096 } },
    'too_long',
    { contextWindow: 4096 },
  ],
  [
    400,
    { error: { metadata: { raw: JSON.stringify({ error: { message: WORDS, code: 'context_length_exceeded' } }) } } },
    'too_long',
  ],
  [400, { error: { message: `${WORDS} about billing and the context length`, code: 'tool_use_failed' } }, 'bad_call'],
  [500, { error: `${WORDS}: error parsing tool call` }, 'bad_call'],
  [400, { error: { message: WORDS, code: 'model_not_found' } }, 'rejected'],
  [422, { detail: [{ msg: WORDS }] }, 'rejected'],
  [400, { error: 'Bad Request', message: WORDS }, 'rejected'],
  [200, { base_resp: { status_code: 1008, status_msg: WORDS } }, 'no_funds'],
  [503, WORDS, 'transient'],
];

for (const api of ['anthropic_messages', 'chat_completions', 'codex_responses']) {
  t.test(`errors go by status and code, and keep the server's words: ${api}`, async (t) => {
    const { server, ask } = await connect(t, [], { api });
    for (const [status, body, kind, details = {}, wait = ''] of CASES) {
      const text = typeof body === 'string' ? body : JSON.stringify(body);
      server.add(fail(status, text, { 'content-type': 'application/json', 'retry-after': wait }));
      const error = await ask().catch((thrown) => thrown);
      t.match(
        { kind: error.kind, problem: error.problem, details: error.details },
        { kind, problem: WORDS, details },
        text,
      );
    }
  });
}
