import { badArguments } from '../../../../protocol/errors.js';
import type { Directive } from '../../../../protocol/shapes.js';
import { helpFor } from '../../../../protocol/commands.js';
import { countOf } from '../../../../base/amounts.js';
import { clipEnd } from '../../../../base/clip.js';
import { isRunning } from '../../../../base/processes.js';
import type { Driver } from '../driver.js';
import { describeGoal } from '../goal.js';
import { askJudgeModel } from '../judge.js';
import type { CommandCall, CommandHandler } from '../../../commands/command.js';
import type { Session } from '../../../agent/session/session.js';
import { type LoadDriver, makeRoomFor, notDuringTurn, pause, statusOf } from './shared.js';

const MOST_ITEMS = 20;
const MAX_DRAFTED_LINE = 1000;
const NO_GOAL = 'There is no goal. Set one, as in: /goal make the tests pass';
const CONTRACT_LINE = /^\s*(outcome|verify|constraints|boundaries|stop when):\s*\S/i;
const DRAFT_SYSTEM = `Write the contract for a goal that an AI agent will work on. Answer with these five lines alone, and invent no facts:
outcome: what is true at the end
verify: how to prove it
constraints: what must not break
boundaries: what is in scope
stop when: when to stop and ask the user`;

export const goal: CommandHandler<'goal', LoadDriver> = async (call, load) => {
  const { session, args, arg } = call;
  const driver = await load();
  const ignored = 'ignored' in args ? `Ignored "${args.ignored}"; to set that as the goal, use /goal -- ${arg}` : '';
  switch (args.verb) {
    case '':
    case 'draft':
      return set(session, driver, arg, args.text, args.verb === 'draft');
    case 'status':
    case 'show':
      return describe(driver, args.verb === 'show');
    case 'help':
      return helpFor('goal');
    case 'clear':
      return clear(driver);
    case 'pause':
      return `${pause(driver, 'goal')}\n${ignored}`.trim();
    case 'resume':
      return resume(session, driver, ignored);
    case 'wait':
      return wait(driver, args.pid, args.reason);
    case 'unwait':
      if (!driver.work.goal || !driver.goal.isParked) return 'No goal is waiting.';
      driver.goal.goOn();
      driver.changed('goal');
      return 'The goal no longer waits.';
    case 'gate list':
      return listGates(driver);
    case 'gate add':
      return addGate(driver, args.command, call);
    case 'gate remove':
      return setGates(driver, without(driver.work.gates, args.position, '/goal gate'));
    case 'gate clear':
      return setGates(driver, []);
  }
};

export const subgoal: CommandHandler<'subgoal', LoadDriver> = async ({ session, args }, load) => {
  const driver = await load();
  const { goal: current } = driver.work;
  if (!current) return NO_GOAL;
  if (args.verb === 'clear') current.subgoals = [];
  else if (args.verb === 'remove') current.subgoals = without(current.subgoals, args.position, '/subgoal');
  else if (args.verb === '') {
    if (current.subgoals.length >= MOST_ITEMS) throw badArguments(full('criteria', '/subgoal'));
    makeRoomFor(args.text, session);
    current.subgoals.push(args.text);
  }
  if (args.verb !== 'list') driver.changed('goal');
  return numbered(current.subgoals) || 'The goal has no further criteria. Add one, as in: /subgoal the docs say so';
};

function clear(driver: Driver): string {
  if (!driver.work.goal) return NO_GOAL;
  driver.goal.clear();
  driver.changed('goal');
  return 'Goal cleared.';
}

function describe(driver: Driver, inFull: boolean): string {
  const { goal: current, gates } = driver.work;
  const status = statusOf(driver, 'goal') ?? NO_GOAL;
  if (!current || !inFull) return status;
  const terms = describeGoal(current).slice(`Goal: ${current.text}\n`.length);
  return [status, terms, gates.length > 0 && listGates(driver)].filter(Boolean).join('\n');
}

