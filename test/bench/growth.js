// Measures of hermes-tui against itself, as the work grows.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';
import { Connection } from '#lib/client/connection.js';
import { startPodman } from '../support/container.js';
import { writeFiles } from '../support/scratch.js';
import { startSshd } from '../support/sshd.js';
import { until } from '../support/wait.js';
import { costOfReply, settled } from './compared.js';
import { median, percentile } from './figures.js';
import { LONG_INPUT, LONG_INPUT_TARGETS } from './long-input.js';
import { descriptors, endLaunched, exactCpuMs, peakMiB, pssMiB } from './processes.js';
import { bounded } from './stage.js';
import { LAST_WORD, longReply, storedSession } from './texts.js';

export const GROWTH_TARGETS = {
  '10,000 messages: key delay, times empty': { most: 1.2 },
  '10,000 messages: CPU of a frame, times empty': { most: 1.2 },
  '10,000 messages: resume, times a fresh start': { most: 2 },
  'Ten times the markdown, times the CPU': { most: 12 },
  'Ten times the code, times the CPU': { most: 12 },
  'Ten times the paragraph, times the CPU': { most: 12 },
  '500 MB of output: added peak memory, MB': { most: 50 },
  '500 MB of output: key p99, ms': { most: 20 },
  ...LONG_INPUT_TARGETS,
  'Call to dialog, ms': { most: 30 },
  'Call to dialog, the first, ms': { most: 30 },
  'Added to a trivial command, ms': { most: 15 },
  'Over ssh: added to a trivial command, ms': { most: 50 },
  'Over ssh: added to one that may change files, ms': { most: 50 },
  'Over ssh: a file read, ms': { most: 50 },
  'In a container: added to a trivial command, ms': { most: 50 },
  'In a container: added to one that may change files, ms': { most: 50 },
  'In a container: a file read, ms': { most: 50 },
  'The sandbox adds to a trivial command, ms': { most: 30 },
  "An idle session's sandbox, MB": { most: 10 },
  '2,000 turns: added descriptors': { most: 0 },
  '2,000 turns: live heap, times that of a new engine that resumed them': { most: 1.1 },
  '50 sessions, 200 viewers: events lost': { most: 0 },
  '50 sessions streaming: key p99, ms': { most: 10 },
  '50 sessions streaming: call to its row, ms': { most: 100 },
  'An idle session: added memory, MB': { most: 2 },
  'Listing 5,000 sessions, ms': { most: 200 },
};

const SHRINK_PROBE = ['--require', fileURLToPath(new URL('shrink-probe.cjs', import.meta.url))];
const HEAP_PROBE = ['--expose-gc', '--require', fileURLToPath(new URL('heap-probe.cjs', import.meta.url))];

const sessionsOf = ({ home }) => join(home, '.hermes/tui/sessions');
const range = (length) => Array.from({ length }, (_, index) => index);

async function typingCost(stage, args, sign) {
  const screen = stage.launch(...args);
  // The status bar names the model once the session is open.
  const times = await Promise.all([sign ?? 'claude-', 'claude-'].map((words) => screen.shows(words)));
  const [start, open] = times.map((at) => at - screen.launchedAt);
  await sleep(1500);
  const before = exactCpuMs();
  const delays = await screen.keyDelays((count) => count < 100);
  const frame = (exactCpuMs() - before) / (2 * delays.length);
  await endLaunched();
  return { start, open, key: median(delays), frame };
}

class Link extends Connection {
  request(method, params) {
    return bounded(super.request(method, params), `an answer to ${method}`);
  }
}

async function startGateway({ command: [file, ...args], env, project }, nodeFlags = []) {
  const stdio = ['ignore', 'ignore', 'pipe'];
  const gateway = spawn(file, [...nodeFlags, ...args, 'gateway'], { env, cwd: project, stdio });
  const said = () => bounded(once(gateway.stderr, 'data'), 'a line from the gateway');
  const [, socket] = /listening on (.*)\n/.exec(await said());
  return {
    open: (onEvent = () => {}) => new Link(connect(socket), { onEvent, onClose() {} }),
    /** Needs one of the probes. */
    liveBytes: async () => gateway.kill('SIGUSR2') && Number(await said()),
  };
}

/** One session of a new gateway. `take` runs so many turns, every tenth with a command. */
async function conversation(stage, id) {
  const { open, liveBytes } = await startGateway(stage, HEAP_PROBE);
  let endTurn;
  const link = open(({ type }) => type === 'message.complete' && endTurn());
  await link.request('session.create', { cwd: stage.project, session_id: id });
  stage.model.replies.set('talk', () => ({ deltas: ['A short reply.'] })).set('run', () => ({ command: 'echo 0' }));
  return async function take(count) {
    const start = performance.now();
    for (const index of range(count)) {
      const ended = new Promise((resolve) => (endTurn = resolve));
      await Promise.all([submit(link, id, index % 10 ? 'talk' : 'run'), bounded(ended, 'the end of a turn')]);
    }
    const ms = (performance.now() - start) / count;
    await sleep(1000);
    return { ms, descriptors: descriptors(), memory: pssMiB(), live: (await liveBytes()) / 2 ** 20 };
  };
}

