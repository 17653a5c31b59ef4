import t from 'tap';
import { policyWorld } from '../support/policy-world.js';

const { judge } = policyWorld(t);
const reasons = (command, options) => judge(command, options).findings.map(({ reason }) => reason);
const LEAVES = 'Would run outside the sandbox, with your network and all your files.';

t.test('in smart mode, whatever asks says that it would leave the sandbox', async (t) => {
  const smart = { mode: 'smart' };
  t.same(reasons('npm test; git config a.b c', smart), ['Changes the repository with git config.', LEAVES]);
  t.equal(reasons('rm -rf build', smart).at(-1), LEAVES);
  t.equal(reasons('npm publish', { ...smart, ask: ['npm publish'] }).at(-1), LEAVES);
  t.notMatch(reasons('git commit -am x', { ...smart, sandboxAvailable: false }).join(), LEAVES);
  t.notMatch(reasons('git commit -am x').join(), LEAVES);
});

t.test('a removal gives one reason for one risk', async (t) => {
  t.same(reasons('rm -rf build'), ['Deletes folders with everything in them.']);
});
