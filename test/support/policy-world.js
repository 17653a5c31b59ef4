import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { realFiles } from '#lib/engine/workspace/local/real-files.js';
import { decide } from '#lib/engine/policy/decide.js';
import { parseRule } from '#lib/engine/policy/rules.js';
import { scratch } from './scratch.js';

const FILES = `
  .ssh/id_rsa .aws/credentials .hermes/config.yaml notes/notes.txt project/README.md project/AGENTS.md project/.env
  project/.env.example project/package.json project/script.sh project/src/a.js project/src/b.js project/sub/AGENTS.md
  project/.git/HEAD project/.git/hooks/sample project/build/a.o project/flags/-om project/tools/ls`;

const LINKS = {
  'inner-link': 'README.md',
  'secret-link': '.env',
  'out-link': '../notes/notes.txt',
  'out-folder': '../notes',
  'dangling-link': '../not-yet',
  'root-link': '/',
};

/** A home with a project in it, and ways to ask for verdicts there. Nothing is ever run. */
export function policyWorld(t) {
  const home = scratch(
    t,
    Object.fromEntries(
      FILES.trim()
        .split(/\s+/)
        .map((name) => [name, 'text\n']),
    ),
  );
  const workspace = join(home, 'project');
  for (const [name, target] of Object.entries(LINKS)) symlinkSync(target, join(workspace, name));

  /** `allow`, `ask` and `deny` are rules from the settings, and `granted` are saved answers. */
  function judgeCall(tool, action, { allow = [], ask = [], deny = [], granted = [], env, ...rest } = {}) {
    const rules = [
      ...Object.entries({ allow, ask, deny }).flatMap(([effect, texts]) =>
        texts.map((text) => parseRule(text, effect, 'config')),
      ),
      ...granted.map((text) => parseRule(text, 'allow', 'session')),
    ];
    return decide(
      { tool, action },
      {
        mode: 'manual',
        bypass: false,
        workspace,
        userHome: home,
        hermesHome: join(home, '.hermes'),
        env: { HOME: home, PATH: '/usr/local/bin:/usr/bin:/bin', SERVICE_TOKEN: 'dummy', ...env },
        sandboxAvailable: true,
        files: realFiles,
        rules,
        ...rest,
      },
    );
  }

  const judge = (command, { cwd = workspace, leaveSandbox, ...options } = {}) =>
    judgeCall('terminal', { kind: 'command', command, cwd, leaveSandbox }, options);
  return { home, workspace, judge, judgeCall };
}