const submit = (link, session_id, text) => link.request('prompt.submit', { session_id, text, input_id: randomUUID() });

/** Runs thirty commands under a bypass, which also takes checkpoints, and then in the sandbox. `measure` follows each. */
async function outsideAndInside(stage, measure) {
  const { model } = stage;
  const config = join(stage.home, '.hermes/config.yaml');
  const settings = readFileSync(config, 'utf8');
  let endTurn;
  const openSession = async () => {
    const { open, liveBytes } = await startGateway(stage, SHRINK_PROBE);
    const link = open(({ type }) => type === 'message.complete' && endTurn());
    return { link, liveBytes, ...(await link.request('session.create', { cwd: stage.project })) };
  };
  const run = async (mode) => {
    // Another engine parses the changed settings, which takes more memory than the sandbox does.
    writeFileSync(config, settings.replace('mode: manual', `mode: ${mode}`));
    await openSession().finally(endLaunched);
    const { link, liveBytes, session_id } = await openSession();
    if (mode === 'manual') await link.request('slash.exec', { session_id, command: '/yolo' });
    const delays = [];
    const call = () => ({ command: `expr ${delays.length} + 1 >made` });
    model.replies.set('run some', call);
    model.afterTool = () => (delays.push(performance.now() - model.endedAt) < 30 ? call() : { deltas: [LAST_WORD] });
    const ended = new Promise((resolve) => (endTurn = resolve));
    await Promise.all([bounded(ended, 'the end of a turn'), submit(link, session_id, 'run some')]);
    return measure(delays, liveBytes);
  };
  try {
    return [await run('manual').finally(endLaunched), await run('smart')];
  } finally {
    writeFileSync(config, settings);
  }
}

async function memoryAtRest(_, liveBytes) {
  await sleep(1000);
  const before = pssMiB();
  await liveBytes();
  await sleep(1000);
  return { before, after: pssMiB() };
}

