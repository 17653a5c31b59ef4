import t from 'tap';
import { policyWorld } from '../support/policy-world.js';

t.test("the preset for checks covers no other task, and no other project's files", async (t) => {
  const { judge, home } = policyWorld(t);
  const granted = ['preset(project-checks)', `read(${home}/notes/**)`];
  const expected = {
    allow: ['make lint test -j 4', 'pytest src -k one --junitxml=/tmp/no-such-report.xml', 'cd src && eslint ../tools'],
    ask: [
      'make test deploy',
      'uv run make test deploy',
      './gradlew build publish',
      'make test CC=./other',
      'make test -C ../notes',
      'npm test --prefix=../notes',
      'prettier --write ~/notes',
      'cd ../notes && npm test',
    ],
  };
  for (const [decision, commands] of Object.entries(expected))
    for (const command of commands) t.equal(judge(command, { granted }).decision, decision, command);
});

t.test('a reason says what an option does, where that is known', async (t) => {
  const { judge } = policyWorld(t);
  t.match(judge('sed -i s/a/b/ README.md').findings, [{ reason: 'Edits files in place with sed.' }]);
  t.match(judge('rg --pre cat a').findings, [{ reason: 'Runs rg with --pre, which is not known to be read-only.' }]);
});
