import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { findSkillFiles } from '#lib/engine/project/skill-files.js';
import { indexOfSkills } from '#lib/engine/features/skills/library/describe.js';
import { findSkill, scanLibrary } from '#lib/engine/features/skills/library/library.js';
import { readSupportFile } from '#lib/engine/features/skills/library/support-files.js';
import { scratch } from '../support/scratch.js';

const document = (name, more = '') => `---\nname: ${name}\ndescription: About café ${name}\n${more}---\nDo it.\n`;
const described = ({ skills }) => Object.fromEntries(skills.map(({ name, description }) => [name, description]));

t.test('skills load however they were saved or worded', async (t) => {
  const root = scratch(t, {
    'bom/SKILL.md': `\uFEFF${document('bom').replaceAll('\n', '\r\n')}`,
    'wide/SKILL.md': Buffer.from(`\uFEFF${document('wide')}`, 'utf16le'),
    'old/skill.md': Buffer.from(document('old'), 'latin1'),
    'deep/er/colon/SKILL.md': '---\nname: PDF Tools\ndescription: Use when: a\n  PDF is named\n---\nBody',
    'colour/SKILL.md': '---\ndescription: \x1b[31mRed\x1b[0m\n---\nBody',
    'cafe\u0301/SKILL.md': '---\ndescription:\u00a0From\u00a0a page\n---\nBody',
    'mixed/SKILL.md': Buffer.concat([Buffer.from(document('mixed')), Buffer.from('déjà', 'latin1')]),
    'folded/SKILL.md': '---\ndescription: >\n  Two\n  lines\nallowed-tools: [Bash]\n---\nBody',
    'bare/SKILL.md': '# Title\n\nFirst words.\n\n---\nname: no\n---\n',
    'bare/references/inner/SKILL.md': document('inner'),
    'node_modules/x/SKILL.md': document('x'),
    'windows/SKILL.md': document('windows', 'platforms: [windows]\n'),
    'off/SKILL.md': document('off-one'),
    'binary/SKILL.md': Buffer.from([1, 0, 2]),
  });
  symlinkSync(root, join(root, 'deep/loop'));
  symlinkSync('self', join(root, 'self'));
  const library = await scanLibrary({ roots: [root], disabled: ['Off-One'] });
  t.strictSame(described(library), {
    bare: 'First words.',
    bom: 'About café bom',
    café: 'From a page',
    colour: 'Red',
    folded: 'Two lines',
    mixed: 'About café mixed',
    old: 'About caf\uFFFD old',
    'pdf-tools': 'Use when: a PDF is named',
    wide: 'About café wide',
  });
  t.strictSame(library.problems, [
    `${root}/binary/SKILL.md is left out: line 1 has a NUL byte, so it is not text; save it as UTF-8.`,
  ]);
  t.equal(findSkill(library, 'er/colon').name, 'pdf-tools');
});

t.test('a slip in one key of the YAML costs no other', async (t) => {
  const root = scratch(t, {
    's/SKILL.md': [
      '---\ndescription: Use when: it rains\ndisable-model-invocation: yes # mine',
      'required_environment_variables:\n- name: RAIN_PIN\n  prompt: Your pin',
      'metadata:\n\thermes:\n\t\trequires_tools: [terminal]\n---\nBody',
    ].join('\n'),
    'bundles/Wet.YAML': 'description: First: this\nskills:\n- s\n- "t"\ninstruction: |\n  One.\n\n  Two.\n',
  });
  const { skills, bundles } = await scanLibrary({ roots: [root], bundles: join(root, 'bundles') });
  t.has(skills[0], {
    description: 'Use when: it rains',
    isForModel: false,
    variables: [{ name: 'RAIN_PIN', help: 'Your pin' }],
    requires: ['terminal'],
  });
  t.strictSame(bundles, [{ name: 'wet', description: 'First: this', skills: ['s', 't'], instruction: 'One.\n\nTwo.' }]);
});

t.test('an earlier source wins a name, and a fence keeps links in', async (t) => {
  const root = scratch(t, {
    'a/x/SKILL.md': 'First',
    'b/x/SKILL.md': 'Second',
    'b/y/SKILL.md': 'Other',
    'a/z/key': 'k',
  });
  t.equal(described(await scanLibrary({ roots: [join(root, 'a'), join(root, 'b')] })).x, 'First');
  symlinkSync(join(root, 'b/y'), join(root, 'a/y'));
  symlinkSync('key', join(root, 'a/z/SKILL.md'));
  t.equal((await findSkillFiles(join(root, 'a'))).length, 2);
  t.strictSame(await findSkillFiles(join(root, 'a'), join(root, 'a')), [join(root, 'a/x/SKILL.md')]);
});

t.test('a search that gives up says so', async (t) => {
  const root = scratch(t);
  for (let index = 0; index < 5000; index++) mkdirSync(join(root, `${index}`));
  t.strictSame((await scanLibrary({ roots: [root] })).problems, [
    `Only the first 5000 folders of ${root} were searched.`,
  ]);
});

t.test('the index of 500 skills stays short', async (t) => {
  const names = Array.from({ length: 500 }, (_, index) => `skill-number-${index}`);
  const root = scratch(t, Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, document(name)])));
  const { skills } = await scanLibrary({ roots: [root] });
  t.equal(skills.length, 500);
  t.ok(indexOfSkills(skills).length < 4100);
  t.match(indexOfSkills(skills), /, and \d+ more\. skills_list/);
});

t.test("a skill's files are read only from its own folder", async (t) => {
  const root = scratch(t, { 's/SKILL.md': 'Body', 's/references/a.md': 'A', 's/.env': 'K=1', 's2/other': 'no' });
  symlinkSync('../s2', join(root, 's/link'));
  const [skill] = (await scanLibrary({ roots: [root] })).skills;
  t.equal(await readSupportFile(skill, 'references/a.md'), 'A');
  for (const path of ['../s2/other', '../absent', join(root, 's2/other'), 'link/other'])
    await t.rejects(readSupportFile(skill, path), /outside the skill's folder/);
  await t.rejects(readSupportFile(skill, '.env'), /credentials/);
  await t.rejects(readSupportFile(skill, 'b.md'), /no such file.*references\/a\.md/);
});
