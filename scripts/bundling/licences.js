// Most licences ask that their text goes with every copy, and a bundle is a copy.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const PACKAGE = /^(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//;
const NOTICE = /^(licen[cs]e|copying|notice)([.-](?!.*\.[cm]?[jt]s$).*)?$/i;
// What a package holds of another's without saying so in its licence.
const UNSTATED = {
  unpdf: 'It holds PDF.js, copyright Mozilla Foundation, under the Apache License 2.0, whose text is in this file.',
};
const RULE = '='.repeat(80);

/** The licences of the packages that these source files, relative to `root`, belong to. Each text stands once. */
export function licencesOf(root, sources) {
  const packages = new Map();
  for (const source of sources) {
    const [, top] = PACKAGE.exec(source) ?? [];
    if (!top) continue;
    const folders = packages.get(top) ?? new Set([top]);
    // A package may hold a copy of another's code, with that one's licence beside it.
    for (let folder = dirname(source); folder.startsWith(`${top}/`); folder = dirname(folder)) folders.add(folder);
    packages.set(top, folders);
  }
  const holders = new Map();
  for (const folders of packages.values()) {
    const { title, text } = licenceIn([...folders].map((folder) => join(root, folder)));
    holders.set(text, (holders.get(text) ?? new Set()).add(title));
  }
  const sections = [...holders].map(([text, titles]) => [RULE, ...sorted(titles), RULE, '', text, ''].join('\n'));
  return ['hermes-tui holds code and data from these packages.\n', ...sorted(sections)].join('\n');
}

const sorted = (texts) => [...texts].sort((one, other) => one.localeCompare(other));

function licenceIn(folders) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folders[0], 'package.json'), 'utf8'));
  const title = `${name} ${version}`;
  const texts = folders.flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => NOTICE.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8').trim()),
  );
  if (texts.length > 0) return { title, text: texts.concat(UNSTATED[name] ?? []).join('\n\n') };
  if (!license || !author) throw new Error(`${title} states no licence, or no author, so it cannot be bundled.`);
  const stated = `By ${author.name ?? author}, under the ${license} licence. The package ships no file of its text.`;
  const readme = readFileSync(join(folders[0], 'README.md'), 'utf8');
  return { title, text: [stated, ...(/^[#\s]*Licen[cs]e\s*\n[^]*/im.exec(readme) ?? [])].join('\n\n').trim() };
}
