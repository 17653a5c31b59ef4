// Goals, loops and heartbeats. The rest of this folder is loaded only for a session that has used one.
import type { Session } from '../../agent/session/session.js';
import { lastEntry } from '../../agent/conversation.js';
import { lazyHandlers } from '../../commands/command.js';
import type { PlanFeature } from '../plan/index.js';
import type { Feature } from '../feature.js';
import type { Driver, Engine } from './driver.js';

export function goals(session: Session, { planMode }: PlanFeature, engine: Engine): Feature {
  let driver: Driver | undefined;
  let loading: Promise<Driver> | undefined;
  let wasUsed: boolean | undefined;
  let isClosed = false;

  async function start(): Promise<Driver> {
    const [{ Driver }, { Gates }, { Judge }] = await Promise.all([
      import('./driver.js'),
      import('./gates.js'),
      import('./judge.js'),
    ]);
    const {
      services: { config },
      log,
      feed,
      turns,
      activity,
      work,
      meter,
      permissions,
      terminals,
    } = session;
    const { notify, publishState, refreshConfig } = session;
    const { sideRequest, openGate } = session.agent;
    driver = new Driver({
      config,
      log,
      feed,
      turns,
      activity,
      meter,
      terminals,
      notify,
      publishState,
      refreshConfig,
      engine,
      running: work,
      gates: new Gates({
        workspace: session.workspace,
        config,
        permissions,
        terminals,
        openGate,
        secrets: session.secrets,
        refreshConfig,
      }),
      newJudge: () => new Judge(sideRequest, terminals, notify),
      isPlanning: () => planMode.current !== undefined,
    });
    if (isClosed) driver.close();
    else driver.recover();
    return driver;
  }

  const load = () => (loading ??= start());

  function loadIfUsed(): Promise<Driver> | undefined {
    wasUsed ??= lastEntry(session.log.entries, 'standing') !== undefined;
    return wasUsed ? load() : loading;
  }

  planMode.onSettled = () => driver?.wake();
  return {
    handlers: {
      ...lazyHandlers(() => import('./commands/goal.js'), ['goal', 'subgoal'], load),
      ...lazyHandlers(() => import('./commands/timers.js'), ['loop', 'heartbeat'], load),
    },
    wake: () => void loadIfUsed()?.then((loaded) => loaded.wake()),
    async beforeTurn() {
      await loadIfUsed();
    },
    afterTurn: (input, end) => driver?.afterTurn(input, end),
    onInput: () => driver?.giveWay(),
    onIdle: () => driver?.advance(),
    restate: () => driver?.restate() ?? [],
    info: () => (driver ? { standing: driver.cards } : {}),
    close() {
      isClosed = true;
      driver?.close();
    },
  };
}
