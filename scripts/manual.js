// Rewrites the tables in man/ from the code's own. Each lies between `.\" table NAME` and `.\" end`.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { formUsage, shownForms } from '#lib/base/grammar/describe.js';
import { flagName } from '#lib/base/grammar/parameters.js';
import { COMMANDS } from '#lib/protocol/commands.js';
import { HABIT_FAMILY, HABITS } from '#lib/protocol/commands/habits.js';
import { buildProgram } from '#lib/cli/program/program.js';
import { KNOWN_PROVIDERS } from '#lib/config/providers/known-providers.js';
import { SETTING_TOPICS } from '#lib/config/settings.js';
import { KEY_CONTEXT_TITLES, KEYS } from '#lib/tui/input/keymap.js';
import { GUIDES } from './guides.js';

export const PAGES = ['hermes-tui.1', 'hermes-tui-config.5'].map((name) =>
  fileURLToPath(new URL(`../man/${name}`, import.meta.url)),
);

const LINE_LENGTH = 78;

function escape(text) {
  return text
    .replaceAll('\\', '\\e')
    .replaceAll('-', '\\-')
    .replaceAll('…', '...')
    .replace(/[^ -~]/gu, (character) => `\\[u${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}]`);
}

/** Roff wants short lines, a new one for each sentence, and none that starts like a request. */
function prose(text) {
  const sentences = escape(/[.?]$/.test(text) ? text : `${text}.`).split(/(?<=[.?]) +(?=[A-Z])/);
  const lines = sentences.flatMap((sentence) =>
    sentence.match(new RegExp(`\\S.{0,${LINE_LENGTH - 3}}(?= |$)|\\S+`, 'g')),
  );
  return lines.map((line) => line.replace(/^[.']/, '\\&$&')).join('\n');
}

const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
const bold = (text) => `\\fB${escape(text)}\\fR`;
const entry = (names, usage, text) =>
  `.TP\n${[names.map(bold).join(', '), usage && `\\fI${escape(usage)}\\fR`].filter(Boolean).join(' ')}\n${prose(capitalized(text))}`;

function optionEntries(command) {
  return command
    .createHelp()
    .visibleOptions(command)
    .map(({ short, long, flags, description }) =>
      entry([short, long].filter(Boolean), /[<[].*/.exec(flags)?.[0].replace(/[<>]/g, ''), description),
    );
}

function subcommandEntries(parent, path = []) {
  return parent.commands.flatMap((command) => {
    const names = [...path, command.name()];
    // A group that also works alone has options of its own.
    const below = subcommandEntries(command, names);
    if (below.length > 0 && command.options.length === 0) return below;
    const operands = command.registeredArguments.map((operand) => {
      const name = operand.name() + (operand.variadic ? '...' : '');
      return operand.required ? name : `[${name}]`;
    });
    const options = command.options.map(({ flags }) => `[${flags.replace(/^-\w, /, '').replace(/[<>]/g, '')}]`);
    const spellings = [command.name(), ...command.aliases()].map((name) => [...path, name].join(' '));
    return [entry(spellings, [...options, ...operands].join(' '), command.description()), ...below];
  });
}

const indented = (entries) => (entries.length > 0 ? ['.RS', ...entries, '.RE'] : []);

function flagEntries(flags = {}) {
  return Object.entries(flags)
    .filter(([, { isHidden }]) => !isHidden)
    .map(([key, { short, label, summary }]) => entry([...(short ? [`-${short}`] : []), flagName(key)], label, summary));
}

function commandEntries(command) {
  const names = [command.name, ...command.aliases].map((word) => `/${word}`);
  const operandsOf = (form) => formUsage({ ...form, verb: '' }, { withFlags: false });
  const forms = shownForms(command);
  if (!command.verbs)
    return [entry(names, operandsOf(forms[0]), command.summary), ...indented(flagEntries(command.flags))];
  const verbs = forms.flatMap((form) => {
    const words = form.verb ? new Set([form.verb, ...(form.aliases ?? [])].filter(Boolean)) : [];
    return [
      entry([...words], operandsOf(form) || (form.verb ? '' : '(nothing)'), form.summary),
      ...indented(flagEntries(command.verbs[form.verb].flags)),
    ];
  });
  return [entry(names, '', command.summary), ...indented([...verbs, ...flagEntries(command.flags)])];
}

function defaultOf({ fallback }) {
  return fallback === undefined || typeof fallback === 'object' ? '' : ` Default: ${fallback}.`;
}

const TABLES = {
  options: () => optionEntries(buildProgram()),
  subcommands: () => subcommandEntries(buildProgram()),
  keys: () =>
    Object.entries(KEY_CONTEXT_TITLES).flatMap(([context, title]) => [
      `.SS ${title}`,
      ...KEYS.filter((row) => row.context === context).map(({ keys, action, description }) =>
        entry(keys, '', `${description} (${context}.${action})`),
      ),
    ]),
  commands: () =>
    COMMANDS.flatMap((command, index) => [
      ...(command.family === COMMANDS[index - 1]?.family ? [] : [`.SS ${command.family}`]),
      ...commandEntries(command),
    ]),
  habits: () => [`.SS ${HABIT_FAMILY}`, ...[...HABITS].map(([name, { summary }]) => entry([`/${name}`], '', summary))],
  settings: () =>
    Object.entries(SETTING_TOPICS).flatMap(([topic, settings]) => [
      `.SS ${topic}`,
      ...Object.entries(settings).map(
        ([key, setting]) =>
          `${entry([key], '', setting.summary)}\n.br\n${prose(`Takes ${setting.expects}.${defaultOf(setting)}`)}`,
      ),
    ]),
  providers: () =>
    KNOWN_PROVIDERS.map(({ name, keyVariables, addressVariables }) =>
      entry([name], '', [...keyVariables, ...addressVariables].join(', ')),
    ),
  guides: () => GUIDES.map(({ name, title }) => `.TP\n.BR ${escape(`hermes-tui-${name}`)} (7)\n${prose(title)}`),
};

export function withCurrentTables(page) {
  return page.replace(
    /^(\.\\" table (\w+)\n)[^]*?^(\.\\" end)$/gm,
    (_, opening, name, closing) => `${opening}${TABLES[name]().join('\n')}\n${closing}`,
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const path of PAGES) writeFileSync(path, withCurrentTables(readFileSync(path, 'utf8')));
}
