// One round of chaos is a message, what the model makes of it, and something that befalls the program meanwhile.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { configure, mock } from './mcp.js';
import { call, cut, endEarly, fail, halfCall, hold, say, streamError, think } from './model-server.js';
import { sessionFiles, spoken } from './program.js';
import { DIALOG_HAS_FOCUS, launch } from './terminal.js';
import { isAlive, until } from './wait.js';
import { makeWorld } from './world.js';

const SOON = { 'retry-after-ms': '20', 'retry-after': '0' };
const SIZES = [
  [100, 30],
  [40, 10],
  [20, 5],
  [71, 24],
  [200, 60],
  [2, 2],
];
// None of these sends a message, answers a request, changes the mode or leaves the program. Among them Enter could run
// any command of the palette, and then nothing would be certain; so those keys have mishaps of their own.
const KEYS = `Up Down Left Right Home End PgUp PgDn Tab Backspace Space F1 Alt+Enter
  Ctrl+T Ctrl+S Ctrl+R Ctrl+P Ctrl+W Ctrl+L Ctrl+Home Ctrl+End / @ é 界 z`.split(/\s+/);
const BYTES = [
  '\x1b[<64;5;5M',
  '\x1b[O',
  '\x1b[I',
  '\x1b[999;999~',
  '\x1b[200~y\ry\x1b[201~',
  Buffer.from([0xff, 0xc3]),
];
// In a form that is a key wherever it stands. A carriage return with text behind it would be taken for a paste.
const ENTER = '\x1b[13u';
const BESIDE_ENTER = [ENTER, ENTER, '\x1b[C', '\x1b[D', '\x1b[5~', '\x1b[6~', '\x1b[H', '\x1b[F'];
const SHIFT_TAB = '\x1b[Z';
// The screen gives up on an engine that dies more often than this in half a minute.
const ENGINE_KILLS_PER_SCREEN = 3;

const command = (tag, rest = '') => call('terminal', { command: `echo once >> ran-${tag}${rest}` });

/** The model's first reply in a round. Every later one is plain text. */
const REPLIES = {
  text: () => [think('Hm.'), say(['Some ', '**words** ', '界\n\n- a\n- b'])],
  command: (tag) => command(tag),
  'endless command': (tag) => command(tag, '; tail -f "$PWD/endless"'),
  write: (tag) => call('write_file', { path: `../ran-${tag}`, content: 'once\n' }),
  'cut stream': () => [say('Half'), cut()],
  'cut call': (tag) => [halfCall('terminal', `{"command":"echo once >> ran-${tag}"`), endEarly()],
  'stalled stream': () => say(['Wait', hold()]),
  'error in the stream': () => [say('Half'), streamError()],
  429: () => fail(429, undefined, SOON),
  529: () => fail(529, undefined, SOON),
  'MCP crash': () => call('mcp__mock__crash'),
};
const NEVER_ENDING = new Set(['stalled stream', 'endless command']);

const MISHAPS = {
  nothing() {},
  keys({ app, random }) {
    random.some(25, () => (random.below(5) ? app.press(random.pick(KEYS)) : app.type(random.pick(BYTES))));
  },
  async resizes({ app, random }) {
    for (const size of [...random.some(4, () => random.pick(SIZES)), SIZES[0]]) {
      app.resize(...size);
      await sleep(random.below(30));
    }
  },
  interrupt: ({ app }) => app.press('Esc'),
  /** Alone it answers nothing, and it sends what was typed across a request. */
  async Enter(chaos, tag) {
    const { app, random } = chaos;
    for (let bursts = 3; bursts > 0; bursts--) {
      app.type(random.some(6, () => random.pick(BESIDE_ENTER)).join('') + ENTER);
      await sleep(random.below(250));
    }
    const text = `${tag}-meanwhile`;
    app.type(text + ENTER);
    await chaos.expectStored(text);
  },
  /** On the way to plan lies smart, which would let the command run. */
  async 'mode changes'({ app, random }) {
    app.type(SHIFT_TAB.repeat(2 + 3 * random.below(3)));
    await app.until(() => /\bplan\b/.test(app.statusBar), 'plan mode');
    await sleep(random.below(700));
    app.type(SHIFT_TAB);
    await app.until(() => /\bmanual\b/.test(app.statusBar), 'manual mode');
  },
  quit: (chaos) => chaos.quit().then(() => chaos.reopen()),
  async 'engine killed'(chaos) {
    const engine = chaos.app.enginePid;
    process.kill(engine, 'SIGKILL');
    chaos.engineKills++;
    await until(() => ![engine, undefined].includes(chaos.app.enginePid), 'a new engine');
  },
  async 'screen killed'(chaos) {
    process.kill(chaos.app.pid, 'SIGKILL');
    await chaos.reopen();
  },
};

