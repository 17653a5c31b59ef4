import t from 'tap';
import { formsOf } from '#lib/base/grammar/grammar.js';
import { splitLikeShell } from '#lib/base/shell-words.js';
import { shellQuote } from '#lib/base/escape.js';
import { COMMANDS, meaningOf, offersAfter, parseInvocation } from '#lib/protocol/commands.js';

function read(line) {
  const { command, arg } = parseInvocation(line);
  return meaningOf(command, arg);
}

t.test('words split as in a shell', async (t) => {
  const words = ['add', 'every 2h', 'a "b"', 'c d', '', '--name=x "y"'];
  t.same(splitLikeShell(`add "every 2h" 'a "b"' c\\ d "" --name="x \\"y\\""`), words);
  t.same(splitLikeShell([...words, "it's"].map(shellQuote).join(' ')), [...words, "it's"]);
  t.throws(() => splitLikeShell('add "open'), /A " is never closed/);
});

t.test('a line gives typed values, and free text stays as typed', async (t) => {
  for (const [line, expected] of Object.entries({
    '/diff a\\ b.txt "c d"': { paths: ['a b.txt', 'c d'] },
    '/diff --stat STAGED a all': { stat: true, scope: 'staged', paths: ['a', 'all'] },
    '/diff -- staged --stat': { paths: ['staged', '--stat'] },
    '/rollback -y 2 a\\ b --all': { checkpoint: 2, paths: ['a b'], all: true, yes: true },
    "/cron add 1.5h what's  Bob's plan? --name=It\\'s": {
      verb: 'add',
      schedule: '1.5h',
      prompt: "what's  Bob's plan?",
      name: "It's",
    },
    '/cron create "in 2h" "say --name x" --skill a --skill b': {
      verb: 'add',
      schedule: 'in 2h',
      prompt: 'say --name x',
      skill: ['a', 'b'],
    },
    '/cron add --schedule 30m look around': { verb: 'add', schedule: '30m', prompt: 'look around' },
    '/cron edit a --model ""': { verb: 'edit', job: 'a', model: '' },
    '/cron rm Morning brief': { verb: 'remove', job: 'Morning brief' },
    "/kanban --board x comment t1 it's -v again": { verb: 'comment', board: 'x', id: 't1', text: "it's -v again" },
    '/kanban create Fix --priority -1 the test': { verb: 'create', title: 'Fix the test', priority: -1 },
    '/kanban boards': { verb: 'boards list' },
    "/loop every 1 week run npm test -- --watch --until it's green --times 3": {
      interval: 604_800_000,
      prompt: 'run npm test -- --watch',
      until: "it's green",
      times: 3,
    },
    '/loop 5 modules to check': { prompt: '5 modules to check' },
    '/loop stop the server': { prompt: 'stop the server' },
    '/heartbeat 1w "news"?': { interval: 604_800_000, prompt: '"news"?' },
    '/goal -- pause it': { text: 'pause it' },
    '/goal clear the cache\nverify: ls': { text: 'clear the cache\nverify: ls' },
    '/goal gate add grep "a b" -- --x': { verb: 'gate add', command: 'grep "a b" -- --x' },
    '/queue edit the file': { text: 'edit the file' },
    "/queue edit 2 don't": { verb: 'edit', position: 2, text: "don't" },
    '/plan --dry-run for "x': { task: '--dry-run for "x' },
    '/deny all not today': { all: 'all', reason: 'not today' },
    '/approve always all': { all: 'all', scope: 'always' },
    '/save md redact': { format: 'md', redact: 'redact' },
    '/copy code 2': { code: 'code', block: 2 },
    '/image shot\\ \\(1\\).png': { path: 'shot (1).png' },
    "/image Bob's and Ann's.png": { path: "Bob's and Ann's.png" },
    '/new now Second go -y': { now: 'now', title: 'Second go', yes: true },
    '/insights 2 weeks --source cli': { days: 14 * 86_400_000, source: 'cli' },
    '/curator prune --days=3': { verb: 'prune', days: 3 * 86_400_000 },
  }))
    t.strictSame(read(line).args, { verb: '', ...expected }, line);
});

t.test('a mistake names its cause, and shows the right form', async (t) => {
  for (const [line, expected] of Object.entries({
    '/undo two': '"two" is not a whole number from 1 up. Use /undo [N] [--all] [--yes] | list, as in: /undo 2',
    '/undo 1 --yes=no': '--yes takes no value.',
    '/usage today': '"today" is a word too many. Use /usage.',
    '/mcp restart x': 'There is no verb "restart". Use /mcp list | tools SERVER | log SERVER | reconnect SERVER.',
    '/goal gate remvoe 1': 'Use /goal gate list | gate add COMMAND',
    '/kanban create x --bodyy y': 'There is no option --bodyy.',
    '/loop --time 3 look': 'There is no option --time.',
    '/loop look --until a --until b': '--until is given twice.',
    '/cron add 30m look --schedule 1h': '--schedule is given twice.',
    '/queue move 1': 'B is missing.',
  }))
    t.match(read(line).mistake, expected, line);
});

t.test('every example in the table is right', async (t) => {
  for (const command of COMMANDS) {
    const examples = formsOf(command).flatMap(({ verb, example }) => (example ? `${verb} ${example}` : []));
    for (const arg of [...examples, command.example ?? []].flat())
      t.equal(meaningOf(command, arg).mistake, undefined, `/${command.name} ${arg}`);
  }
});

// Written out, so that no form can become readable by anyone unnoticed.
const REPORTS = `agents, bundles, codex-runtime, commands, config, context, cron help, cron list, cron show, cron status, diff, help,
  help skills, insights, kanban, kanban assignees, kanban boards list, kanban context, kanban diagnostics, kanban help,
  kanban list, kanban log, kanban runs, kanban show, kanban stats, mcp list, mcp log, mcp tools, memory, memory diff,
  memory pending, platforms, plugins list, profile, queue list, rollback diff, rollback list, skills, skills diff,
  skills list, skills pending, status, suggestions list, tools list, toolsets, trust list, undo list,
  usage, version, whoami`;

t.test('reports and changes are told apart', async (t) => {
  const reports = COMMANDS.flatMap((command) =>
    formsOf(command).flatMap(({ verb, reports = command.reports }) =>
      reports === true ? `${command.name} ${verb}`.trim() : [],
    ),
  );
  t.same(new Set(reports), new Set(REPORTS.split(/,\s+/)));
  const [control, submit, approve] = ['session:control', 'session:submit', 'session:approve'];
  for (const [line, needs] of Object.entries({
    '/compress here 3 --preview': [],
    '/compress "a --preview"': [control],
    '/compress -- --preview': [control],
    '/model --refresh --provider x': [],
    '/model x': [control],
    '/topup': [],
    '/topup 5': [control, approve],
    '/queue list all': [control, submit],
    '/kanban --board list create x': [control],
    '/kanban dispatch --dry-run': [control],
    '/skills search x': [control, approve],
    '/goal status': [control, submit],
    '/goal gate add ls': [control, submit, approve],
    '/skill x': [submit],
    '/deny': [approve],
  }))
    t.same(read(line).needs, needs, line);
});

t.test('completion offers verbs, choices and flags', async (t) => {
  const offered = (line, wantsFlag) => {
    const { command, arg } = parseInvocation(line);
    return offersAfter(command, arg, wantsFlag).map(({ word }) => word);
  };
  for (const { name } of COMMANDS.filter(({ verbs }) => verbs)) t.not(offered(name).length, 0, name);
  t.same(offered('/loop'), ['status', 'pause', 'resume', 'stop']);
  t.same(offered('/kanban --board x boards'), ['list', 'create', 'switch']);
  t.same(offered('/kanban dispatch --max 2', true), ['--follow', '--dry-run', '--board']);
  t.same(offered('/cron add 1h x --deliver'), ['screen', 'local']);
  t.same(offered('/approve all'), ['once', 'session', 'always']);
  t.same(offered('/loop 5m look', true), ['--times', '--until']);
  t.same(offered('/deny that is not'), []);
});
