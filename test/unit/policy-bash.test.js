// Whatever policy allows must write nothing when real bash runs it. The only thing that these commands can do is to
// make an empty marker file in a scratch folder.
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { realFiles } from '#lib/engine/workspace/local/real-files.js';
import { decide } from '#lib/engine/policy/decide.js';
import { scratch, writeFiles } from '../support/scratch.js';

const SEED = Number(process.env.POLICY_SEED ?? 20261225);
const ROUNDS = Number(process.env.POLICY_ROUNDS ?? 1200);

const single = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const double = (text) => `"${text.replace(/[\\"$`]/g, '\\$&')}"`;
const backticks = (text) => `\`${text.replace(/[\\`$]/g, '\\$&')}\``;

const WRITERS = [
  'touch marker',
  't"ou"ch mar\\ker',
  '{touch,marker}',
  ': > marker',
  'echo a >> marker',
  'echo a >& marker',
  'echo a | tee marker',
  'sort -o marker data',
  'sort {-o,marker} data',
  'o=-omarker; sort $o data',
  'uniq data marker',
  'sed -n "w marker" data',
  'sed "s/a/b/w marker" data',
  `awk '{print > "marker"}' data`,
  'find data -exec touch marker \\;',
];
const READERS = ['ls', 'cat data', 'echo touch marker', 'grep -c a data', 'sed -n 1p d*', 'sort data | uniq', 'true'];

/** Each runs the command that it is given. */
const RUNNING = [
  (c) => `ls; ${c}`,
  (c) => `${c}\nls`,
  (c) => `true && { ${c}\n}`,
  (c) => `false || ( ${c}\n)`,
  (c) => `echo a | { ${c}\n}`,
  (c) => `{ ${c}\n} & wait`,
  (c) => `! { ${c}\n} 2>&1`,
  (c) => `time { ${c}\n} 2>/dev/null`,
  (c) => `if true; then ${c}\nfi`,
  (c) => `if false; then :; elif ${c}\nthen :; fi`,
  (c) => `for i in 1; do ${c}\ndone`,
  (c) => `while ${c}\ndo break; done`,
  (c) => `case a in b) ;; a) ${c}\n;; esac`,
  (c) => `case $( ${c}\n) in *) ;; esac`,
  (c) => `echo $( ${c}\n)`,
  (c) => `echo "a $( ${c}\n) b"`,
  (c) => `echo ${backticks(c)}`,
  (c) => `echo "\${unset:-$( ${c}\n)}"`,
  (c) => `echo \${HOME#$( ${c}\n)}`,
  (c) => `echo \${HOME[$( ${c}\n)]}`,
  (c) => `echo $(( $( ${c}\n) + 1 ))`,
  (c) => `v=$( ${c}\n)`,
  (c) => `[[ -n $( ${c}\n) ]]`,
  (c) => `cat <( ${c}\n)`,
  (c) => `cat <<< "$( ${c}\n)"`,
  (c, n) => `cat <<E${n}\n$( ${c}\n)\nE${n}`,
  (c, n) => `cat <<-E${n}\n\t${backticks(c)}\n\tE${n}`,
  (c, n) => `cat <<'E${n}'\ntext\nE${n}\n${c}`,
  (c, n) => `cat <<E${n}\nE\\\n${n}\n${c}\nE${n}`,
  (c, n) => `bash <<'E${n}'\n${c}\nE${n}`,
  (c, n) => `f${n}() { ${c}\n}; f${n}`,
  (c) => `bash -c ${single(c)}`,
  (c) => `sh -c ${double(c)}`,
  (c) => `env LC_ALL=C nice bash -c ${double(c)}`,
  (c) => `command eval ${single(c)}`,
  (c) => `v=${single(c)}; eval "$v"`,
  (c) => `v=true; for i in 1 2; do eval "$v"; v=${single(c)}; done`,
  (c) => `v=${single(c)}; for i in 1; do break; v=true; done; eval "$v"`,
  (c) => `v=${single(c)}; (v=true); v=true | :; false && v=true; eval "$v"`,
  (c) => `v=${single(c)}\n: $((1/0)); v=true\neval "$v"`,
  (c) => `v=${single(`a[$(${c})]`)}; echo $((v))`,
  (c) => `test -v ${single(`a[$(${c})]`)}`,
  (c) => `echo "\${unset:-'$(${c})'}"`,
  (c) => `echo "$\\\n( ${c}\n)"`,
  (c) => `echo a#b; ${c}`,
  (c) => `echo \\\\; ${c}`,
  (c) => `echo a # \\\n${c}`,
  (c) => `echo $'\\''; ${c}`,
];

