// Commands here are only ever classified. None is run.
import { join } from 'node:path';
import t from 'tap';
import { policyWorld } from '../support/policy-world.js';

const { home, workspace, judge, judgeCall } = policyWorld(t);

function expectOffer(t, first, proposals, { allows = [], asks = [], granted = [] }) {
  t.same(judge(first, { granted }).proposals, proposals, first);
  const decisionOn = (command) => judge(command, { granted: [...granted, ...proposals] }).decision;
  for (const command of [first, ...allows]) t.equal(decisionOn(command), 'allow', command);
  for (const command of asks) t.equal(decisionOn(command), 'ask', command);
}

t.test('an offered rule sees through a runner, and allows nothing else that it could run', async (t) => {
  for (const [prefix, other] of [
    ['python -m pytest', 'python -m http.server'],
    ['uv run pytest', 'uv run python x.py'],
    ['uv run --frozen python3 -m unittest', 'uv run --frozen python3 -m pip list'],
    ['npx jest', 'npx cowsay'],
    ['npx vitest', 'npx vitest-other'],
    ['bun test', 'bun add left-pad'],
    ['pnpm exec tsc', 'pnpm exec sh'],
    ['pnpm --filter api test', 'pnpm --filter api deploy'],
    ['mise run test', 'mise run release'],
    ['mise exec -- go test', 'mise exec -- go run .'],
    ['node --test', 'node src/a.js'],
    ['.venv/bin/pytest', '.venv/bin/python x.py'],
    ['python tools/report.py', 'python tools/other.py'],
  ])
    expectOffer(t, `${prefix} t/one.x`, [`${prefix} *`], { allows: [`${prefix} t/two.x`], asks: [other] });
  expectOffer(t, 'timeout 60 pytest a.py', ['pytest *'], {
    allows: ['timeout 5 pytest b.py'],
    asks: ['timeout 5 make'],
  });
  expectOffer(t, './script.sh staging', ['./script.sh staging *'], { asks: ['./script.sh production'] });
  for (const command of ['npx cowsay hi', 'uv run python -c 1', 'npx tsx -e 1', 'python -m pip install x'])
    t.match(judge(command).proposals, [/^exact/], command);
});

t.test('one rule covers what gh only reads', async (t) => {
  expectOffer(t, 'gh pr checks 7', ['preset(gh-read)'], {
    allows: [
      'gh issue list -R a/b --json title --jq ".[].title"',
      'gh run view 1 --log-failed | tail',
      'gh api repos/a/b/pulls --paginate',
      'gh api -X GET search/issues -f q=bug',
      "gh api graphql -f query='{ viewer { login } }'",
    ],
    asks: [
      'gh pr merge 7',
      'gh pr view --web',
      'gh pr view $UNSET',
      'gh auth token',
      'gh auth status -t',
      'gh pr list --json title --jq env.GH_TOKEN',
      'gh pr list -R example.test/a/b',
      'gh api https://example.test/x',
      'gh api -X DELETE repos/a/b',
      'gh api repos/a/b/issues -f title=x',
      "gh api graphql -f query='mutation { x }'",
      'gh api graphql -F query=@README.md',
      'GH_HOST=example.test gh pr list',
      'gh pr list > out',
    ],
  });
});

t.test("one rule covers fetching from the repository's remotes", async (t) => {
  expectOffer(t, 'git fetch', ['preset(git-fetch)'], {
    allows: ['git fetch --all --prune', 'git -C sub fetch upstream main', 'git ls-remote --heads origin'],
    asks: [
      'git fetch https://example.test/a.git',
      'git fetch git@example.test:a.git',
      'git fetch sub',
      'git fetch origin +main:main',
      'git fetch --upload-pack=./x origin',
      'git -c core.sshCommand=./x fetch',
      'git pull',
    ],
  });
  t.equal(judge('git fetch', { deny: ['preset(git-fetch)'] }).decision, 'deny');
});

t.test('what needs credentials never runs in the sandbox, where it could only fail', async (t) => {
  const smart = { mode: 'smart', granted: ['preset(git-fetch)'] };
  t.match(judge('git fetch && git status', smart), { decision: 'allow', sandboxed: false });
  t.match(judge('git fetch && make test', smart), { decision: 'ask', proposals: ['make test *'] });
});

t.test('a rule for a file command keeps to ordinary files of the workspace', async (t) => {
  expectOffer(t, 'sed -i.bak s/a/b/ README.md', ['preset(workspace-sed)'], {
    allows: [`sed -i '' -e 's|a|b|g' src/*.js ${workspace}/script.sh`],
    asks: ['AGENTS.md', '.env', 'out-link', '$UNSET']
      .map((file) => `sed -i.bak s/a/b/ ${file}`)
      .concat("sed -i.bak '1e date' README.md", "sed -i.bak 'w ../m' README.md", 'mv src lib'),
  });
  expectOffer(t, 'mv src lib', ['preset(workspace-files)'], {
    granted: ['preset(workspace-mkdir)'],
    allows: ['cp -r src build', 'mkdir -p a/b', 'rmdir a'],
    asks: [
      'mv sub other',
      'cp -r . build',
      'cp ../notes/notes.txt .',
      'mv README.md ..',
      'cp -s README.md x',
      'rm README.md',
    ],
  });
});

t.test('the second check that asks offers them all', async (t) => {
  expectOffer(t, 'npm run lint', ['preset(project-checks)'], {
    granted: ['npm test *'],
    allows: ['npm run build', 'npx tsc --noEmit', 'cargo clippy', 'uv run pytest -x'],
    asks: [
      'npm run deploy',
      'npm install',
      'docker build .',
      'make -C ../notes test',
      'CC=x make test',
      './script.sh test',
    ],
  });
});

t.test('a read can be granted for its folder, but never for the home or a credential', async (t) => {
  const read = (path, options) => judgeCall('read_file', { kind: 'read', path: join(home, path) }, options);
  t.match(read('notes/notes.txt'), { proposals: ['read(~/notes/notes.txt)'], folderProposals: ['read(~/notes/**)'] });
  t.equal(read('list.txt').folderProposals, undefined);
  t.same(read('code/lib/a/one.js').proposals, ['read(~/code/lib/a/**)']);
  t.same(read('code/lib/b/two.js', { granted: ['read(~/code/lib/a/**)'] }).proposals, ['read(~/code/lib/**)']);
  t.same(read('code/app/x.js', { granted: ['read(~/code/lib/**)'] }).proposals, ['read(~/code/app/**)']);
  t.equal(read('code/lib/.env', { granted: ['read(~/code/lib/**)'] }).decision, 'ask');
});

t.test('an added folder is read and edited as the workspace is, but no command changes it unasked', async (t) => {
  const added = { addedFolders: [join(home, 'notes')] };
  const smart = { ...added, mode: 'smart' };
  const write = (path) => judgeCall('patch', { kind: 'write', paths: [join(home, path)], diff: '' }, smart).decision;
  t.equal(judge('grep -r a ../notes', added).rule, 'read-only');
  t.same(['notes/a', 'notes/AGENTS.md', 'notes/.git/config', 'other/a'].map(write), ['allow', 'ask', 'ask', 'ask']);
  for (const command of ['cat ../notes/.env', 'touch ../notes/a', 'ls > ../notes/a'])
    t.equal(judge(command, smart).decision, 'ask', command);
});