/** Like cards from a shuffled pack, so that even a short run meets every one. */
function* dealt(names, random) {
  for (;;) for (const left = [...names]; left.length > 0;) yield left.splice(random.below(left.length), 1)[0];
}

export class Chaos {
  engineKills = 0;
  #sent = [];
  #granted = new Set();
  #engines = new Set();
  #probes = 0;
  #nextReply;

  static async start(t, random) {
    const world = await makeWorld(t, { files: { endless: '' } });
    const server = mock({ folder: world.root });
    configure(world, { mock: server });
    const chaos = new Chaos(t, world, random);
    chaos.app = await launch(t, world);
    return chaos;
  }

  constructor(t, world, random) {
    Object.assign(this, { t, world, random });
    this.replies = dealt(Object.keys(REPLIES), random);
    this.mishaps = dealt(Object.keys(MISHAPS), random);
    const reply = (request) => {
      world.model.add(reply);
      const planned = this.#nextReply;
      this.#nextReply = undefined;
      return (
        planned ??
        `Heard ${spoken(request)
          .join()
          .match(/round-\d+/g)
          .at(-1)}.`
      );
    };
    world.model.add(reply);
  }

  plan() {
    const { below } = this.random;
    const [reply, mishap] = [this.replies.next().value, this.mishaps.next().value];
    return {
      reply,
      mishap,
      allows: below(4) > 0,
      answersFirst: below(4) > 0,
      queues: below(4) === 0,
      delay: below(120),
    };
  }