async function set(
  session: Session,
  driver: Driver,
  typed: string,
  given: string,
  isDrafted: boolean,
): Promise<string | Directive> {
  const { work } = driver;
  if (session.state.running) return notDuringTurn('goal');
  makeRoomFor(given, session);
  const lines = given.split('\n');
  const own = contractIn(given);
  const text =
    lines
      .filter((line) => !CONTRACT_LINE.test(line))
      .join('\n')
      .trim() || given;
  const drafted = isDrafted ? await driver.holding(() => draft(session, given)) : [];
  if (!drafted) return 'Interrupted. No goal was set.';
  const fieldOf = (line: string) => line.split(':')[0]?.toLowerCase();
  const contract = [...own, ...drafted.filter((line) => !own.some((other) => fieldOf(other) === fieldOf(line)))];

  if (work.goal) driver.goal.clear();
  const message = driver.goal.begin({ text, contract, subgoals: [], turns: 0 });
  driver.changed('goal');
  const plain = isDrafted && drafted.length === 0 ? ['No contract could be drafted, so the goal stays plain.'] : [];
  const notice = [
    `Goal set, with up to ${countOf(session.services.config.settings['goals.max_turns'], 'turn')}.`,
    ...plain,
    ...contract,
  ];
  return { type: 'send', message, display: `/goal ${typed}`, notice: notice.join('\n') };
}

/** Undefined if it was interrupted. */
function draft({ activity, agent }: Session, text: string): Promise<string[] | undefined> {
  return activity.occupy('/goal draft', (signal) =>
    askJudgeModel(agent.sideRequest, DRAFT_SYSTEM, text, signal).then(
      (answer) =>
        contractIn(answer)
          .slice(0, MOST_ITEMS)
          .map((line) => clipEnd(line, MAX_DRAFTED_LINE)),
      () => (signal.aborted ? undefined : []),
    ),
  );
}

function contractIn(text: string): string[] {
  return text.split('\n').flatMap((line) => (CONTRACT_LINE.test(line) ? [line.trim()] : []));
}

function resume(session: Session, driver: Driver, ignored: string): string | Directive {
  if (!driver.work.goal) return NO_GOAL;
  const message = driver.goal.begin(driver.work.goal);
  const { running } = session.state;
  if (running) driver.goal.goOn();
  driver.changed('goal');
  const notice = `Goal resumed.\n${ignored}`.trim();
  return running ? notice : { type: 'send', message, display: '/goal resume', notice };
}

function wait(driver: Driver, pid: number, reason = ''): string {
  if (!driver.work.goal) return NO_GOAL;
  if (driver.work.goal.paused) return 'The goal is paused; /goal resume first.';
  if (!isRunning(pid)) throw badArguments(`No process ${pid} is running. Give a live one, as in: /goal wait 4242`);
  driver.goal.waitFor(`process ${pid}${reason && ` (${clipEnd(reason, 200)})`}`, Infinity, () => !isRunning(pid));
  driver.changed('goal');
  return `The goal waits until process ${pid} ends; /goal unwait releases it.`;
}

function addGate(driver: Driver, command: string, { session, caller, signal }: CommandCall): Promise<string> {
  const { work } = driver;
  if (work.gates.length >= MOST_ITEMS) throw badArguments(full('gates', '/goal gate'));
  makeRoomFor(command, session);
  // Held, or the goal could be found met while its gate still waits for an answer.
  return driver.holding(async () => {
    driver.changed('goal');
    const allowed = await session.work.run({ kind: 'question', title: `Allow the gate ${command}?` }, (stopped) =>
      driver.gates.approve(command, { attends: caller.attends, signal: AbortSignal.any([signal, stopped]) }),
    );
    if ('refusal' in allowed) return `The gate was not added. ${allowed.refusal}`;
    return setGates(driver, [...work.gates.filter((gate) => gate.command !== allowed.command), allowed]);
  });
}

function setGates(driver: Driver, gates: Driver['work']['gates']): string {
  driver.work.gates = gates;
  driver.changed('goal');
  return listGates(driver);
}

function listGates({ work }: Driver): string {
  if (work.gates.length === 0) return 'There are no gates. Add one, as in: /goal gate add npm test';
  const lines = work.gates.map(({ command, sandboxed }) => (sandboxed ? `${command} (sandboxed)` : command));
  return `Gates of the ${work.goal ? 'goal' : 'next goal'}:\n${numbered(lines)}`;
}

const numbered = (lines: string[]) => lines.map((line, index) => `${index + 1}. ${line}`).join('\n');

const full = (what: string, command: string) =>
  `A goal takes at most ${MOST_ITEMS} ${what}. Drop one, as in: ${command} remove 1`;

function without<Item>(items: Item[], position: number, command: string): Item[] {
  if (position > items.length) throw badArguments(`Give a number that ${command} lists, as in: ${command} remove 1`);
  return items.toSpliced(position - 1, 1);
}
