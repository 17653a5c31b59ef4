import { readFileSync } from 'node:fs';
import t from 'tap';
import { COMMANDS, meaningOf } from '#lib/protocol/commands.js';
import { PAGES } from '../../scripts/manual.js';
import { openSession } from '../support/engine.js';
import { startGateway } from '../support/gateway.js';
import { hold } from '../support/model-server.js';
import { makeWorld } from '../support/world.js';

// Written out, so that a command cannot become readable by anyone, or start to need less, unnoticed.
const REPORTS_WHEN_BARE =
  `agents bundles codex-runtime commands config context cron diff help insights kanban mcp memory model
  platforms plugins profile queue rollback skills status suggestions tools toolsets topup trust usage version whoami`.split(
    /\s+/,
  );
const NEED_APPROVE = ['add-dir', 'approvals', 'approve', 'deny', 'memory', 'skills', 'topup', 'trust', 'yolo'];

const ROWS = COMMANDS.map((command) => ({ ...command, verdict: meaningOf(command, '').verdict }));

const outcomeOf = (session, line) =>
  session.request('slash.exec', { command: line }).then(
    ({ output = '' }) => output,
    ({ reason, message }) => ({ reason, message }),
  );

t.test('every row has its verdict, its mid-turn rule and its manual entry', async (t) => {
  const world = await makeWorld(t, { replies: [hold()] });
  const gateway = await startGateway(t, world);
  const busy = await gateway.open();
  await busy.submit('a turn that goes on');
  await world.model.request(1);
  const reader = await gateway.join(busy, { capabilities: ['read'] });
  const manual = readFileSync(PAGES[0], 'utf8').replaceAll('\\-', '-');

  const names = COMMANDS.flatMap(({ name, aliases }) => [name, ...aliases]);
  t.equal(new Set(names).size, names.length, 'no name is taken twice');
  t.same(
    names.filter((name) => !manual.includes(`\\fB/${name}\\fR`)),
    [],
  );
  const having = (trait) =>
    ROWS.filter(trait)
      .map(({ name }) => name)
      .sort((a, b) => a.localeCompare(b));
  t.same(
    having(({ verdict }) => verdict === 'read'),
    REPORTS_WHEN_BARE,
  );
  t.same(
    having(({ needs }) => needs?.includes('session:approve')),
    NEED_APPROVE,
  );

  for (const { name, verdict, midTurn } of ROWS) {
    const seen = await outcomeOf(reader, name);
    if (verdict === 'read') {
      t.match(seen, /^(?!.*cannot run during a turn)./, `/${name} reports, to anyone and mid-turn`);
      continue;
    }
    t.match(seen, { reason: 'permission_denied' }, `/${name} is not for a reader`);
    if (verdict === 'refused')
      t.match(await outcomeOf(busy, name), { reason: 'unsupported_command', message: /./ }, name);
    else if (!midTurn) t.match(await outcomeOf(busy, name), 'cannot run during a turn', name);
  }

  for (const line of ['cron add', 'kanban create', 'blueprint add', 'diff']) {
    const idle = await openSession(t, world);
    await t.rejects(idle.command(`/${line} "unclosed`), { reason: 'invalid_params', field: 'arg' }, line);
  }
  // Last, since they change things: /yolo, /verbose and the like.
  for (const { name } of ROWS.filter(
    ({ verdict, midTurn, name }) => verdict === 'control' && midTurn && name !== 'login',
  )) {
    t.match(await outcomeOf(busy, name), /^(?!.*cannot run during a turn)./, `/${name} works mid-turn`);
  }
});