  async play(tag, { reply, mishap, allows, answersFirst, queues, delay }) {
    if (this.engineKills === ENGINE_KILLS_PER_SCREEN) await this.quit().then(() => this.reopen());
    this.#nextReply = REPLIES[reply](tag);
    await this.#send(tag);
    if (queues && reply === 'stalled stream') await this.#send(`${tag}-queued`);
    const isAsked = () => /approval pending/.test(this.app.statusBar);
    if (answersFirst && /command|write|MCP/.test(reply)) {
      await this.app.until(() => isAsked() || this.#unsettled().length === 0, 'a request or the end of the turn');
      if (isAsked()) await this.#answer(tag, allows);
    }
    await sleep(delay);
    await MISHAPS[mishap](this, tag);
    if (mishap === 'keys') await this.#backToComposer();
    let lastEsc = 0;
    await until(
      async () => {
        if (this.#unsettled().length === 0) return true;
        if (isAsked() && lastEsc === 0 && ['nothing', 'resizes'].includes(mishap)) {
          await this.#answer(tag, allows);
        } else if ((NEVER_ENDING.has(reply) || isAsked()) && performance.now() - lastEsc > 700) {
          this.app.press(isAsked() ? 'Ctrl+C' : 'Esc');
          lastEsc = performance.now();
        }
      },
      () => `every input to settle. The screen:\n${this.app.text}`,
    );
    this.#nextReply = undefined;
    await this.app.idle();
  }

  async check(tag) {
    await this.#backToComposer();
    // The model's server refuses a request that the real one would, so this answer shows that the history is valid.
    await this.#send(`${tag}-check`);
    await until(
      () => this.#unsettled().length === 0,
      () => `the next turn to end. The screen:\n${this.app.text}`,
    );
    const entries = this.#entries();
    assert.equal(entries.findLast(({ type }) => type === 'turn_end').outcome, 'completed', this.app.text);
    this.app.press('Ctrl+End');
    await this.app.sees(`Heard ${tag}.`);
    await this.app.idle();

    const inputs = entries.filter(({ type }) => type === 'input');
    assert.deepEqual(
      inputs.map(({ text }) => text),
      this.#sent,
      'every acknowledged input is stored once',
    );
    const heard = spoken(this.world.model.requests.at(-1)).join('\n').split(/\s/);
    for (const { id, text } of inputs) {
      const ends = endsOf(entries, id);
      assert.equal(ends.length, 1, `${text} settled once, not by ${JSON.stringify(ends)}`);
      if (ends[0].type !== 'returned') assert.ok(heard.includes(text), `the model still gets ${text}`);
    }
    const calls = entries.flatMap(({ content = [] }) => content.filter(({ type }) => type === 'tool_call'));
    for (const { id } of calls)
      assert.equal(entries.filter(({ call_id }) => call_id === id).length, 1, 'one result a call');
    for (const folder of [this.world.project, this.world.root]) {
      for (const name of readdirSync(folder).filter((file) => file.startsWith('ran-'))) {
        assert.ok(this.#granted.has(name.slice(4)), `${name} had a grant`);
        assert.match(readFileSync(`${folder}/${name}`, 'utf8'), /^(once\n)?$/, `${name} ran at most once`);
      }
    }
    await this.#noProcess((line) => line.includes('/endless'));
    await until(
      () => this.#processes().filter((line) => !line.includes('/bin/sh')).length <= 1,
      () => `one MCP server at most:\n${this.#processes().join('\n')}`,
    );
  }

  /** After the screen has gone. */
  async reopen() {
    await this.#allGone();
    this.app = await launch(this.t, this.world, { args: ['-c'] });
    this.engineKills = 0;
  }

  async quit() {
    assert.equal(await this.app.quit(), 0);
    await this.#allGone();
  }

  async expectStored(text) {
    await until(
      () => this.#entries().some((entry) => entry.text === text),
      () => `${text} on disk:\n${this.app.text}`,
    );
    this.#sent.push(text);
  }

  async #allGone() {
    await this.#noProcess(() => true);
    await until(() => ![...this.#engines].some(isAlive), 'every engine to end');
    this.#engines.clear();
  }

  async #send(text) {
    this.#engines.add(this.app.enginePid);
    await this.app.ask(text);
    await this.expectStored(text);
  }

  async #answer(tag, allows) {
    await this.app.sees(DIALOG_HAS_FOCUS);
    if (allows) this.#granted.add(tag);
    await (allows ? this.app.approve() : this.app.deny());
    await this.app.until(() => !/approval pending/.test(this.app.statusBar), 'the request to close');
  }

  /** Closes whatever the keys opened, shows that keys echo, and empties the draft. */
  async #backToComposer() {
    const { app } = this;
    for (let tries = 0; ; tries++) {
      const probe = `#${++this.#probes}#`;
      app.paste(probe);
      for (let waited = 0; waited < 30 * (tries + 1) && !app.draft.includes(probe); waited++) await sleep(10);
      const isComposer = app.text.includes('╭─ Chat') && !app.lines.at(-3).startsWith('│ /');
      if (isComposer && app.draft.includes(probe) && !/Esc (close|back)/.test(app.text)) break;
      assert.ok(tries < 10, `Keys do not echo. The screen:\n${app.text}`);
      app.press('Esc');
      // The screen takes a quicker second Esc for the same gesture.
      await sleep(450);
    }
    app.type('\x0b\x1b[3~'.repeat(30) + '\x15\x7f'.repeat(30));
    await app.hasDraft('');
  }

  #entries() {
    if (!existsSync(`${this.world.hermesHome}/tui/sessions`)) return [];
    const lines = sessionFiles(this.world).flatMap((file) => readFileSync(file, 'utf8').split('\n').slice(0, -1));
    return lines.map((line) => JSON.parse(line));
  }

  #unsettled() {
    const entries = this.#entries();
    return entries.filter(({ type, id }) => type === 'input' && endsOf(entries, id).length === 0);
  }

  /** The endless command and the MCP server both have this world's folder among their arguments. */
  #processes() {
    const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
    return lines.filter((line) => line.includes(this.world.root) && /endless|mcp-server/.test(line));
  }

  #noProcess(matches) {
    return until(
      () => !this.#processes().some(matches),
      () => `these to end:\n${this.#processes().join('\n')}`,
    );
  }
}

/** The entries that settle an input. */
function endsOf(entries, id) {
  return entries.filter(
    ({ type, admission_id, admission_ids }) =>
      admission_ids?.includes(id) || (admission_id === id && (type === 'turn_end' || type === 'steer')),
  );
}
