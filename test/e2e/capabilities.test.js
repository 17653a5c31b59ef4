import t from 'tap';
import { startGateway } from '../support/gateway.js';
import { makeWorld } from '../support/world.js';

const DENIED = { reason: 'permission_denied' };
// The loopback model counts two tokens for a short reply, which so costs $1.
const CONFIG = `
model: mine
spending:
  cap_usd: 1
  prices: {mine: {input: 0, output: 500000, cache_read: 0, cache_write: 0}}
hooks:
  pre_llm_call: [{command: 'true'}]
`;

const world = await makeWorld(t, {
  home: { 'config.yaml': CONFIG },
  files: { '.hermes/skills/own/SKILL.md': '---\nname: own\ndescription: Its own\n---\nText\n' },
  replies: ['a'],
});
const gateway = await startGateway(t, world);
const owner = await gateway.open({ cwd: world.project });

const guest = (...capabilities) => gateway.join(owner, { capabilities });

t.test('a question that loosens policy takes the right to approve', async (t) => {
  const helper = await guest('read', 'respond', 'control');
  async function onlyOwnerAnswers(title) {
    const { prompt_id } = await owner.next('clarify.request', (question) => question.title.includes(title));
    await t.rejects(helper.request('clarify.respond', { prompt_id, answer: 'yes' }), DENIED, title);
    t.same(await owner.request('clarify.respond', { prompt_id, answer: 'no' }), { status: 'resolved' });
  }
  await onlyOwnerAnswers('Trust');
  await Promise.all([owner.turn('one'), onlyOwnerAnswers('hook')]);
  await Promise.all([owner.turn('two'), onlyOwnerAnswers('cap')]);
  await Promise.all([owner.command('/approvals off'), onlyOwnerAnswers('approvals off')]);
  await t.rejects(helper.command('/topup 5'), DENIED);
});

t.test('what only looks like a report changes nothing for a reader', async (t) => {
  const reader = await guest('read');
  t.equal(await reader.command('/queue list'), 'Nothing is queued.');
  await t.rejects(reader.command('/queue list the files'), DENIED);
  await t.rejects(reader.command('/model --global -- --refresh'), { reason: 'invalid_params' });
});
