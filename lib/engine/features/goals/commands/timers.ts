import { setImmediate } from 'node:timers/promises';
import { DAY_MS, formatDuration, leadingDuration } from '../../../../base/duration.js';
import { requireCapabilities } from '../../../../protocol/capabilities.js';
import { looksLikeCommand, parseInvocation } from '../../../../protocol/commands.js';
import { badArguments } from '../../../../protocol/errors.js';
import type { Driver } from '../driver.js';
import { FIRST_BACK_OFF_MS } from '../loop.js';
import { NAMES } from '../worker.js';
import type { Loop } from '../../../store/sessions/standing.js';
import type { CommandHandler, SessionCommands } from '../../../commands/command.js';
import { ENDINGS, type LoadDriver, makeRoomFor, notDuringTurn, pause, statusOf } from './shared.js';

const SHORTEST_LOOP_MS = 30_000;
const SHORTEST_HEARTBEAT_MS = 60_000;
const LONGEST_MS = 7 * DAY_MS;
const REPORTS = ['', 'status', 'show', 'list'];
const NOT_LOOPED = ['goal', 'loop', 'heartbeat', 'plan'];

const LOOP_EXAMPLE = '/loop 5m check the build --times 10 --until it is green';
const LOOP_USAGE = `Usage: /loop [every] [interval] PROMPT [--times N] [--until CONDITION], as in: ${LOOP_EXAMPLE}
Without an interval it slows down while nothing changes. Also /loop pause, resume and stop.`;
const HEARTBEAT_EXAMPLE = '/heartbeat 10m anything new in the logs?';

export const loop: CommandHandler<LoadDriver> = async ({ session, commands, arg, caller }, load) => {
  const driver = await load();
  const verb = arg.toLowerCase();
  if (verb === 'help') return LOOP_USAGE;
  if (REPORTS.includes(verb)) return statusOf(driver, 'loop') ?? `There is no loop.\n${LOOP_USAGE}`;
  if (verb === 'pause') return pause(driver, 'loop');
  if (ENDINGS.includes(verb)) return clear(driver, 'loop');
  if (verb === 'resume') {
    if (!driver.work.loop) return 'There is no loop.';
    if (!driver.work.loop.paused) return 'The loop is not paused.';
    driver.loop.begin(driver.work.loop);
    return started(driver, 'loop', 'Loop resumed.');
  }

  const { asked, ...terms } = parseLoop(arg);
  const capabilities = [...caller.capabilities].filter((each) => each !== 'session:approve');
  await checkCommand(terms.prompt, capabilities, commands);
  if (session.state.running) return notDuringTurn('loop');
  makeRoomFor(arg, session);
  const interval_ms = Math.max(SHORTEST_LOOP_MS, asked ?? FIRST_BACK_OFF_MS);
  driver.loop.begin({
    ...terms,
    interval_ms,
    backs_off: asked === undefined,
    runs: 0,
    resumed_at_run: 0,
    capabilities,
  });
  const remark =
    asked === undefined ? ', and more slowly while nothing changes' : asked < interval_ms ? ', the least there is' : '';
  return started(driver, 'loop', `Loop set: every ${formatDuration(interval_ms)}${remark}. /loop stop ends it.`);
};

export const heartbeat: CommandHandler<LoadDriver> = async ({ session, arg }, load) => {
  const driver = await load();
  const verb = arg.toLowerCase();
  if (REPORTS.includes(verb))
    return statusOf(driver, 'heartbeat') ?? `There is no heartbeat. Set one, as in: ${HEARTBEAT_EXAMPLE}`;
  if (verb === 'pause') return pause(driver, 'heartbeat');
  if (ENDINGS.includes(verb)) return clear(driver, 'heartbeat');
  if (verb === 'resume') {
    if (!driver.work.heartbeat) return 'There is no heartbeat.';
    driver.heartbeat.begin(driver.work.heartbeat);
    return started(driver, 'heartbeat', 'Heartbeat resumed.');
  }

  const [interval_ms, prompt] = takeInterval(arg, HEARTBEAT_EXAMPLE);
  if (interval_ms === undefined || interval_ms < SHORTEST_HEARTBEAT_MS || !prompt)
    throw badArguments(`Give an interval of 60s or more, and a prompt, as in: ${HEARTBEAT_EXAMPLE}`);
  if (looksLikeCommand(prompt))
    throw badArguments('A heartbeat sends a prompt. To repeat a command, use a loop, as in: /loop 10m /status');
  makeRoomFor(prompt, session);
  driver.heartbeat.begin({ prompt, interval_ms });
  return started(driver, 'heartbeat', `Heartbeat set: every ${formatDuration(interval_ms)}. /heartbeat clear ends it.`);
};

function started(driver: Driver, kind: 'loop' | 'heartbeat', report: string): string {
  // So that this answer is shown before a loop's first run.
  if (kind === 'loop') void driver.holding(() => setImmediate());
  driver.changed(kind);
  return driver.mayRun ? report : `${report} It runs only while the session is open on a screen or in the gateway.`;
}

function clear(driver: Driver, kind: 'loop' | 'heartbeat'): string {
  if (!driver.work[kind]) return `There is no ${kind}.`;
  driver.work[kind] = undefined;
  driver.changed(kind);
  return `${NAMES[kind]} ended.`;
}

function takeInterval(arg: string, example: string): [ms: number | undefined, rest: string] {
  const [ms, rest] = leadingDuration(arg) ?? [undefined, arg];
  if (ms !== undefined && ms > LONGEST_MS) throw badArguments(`An interval is 7d at most, as in: ${example}`);
  return [ms, rest];
}

function parseLoop(arg: string): Pick<Loop, 'prompt' | 'times' | 'until'> & { asked: number | undefined } {
  const fault = (problem: string) => badArguments(`${problem}, as in: ${LOOP_EXAMPLE}`);
  const [asked, rest] = takeInterval(arg, LOOP_EXAMPLE);
  const count = /(?:^|\s)--times(?:[=\s]\s*(\S*)|$)/.exec(rest);
  if (count && !/^[1-9]\d{0,8}$/.test(count[1] ?? '')) throw fault('--times takes a number above 0');
  const [prompt, ...conditions] = (count ? rest.replace(count[0], '') : rest).split(/(?:^|\s)--until(?:[=\s]|$)/);
  const until = conditions[0]?.trim().replace(/^(["'])([^]*)\1$/, '$2');
  if (until === '' || conditions.length > 1) throw fault('--until takes one condition');
  if (!prompt?.trim()) throw fault('Say what to repeat');
  return { asked, prompt: prompt.trim(), times: count ? Number(count[1]) : undefined, until };
}

/** Refuses now what would fail at the first run. Each run is checked again, as any command is. */
async function checkCommand(
  prompt: string,
  capabilities: Loop['capabilities'],
  commands: SessionCommands,
): Promise<void> {
  if (!looksLikeCommand(prompt)) return;
  const { name, arg, command } = commands.followAliases(parseInvocation(prompt));
  const refusal = (why: string) => badArguments(`${why} A loop takes a prompt or a command, as in: /loop 5m /status`);
  if (!command) {
    const names = (await commands.loadAdded()).map((added) => added.name);
    if (names.includes(name) || names.includes(name.replaceAll('_', '-'))) return;
    throw refusal(`There is no command /${name}.`);
  }
  const verdict = command.verdict(arg);
  if (verdict === 'read') return;
  if (verdict === 'refused' || NOT_LOOPED.includes(command.name) || command.needs.includes('session:approve'))
    throw refusal(`/${name} cannot run in a loop.`);
  requireCapabilities(new Set(capabilities), command.needs);
}
