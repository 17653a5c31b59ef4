// Measures that every program goes through. Each gives figures by name; TARGETS says what ours must reach.
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from './figures.js';
import { cpuMs, exactCpuMs, pssMiB } from './processes.js';
import { LAST_WORD, longReply, steadyReply } from './texts.js';

const SETTLE_MS = 1500;
// V8 collects its garbage a few times in the half minute after a burst of work.
const BEFORE_IDLE_MS = 30_000;
const IDLE_MS = 5000;
const KEYS = 200;

/** `ratio` is of the best peer's figure. */
export const TARGETS = {
  'Launch to echo, ms': { ratio: 0.8 },
  'Launch to first reply, ms': { ratio: 0.6 },
  'Key p99 while streaming, ms': { ratio: 0.3 },
  '200 KB reply: CPU, ms': { ratio: 0.7 },
  '200 KB reply: last word, ms': { ratio: 0.7 },
  'Idle PSS, MiB': { ratio: 0.85 },
  'Idle CPU in 5 s, ms': { most: 0 },
  'Prompt and tools, KB': { most: 10 },
};

async function firstTurn({ launch, model }, ...args) {
  const screen = launch(...args);
  const echoedAt = await screen.firstEcho();
  const replied = screen.shows('Greetings');
  await screen.send('say hello', model, () => ({ deltas: ['Greetings.\n'] }));
  return { screen, echoedAt, repliedAt: await replied };
}

export async function settled(stage, ...args) {
  const { screen } = await firstTurn(stage, ...args);
  await sleep(SETTLE_MS);
  return screen;
}

export async function costOfReply(stage, deltas) {
  const screen = await settled(stage);
  const before = cpuMs();
  const shown = screen.shows(LAST_WORD);
  const sentAt = await screen.send('write at length', stage.model, () => ({ deltas }));
  const ms = (await shown) - sentAt;
  await sleep(1000);
  return { ms, cpu: cpuMs() - before };
}

export const COMPARED = {
  async start(stage) {
    const { screen, echoedAt, repliedAt } = await firstTurn(stage);
    const { system, instructions, tools = [], input = [] } = stage.model.turn;
    // The model neither reads a deferred tool nor is paid for one.
    const shown = tools.filter((tool) => !tool.defer_loading);
    const preamble = [system ?? instructions, shown, input.filter(({ role }) => role === 'developer')];
    return {
      'Launch to echo, ms': echoedAt - screen.launchedAt,
      'Launch to first reply, ms': repliedAt - screen.launchedAt,
      'Prompt and tools, KB': Buffer.byteLength(JSON.stringify(preamble)) / 1000,
    };
  },

  async keys(stage) {
    const screen = await settled(stage);
    const typing = new AbortController();
    await screen.send('keep talking', stage.model, () => ({ deltas: steadyReply(typing.signal) }));
    await sleep(500);
    const delays = await screen.keyDelays((count) => count < KEYS).finally(() => typing.abort());
    return {
      'Key median while streaming, ms': percentile(delays, 0.5),
      'Key p99 while streaming, ms': percentile(delays, 0.99),
    };
  },

  async reply(stage) {
    const { ms, cpu } = await costOfReply(stage, longReply('markdown', 200_000));
    return { '200 KB reply: CPU, ms': cpu, '200 KB reply: last word, ms': ms };
  },

  async idle(stage) {
    const { screen } = await firstTurn(stage);
    await sleep(IDLE_MS);
    const memory = pssMiB();
    await sleep(BEFORE_IDLE_MS - IDLE_MS);
    const [cpu, bytes] = [exactCpuMs(), screen.bytes];
    await sleep(IDLE_MS);
    return {
      'Idle CPU in 5 s, ms': Math.max(0, exactCpuMs() - cpu),
      'Idle output, bytes': screen.bytes - bytes,
      'Idle PSS, MiB': memory,
      'Idle PSS after 35 s, MiB': pssMiB(),
    };
  },
};

export async function warmUp(stage) {
  await settled(stage);
  return {};
}
