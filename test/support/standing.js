// A real session in this process, with the loopback model and a clock that only the test moves.
import { Config } from '#lib/config/config.js';
import { findHome } from '#lib/config/home.js';
import { checkRules } from '#lib/engine/agent/approvals/gather-rules.js';
import { runCommand } from '#lib/engine/commands/dispatch.js';
import { Host } from '#lib/engine/gateway/host.js';
import { featuresOf } from '#lib/cli/wiring/features.js';
import { CAPABILITIES } from '#lib/protocol/capabilities.js';
import { EVENTS } from '#lib/protocol/events.js';
import { until } from './wait.js';
import { makeWorld } from './world.js';

export const verdict = (name, reason = '', more = {}) => JSON.stringify({ verdict: name, reason, ...more });

function makeClock() {
  let now = Date.UTC(2026, 0, 5, 12);
  const timers = new Set();
  return {
    timers,
    now: () => now,
    after(ms, task) {
      const timer = { at: now + ms, task };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    pass(seconds) {
      now += seconds * 1000;
      for (const timer of timers) if (timer.at <= now && timers.delete(timer)) void timer.task();
    },
  };
}

export async function standingWorld(t, replies = [], config = '') {
  const world = await makeWorld(t, { replies, home: { 'config.yaml': `checkpoints: { enabled: false }\n${config}` } });
  const env = { ...world.env, HERMES_HOME: world.hermesHome };
  const clock = makeClock();
  const services = { config: new Config(findHome(env), env, checkRules), debugLog() {} };
  const extend = (session) => featuresOf(session, host, { noticeViewers() {} }, clock);
  const host = new Host('private', services, extend, world.project);
  t.teardown(() => host.closeAll());
  let inputs = 0;

  const self = {
    ...world,
    host,
    clock,
    events: [],
    attach(session, attends = true) {
      const send = ({ type, payload }) => self.events.push({ type, payload: EVENTS[type].parse(payload) });
      self.session = session;
      self.viewer = { attends, drives: true, send };
      session.feed.join(self.viewer);
      session.wake();
    },
    async reopen(attends) {
      await host.keeper.leave(self.session, self.viewer);
      self.attach(await host.resume({ idOrTitle: self.session.id }), attends);
      await until(() => self.session.state.info.standing);
    },
    say: (text, display) => self.session.turns.submit(`user-${++inputs}`, text, { display }),
    /** Submits a `send` directive, as a client would. */
    async command(line, capabilities = CAPABILITIES) {
      const directive = await runCommand(line, host.originOf(self.session, new Set(capabilities), self.viewer.attends));
      if (directive.type === 'send') self.say(directive.message, directive.display);
      return directive.output ?? directive.notice;
    },
    async answer(answer) {
      const prompt = await until(() => self.session.prompts.open[0]);
      self.session.prompts.answer(prompt.prompt_id, answer);
      return prompt;
    },
    /** Resolves once the model has had that many requests, and the session is idle. */
    idleAfter: (count) =>
      until(
        () => world.model.requests.length === count && !self.session.state.running,
        () => `idleness after ${count} requests, not ${world.model.requests.length}: ${self.notices()}`,
      ),
    card: (kind) => self.session.state.info.standing?.find((card) => card.kind === kind),
    shown: (role) => self.session.feed.transcript.filter((item) => item.role === role).map(({ text }) => text),
    notices: () => self.shown('notice').join('\n'),
    /** The last message of the nth request. */
    asked: (n) => JSON.stringify(world.model.requests[n - 1].messages.at(-1)),
  };
  self.attach(await host.create({}));
  return self;
}
