// Counts the questions that recorded commands would raise: node scripts/questions.js SESSIONS.jsonl
// Each line is a session, {"commands": [{"command": "…", "cwd": "…"}]}, in which {{project}} and {{home}} stand for
// folders. The commands are judged in an empty project, and never run.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const program = fileURLToPath(new URL('../bin/hermes-tui.js', import.meta.url));
const [file] = process.argv.slice(2);
if (!file) throw new Error('Usage: node scripts/questions.js SESSIONS.jsonl');
const lines = readFileSync(file, 'utf8').split('\n');

const home = realpathSync(mkdtempSync(join(tmpdir(), 'questions-')));
const project = join(home, 'work/project');
const env = { PATH: process.env.PATH, HOME: home };
const placed = (line) => line.replaceAll('{{project}}', project).replaceAll('{{home}}', home);

function questionsIn({ commands }, flags) {
  const input = commands.map((each) => JSON.stringify(each)).join('\n');
  const args = [program, 'approvals', 'test', '--batch', ...flags];
  const verdicts = execFileSync(process.execPath, args, { cwd: project, env, input, encoding: 'utf8' });
  return verdicts.split('\n').filter((line) => line && JSON.parse(line).decision !== 'allow').length;
}

try {
  const sessions = lines.filter((line) => line.trim()).map((line) => JSON.parse(placed(line)));
  const total = sessions.flatMap(({ commands }) => commands).length;
  mkdirSync(join(home, '.hermes'));
  execFileSync('git', ['init', '--quiet', project], { env });
  for (const [mode, ...flags] of [['smart'], ['smart', '--remember'], ['manual', '--remember']]) {
    writeFileSync(join(home, '.hermes/config.yaml'), `approvals:\n  mode: ${mode}\n`);
    const asked = sessions.reduce((sum, session) => sum + questionsIn(session, flags), 0);
    console.log(`${[mode, ...flags].join(' ')}: ${asked} of ${total}, or ${((100 * asked) / total).toFixed(1)} in 100`);
  }
} finally {
  rmSync(home, { recursive: true });
}