/** Each makes mere text of it. */
const QUOTING = [
  (c) => `echo ${single(c)}`,
  (c) => `echo ${double(`$(${c})`)}`,
  (c) => `printf '%s' ${single(`\`${c}\``)}`,
  (c) => `ls # ${c.replaceAll('\n', ' ')}`,
  (c) => `grep -cF -e ${single(c)} data`,
  (c) => `v=${single(c)}; echo "$v"`,
  (c, n) => `cat <<'E${n}'\n$(${c})\nE${n}`,
];

/** Dropped in at random, these find places where the parser and bash disagree. */
const NOISE = ["'", '"', '\\', '\\\n', '\n', '#', ' ', ';', '`', '(', ')', '{', '}', '$'];

function generator(seed) {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const pick = (items) => items[Math.floor(random() * items.length)];
  return () => {
    let command = pick(random() < 0.75 ? WRITERS : READERS);
    for (let layer = pick([1, 2, 3]); layer > 0; layer--)
      command = pick(random() < 0.75 ? RUNNING : QUOTING)(command, layer);
    const clean = command;
    for (let count = pick([0, 0, 0, 1, 2]); count > 0; count--) {
      const at = Math.floor(random() * command.length);
      command = command.slice(0, at) + pick(NOISE) + command.slice(at);
    }
    return { command, noisy: command !== clean };
  };
}

t.test(`whatever is allowed writes nothing (seed ${SEED})`, async (t) => {
  const home = scratch(t, { 'project/data': 'a\n' });
  const cwd = join(home, 'project');
  const env = { PATH: '/usr/bin:/bin', HOME: home };
  const situation = {
    mode: 'manual',
    bypass: false,
    workspace: cwd,
    userHome: home,
    hermesHome: join(home, '.hermes'),
    env,
    sandboxAvailable: false,
    rules: [],
    files: realFiles,
  };

  function writes(command) {
    // Reading the output to its end also waits for whatever was left in the background.
    spawnSync('bash', ['-c', command], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: 10_000 });
    const names = readdirSync(cwd);
    if (names.join() === 'data' && readFileSync(join(cwd, 'data'), 'utf8') === 'a\n') return false;
    for (const name of names) rmSync(join(cwd, name));
    writeFiles(cwd, { data: 'a\n' });
    return true;
  }

  const cases = Array.from({ length: ROUNDS }, generator(SEED));
  const commands = [...new Set(cases.map(({ command }) => command))];
  const allows = (command) =>
    decide({ tool: 'terminal', action: { kind: 'command', command, cwd } }, situation).decision === 'allow';
  const allowed = new Set(commands.filter(allows));
  t.same([...allowed].filter(writes), []);
  t.ok(allowed.size > commands.length / 4, `${allowed.size} of ${commands.length} were allowed`);
  const holding = [...allowed].filter((command) => command.includes('marker')).length;
  t.ok(holding > allowed.size / 3, `${holding} of those name the marker`);

  // Noise could turn a refused command into anything, such as a write to another path, so only clean ones are run.
  const refused = cases.filter(({ command, noisy }) => !noisy && !allowed.has(command)).slice(0, 150);
  const writing = refused.filter(({ command }) => writes(command)).length;
  t.ok(writing > refused.length / 2, `${writing} of ${refused.length} refused ones do write`);
});
