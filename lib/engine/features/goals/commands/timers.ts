import { setImmediate } from 'node:timers/promises';
import { DAY_MS, formatDuration } from '../../../../base/duration.js';
import { requireCapabilities } from '../../../../protocol/capabilities.js';
import { resolveCommand } from '../../../commands/dispatch.js';
import { helpFor, meaningOf, misuse, parseInvocation } from '../../../../protocol/commands.js';
import { badArguments } from '../../../../protocol/errors.js';
import { looksLikeCommand } from '../../../../protocol/conventions.js';
import type { Driver } from '../driver.js';
import { FIRST_BACK_OFF_MS } from '../loop.js';
import { NAMES } from '../worker.js';
import type { Loop } from '../../../store/sessions/standing.js';
import type { CommandHandler, SessionCommands } from '../../../commands/command.js';
import { type LoadDriver, makeRoomFor, notDuringTurn, pause, statusOf } from './shared.js';

const SHORTEST_LOOP_MS = 30_000;
const SHORTEST_HEARTBEAT_MS = 60_000;
const LONGEST_MS = 7 * DAY_MS;

export const loop: CommandHandler<'loop', LoadDriver> = async ({ session, commands, args, arg, caller }, load) => {
  const driver = await load();
  if (args.verb === 'help') return helpFor('loop');
  if (args.verb === 'status') return statusOf(driver, 'loop') ?? `There is no loop.\n${helpFor('loop')}`;
  if (args.verb === 'pause') return pause(driver, 'loop');
  if (args.verb === 'stop') return clear(driver, 'loop');
  if (args.verb === 'resume') {
    if (!driver.work.loop) return 'There is no loop.';
    if (!driver.work.loop.paused) return 'The loop is not paused.';
    driver.loop.begin(driver.work.loop);
    return started(driver, 'loop', 'Loop resumed.');
  }

  const { interval: asked, prompt, times, until } = args;
  if (asked && asked > LONGEST_MS) throw misuse('loop', '', `An interval is ${formatDuration(LONGEST_MS)} at most.`);
  const capabilities = [...caller.capabilities].filter((each) => each !== 'session:approve');
  await checkCommand(prompt, capabilities, commands);
  if (session.state.running) return notDuringTurn('loop');
  makeRoomFor(arg, session);
  const interval_ms = Math.max(SHORTEST_LOOP_MS, asked ?? FIRST_BACK_OFF_MS);
  driver.loop.begin({
    prompt,
    times,
    until,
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

export const heartbeat: CommandHandler<'heartbeat', LoadDriver> = async ({ session, args }, load) => {
  const driver = await load();
  if (args.verb === 'status') return statusOf(driver, 'heartbeat') ?? `There is no heartbeat.\n${helpFor('heartbeat')}`;
  if (args.verb === 'pause') return pause(driver, 'heartbeat');
  if (args.verb === 'clear') return clear(driver, 'heartbeat');
  if (args.verb === 'resume') {
    if (!driver.work.heartbeat) return 'There is no heartbeat.';
    driver.heartbeat.begin(driver.work.heartbeat);
    return started(driver, 'heartbeat', 'Heartbeat resumed.');
  }

  const { interval: interval_ms, prompt } = args;
  if (interval_ms < SHORTEST_HEARTBEAT_MS || interval_ms > LONGEST_MS)
    throw misuse(
      'heartbeat',
      '',
      `An interval is from ${formatDuration(SHORTEST_HEARTBEAT_MS)} to ${formatDuration(LONGEST_MS)}.`,
    );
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

/** Refuses now what would fail at the first run. Each run is checked again, as any command is. */
async function checkCommand(
  prompt: string,
  capabilities: Loop['capabilities'],
  commands: SessionCommands,
): Promise<void> {
  if (!looksLikeCommand(prompt)) return;
  const { name, arg, command, added } = await resolveCommand(parseInvocation(prompt), commands);
  const refusal = (why: string) => badArguments(`${why} A loop takes a prompt or a command, as in: /loop 5m /status`);
  if (added) return;
  if (!command) throw refusal(`There is no command /${name}.`);
  const { verdict, needs, mistake } = meaningOf(command, arg);
  if (verdict === 'read') return;
  if (verdict === 'refused' || command.setsStandingWork || needs.includes('session:approve'))
    throw refusal(`/${name} cannot run in a loop.`);
  if (mistake) throw refusal(mistake);
  requireCapabilities(new Set(capabilities), needs);
}