/** The times that a trivial command takes with nothing around it. */
function bareCommands(env) {
  return range(30).map(() => {
    const start = performance.now();
    execFileSync('bash', ['-c', 'echo 0'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
    return performance.now() - start;
  });
}

/** `terminal` takes the place of that section of the lived-in settings. */
async function workElsewhere(stage, place, terminal, variables) {
  const { model, env, project } = stage;
  const usual = { ...env };
  const settings = parse(readFileSync(join(stage.home, '.hermes/config.yaml'), 'utf8'));
  Object.assign(env, variables, { HERMES_HOME: mkdtempSync(join(env.TMPDIR, 'hermes-')), HERMES_YOLO_MODE: '1' });
  writeFiles(env.HERMES_HOME, { 'config.yaml': stringify({ ...settings, terminal }) });
  writeFiles(project, Object.fromEntries(range(20).map((index) => [`far-${index}.txt`, 'text\n'])));
  try {
    const screen = await settled(stage);
    const calls = [
      ...range(20).map((index) => ({ tool: 'terminal', input: { command: `echo ${index}` } })),
      ...range(20).map((index) => ({ tool: 'terminal', input: { command: `: >>far-${index}.txt` } })),
      ...range(20).map((index) => ({ tool: 'read_file', input: { path: `far-${index}.txt` } })),
    ];
    const delays = [];
    model.afterTool = () => calls[delays.push(performance.now() - model.endedAt)] ?? { deltas: [LAST_WORD] };
    await screen.send('work there', model, () => calls[0]);
    await screen.shows(LAST_WORD);
    if (!screen.text.includes('far-19.txt') || /failed|denied|checkpoint/.test(screen.text))
      throw new Error(screen.text);
    const bare = median(bareCommands(env));
    return {
      [`${place}: added to a trivial command, ms`]: median(delays.slice(0, 20)) - bare,
      [`${place}: added to one that may change files, ms`]: median(delays.slice(20, 40)) - bare,
      [`${place}: a file read, ms`]: median(delays.slice(40)),
    };
  } finally {
    for (const name of Object.keys(env)) delete env[name];
    Object.assign(env, usual);
  }
}

export const GROWTH = {
  async history(stage) {
    writeFiles(sessionsOf(stage), { 'long.jsonl': storedSession('long', stage.project, 10_000) });
    const empty = await typingCost(stage, []);
    const long = await typingCost(stage, ['-r', 'long'], LAST_WORD);
    return {
      'Fresh start to an open session, ms': empty.start,
      '10,000 messages: resume, times a fresh start': long.start / empty.start,
      '10,000 messages: wholly open, times a fresh start': long.open / empty.open,
      '10,000 messages: key delay, times empty': long.key / empty.key,
      '10,000 messages: CPU of a frame, times empty': long.frame / empty.frame,
    };
  },

  async length(stage) {
    const figures = {};
    for (const shape of ['markdown', 'code', 'paragraph']) {
      const short = await costOfReply(stage, longReply(shape, 100_000)).finally(endLaunched);
      const long = await costOfReply(stage, longReply(shape, 1_000_000)).finally(endLaunched);
      figures[`Ten times the ${shape}, times the CPU`] = long.cpu / short.cpu;
    }
    return figures;
  },

  async flood(stage) {
    const screen = await settled(stage, '--yolo');
    const before = peakMiB();
    let isOver = false;
    stage.model.afterTool = () => ((isOver = true), { deltas: [LAST_WORD] });
    const command = `yes ${'a line of output '.repeat(5)} | head -c 500000000`;
    const sentAt = await screen.send('make noise', stage.model, () => ({ command }));
    const delays = await screen.keyDelays(() => !isOver);
    return {
      '500 MB of output: time, s': (performance.now() - sentAt) / 1000,
      '500 MB of output: added peak memory, MB': (peakMiB() - before) * 1.048576,
      '500 MB of output: key p99, ms': percentile(delays, 0.99),
    };
  },

  ...LONG_INPUT,

  async dialog(stage) {
    const screen = await settled(stage);
    const delays = [];
    for (const index of range(7)) {
      const shown = screen.shows('approval pending');
      await screen.send(`make file ${index}`, stage.model, () => ({ command: `touch file${index}` }));
      delays.push((await shown) - stage.model.endedAt);
      screen.type('\x03');
      await screen.when((text) => !/approval pending|working/.test(text));
      await sleep(200);
    }
    return { 'Call to dialog, the first, ms': delays[0], 'Call to dialog, ms': median(delays) };
  },

  /** From the end of the call's stream to the next request, less the time of the same command in a bare shell. */
  async command(stage) {
    const { model, env } = stage;
    const screen = await settled(stage);
    const delays = [];
    // Readers in one folder share a terminal, so the last ten go to another each time.
    const workdir = () => (delays.length < 30 || delays.length % 2 ? undefined : 'other');
    const call = () => ({ tool: 'terminal', input: { command: `echo ${delays.length}`, workdir: workdir() } });
    mkdirSync(join(stage.project, 'other'), { recursive: true });
    model.afterTool = () => (delays.push(performance.now() - model.endedAt) < 40 ? call() : { deltas: [LAST_WORD] });
    await screen.send('run some', model, call);
    await screen.shows(LAST_WORD);
    const bare = bareCommands(env);
    return {
      'Added to a trivial command, ms': median(delays.slice(0, 30)) - median(bare),
      'Added to one that needs a new terminal, ms': median(delays.slice(30)) - median(bare),
    };
  },

  async remote(stage) {
    const { env, project } = stage;
    const endings = [];
    const t = { teardown: (end) => endings.push(end) };
    try {
      const ssh = await startSshd(t, mkdtempSync(join(env.TMPDIR, 'host-')));
      const onHost = { PATH: `${ssh}:${env.PATH}`, TERMINAL_SSH_HOST: 'far' };
      const figures = await workElsewhere(stage, 'Over ssh', { backend: 'ssh', cwd: project }, onHost);
      const pod = startPodman(t);
      const boxed = { backend: 'docker', docker_image: pod.image, docker_mount_cwd_to_workspace: true };
      return { ...figures, ...(await workElsewhere(stage, 'In a container', boxed, pod.env)) };
    } finally {
      for (const end of endings) await end();
    }
  },

  async sandbox(stage) {
    const [outside, inside] = await outsideAndInside(stage, (delays) => delays);
    return {
      'A trivial command in the sandbox, ms': median(inside),
      'The sandbox adds to the first command, ms': inside[0] - outside[0],
      'The sandbox adds to a trivial command, ms': median(inside) - median(outside),
    };
  },

  /** The home has more folders than the sandbox searches for other projects' credentials. */
  async sandboxMemory(stage) {
    const others = join(stage.home, 'projects');
    for (const index of range(30_000))
      mkdirSync(join(others, `project-${index % 50}/src/module-${index % 3000}/part-${index}`), { recursive: true });
    const [outside, inside] = await outsideAndInside(stage, memoryAtRest).finally(() =>
      rmSync(others, { recursive: true }),
    );
    return {
      "An idle session's sandbox, MB": (inside.after - outside.after) * 1.048576,
      'The same, until V8 collects garbage, MB': (inside.before - outside.before) * 1.048576,
    };
  },

  async turns(stage) {
    const id = randomUUID();
    const take = await conversation(stage, id);
    const [early, late] = [await take(200), await take(1800)];
    await endLaunched();
    // It has the same history and has run the same code, but cannot have leaked for 2,000 turns.
    const resumed = await (await conversation(stage, id))(200);
    return {
      '2,000 turns: added descriptors': late.descriptors - early.descriptors,
      '2,000 turns: PSS after 200, MiB': early.memory,
      '2,000 turns: PSS after all, MiB': late.memory,
      '2,000 turns: live heap after 200, MiB': early.live,
      '2,000 turns: live heap after all, MiB': late.live,
      '2,000 turns: live heap, times that of a new engine that resumed them': late.live / resumed.live,
      '2,000 turns: each of the first 200, ms': early.ms,
      '2,000 turns: each of the rest, ms': late.ms,
    };
  },

  async viewers(stage) {
    const { open } = await startGateway(stage);
    const deltas = longReply('markdown', 20_000);
    stage.model.replies.set('talk', () => ({ deltas }));
    const viewers = [];
    const watch = async (method, params) => {
      const events = [];
      const link = open((event) => events.push(event));
      viewers.push(events);
      return { link, ...(await link.request(method, params)) };
    };
    const owners = await Promise.all(range(50).map(() => watch('session.create', { cwd: stage.project })));
    await Promise.all(owners.flatMap(({ session_id }) => range(3).map(() => watch('session.resume', { session_id }))));
    const start = performance.now();
    await Promise.all(owners.map(({ link, session_id }) => submit(link, session_id, 'talk')));
    await until(() => viewers.every((events) => events.some(({ type }) => type === 'message.complete')));
    const gapsIn = (events) => events.at(-1).seq - events[0].seq + 1 - events.length;
    const textIn = (events) => events.map(({ type, payload }) => (type === 'message.delta' ? payload.text : ''));
    const lostBy = (events) => Math.max(gapsIn(events), Number(textIn(events).join('') !== deltas.join('')));
    return {
      '50 sessions, 200 viewers: time, ms': performance.now() - start,
      '50 sessions, 200 viewers: events lost': viewers.reduce((total, events) => total + lostBy(events), 0),
    };
  },

  async sessions(stage) {
    const { model, project: cwd } = stage;
    // Work that was killed in an earlier round needs the user, and would push the new requests out of view.
    const dropRows = () => rmSync(join(stage.home, '.hermes/tui/rows'), { recursive: true, force: true });
    dropRows();
    const { open, liveBytes } = await startGateway(stage, HEAP_PROBE);
    const link = open();
    const start = (text) => link.request('rows.start', { text, cwd, in_place: true });
    const rest = async () => {
      await until(async () => (await link.request('gateway.status', {})).work.length === 0);
      const live = await liveBytes();
      await sleep(1000);
      return { live: live / 1e6, memory: (pssMiB() * 2 ** 20) / 1e6 };
    };
    let isOver = true;
    async function* steadily() {
      for (yield 'Working. '; !isOver; await sleep(50)) yield 'Some more words. ';
    }
    model.replies.set('stream', () => ({ deltas: steadily() }));
    await start('stream');
    const one = await rest();
    for (const _ of range(50)) await start('stream');
    const many = await rest();

    isOver = false;
    for (const _ of range(50)) await start('stream');
    const screen = stage.launch('agents');
    await screen.shows('50 working');
    await sleep(1500);
    const keys = await screen.keyDelays((count) => count < 200);
    const requests = [];
    for (const index of range(9)) {
      // The others' replies are still open, so this is the one that ends.
      model.replies.set('ask', () => ({ command: `rm n${index}` }));
      const shown = screen.shows(`rm n${index}`);
      await start('ask');
      requests.push((await shown) - model.endedAt);
    }
    isOver = true;
    await endLaunched();
    dropRows();
    return {
      '50 sessions streaming: key p99, ms': percentile(keys, 0.99),
      '50 sessions streaming: call to its row, ms': median(requests),
      'An idle session: added memory, MB': (many.memory - one.memory) / 50,
      'An idle session: added live heap, MB': (many.live - one.live) / 50,
    };
  },

  async listing(stage) {
    rmSync(sessionsOf(stage), { recursive: true, force: true });
    const files = range(5000).map((index) => [`s${index}.jsonl`, storedSession(`s${index}`, stage.project, 4)]);
    writeFiles(sessionsOf(stage), Object.fromEntries(files));
    const link = (await startGateway(stage)).open();
    const start = performance.now();
    const { sessions } = await link.request('session.list', { limit: 5000 });
    if (sessions.length !== 5000) throw new Error(`Only ${sessions.length} sessions were listed`);
    return { 'Listing 5,000 sessions, ms': performance.now() - start };
  },
};
