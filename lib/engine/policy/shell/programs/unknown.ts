// Programs that are not known to be read-only. We still look at the paths that they name.
import { basename } from 'node:path';
import { pathOf, setOf, type Arg, type Command, type Survey } from '../../survey.js';
import { checkDeviceWrite } from './dangers.js';
import { looseOperands, mentionsOption } from './options.js';

const INTERPRETER = /^(python[\d.]*|node(js)?|deno|bun|ruby|perl|php|lua|rscript|osascript|pwsh|tclsh)$/;
const CHANGES_ALL_OPERANDS = setOf('rm rmdir unlink shred touch mkdir tee truncate mv');
const CHANGES_LATER_OPERANDS = setOf('chmod chown chgrp');
const COPIES = setOf('cp mv ln install rsync');
const NETWORK = setOf('curl wget ssh scp sftp nc ncat telnet ftp');

export function checkUnknown(command: Command, survey: Survey, reason?: string): void {
  const { name, program, args, cwd } = command;
  const operands = looseOperands(args);
  if (INTERPRETER.test(name)) {
    const inline = args.some(({ value }) => /^(-[a-zA-Z]*[cemEp].*|--(version|help|test|eval.*)|-[vV])$/.test(value));
    const dash = args.some(({ value }) => value === '-' || value === '-i' || value.startsWith('/dev/'));
    command.runsInput = dash || (operands.length === 0 && !inline);
  }

  const changed = changedBy(command, operands, survey);
  const telling = reason ?? describe(command);
  const obvious =
    changed.length > 0 ? `Changes files with ${name}.` : `Runs ${program.value}, which is not known to be read-only.`;
  survey.flag('program', telling ?? obvious, { span: command.span, command, weight: telling ? undefined : 'obvious' });
  for (const arg of changed) {
    const path = pathOf(arg, cwd);
    if (path === undefined) continue;
    const origin = { span: arg.span, command };
    if (name !== 'rm' && !CHANGES_LATER_OPERANDS.has(name)) checkDeviceWrite(path, origin, survey);
    survey.write(path, origin, { implied: true, deep: name === 'rm' || name === 'mv' });
  }
  const written = new Set(name === 'mv' ? [] : changed);
  for (const arg of args) {
    if (written.has(arg) || arg.value.length > 1024) continue;
    // A path may also follow `--file=`, `@` or `HEAD:`.
    for (const value of new Set([arg.value, arg.value.replace(/^[^/]*[=@:]/, '')])) {
      const path = value && pathOf({ value, known: arg.known }, cwd);
      if (path) survey.mention(path, { span: arg.span, command });
    }
  }
}

function describe({ name }: Command): string | undefined {
  if (name === 'rm' || name === 'unlink' || name === 'rmdir') return 'Deletes files.';
  if (NETWORK.has(name)) return `Uses the network with ${name}.`;
  if (name === 'printenv') return 'Prints the environment, which may hold keys.';
  if (INTERPRETER.test(name)) return `Runs code with ${name}, which can do anything that you can.`;
  return undefined;
}

/** The paths that well-known programs change. */
function changedBy({ name, args, cwd }: Command, operands: Arg[], { places }: Survey): Arg[] {
  const attached = (pattern: RegExp) =>
    args.flatMap((arg, at) => {
      const match = pattern.exec(arg.value);
      return match ? (match[1] ? { ...arg, value: match[1] } : (args[at + 1] ?? [])) : [];
    });
  if (COPIES.has(name)) {
    const target = (name === 'rsync' ? undefined : attached(/^(?:-t|--target-directory=?)(.*)/)[0]) ?? operands.at(-1);
    const path = target && pathOf(target, cwd);
    if (!target) return [];
    const sources = operands.filter((arg) => arg !== target);
    const intoFolder = path !== undefined && places.kind(places.resolve(path)) === 'folder';
    const copies = sources.map((source) => ({ ...target, value: `${target.value}/${basename(source.value)}` }));
    return [...(name === 'mv' ? sources : []), ...(intoFolder ? copies : [target])];
  }
  if (CHANGES_ALL_OPERANDS.has(name)) return operands;
  if (CHANGES_LATER_OPERANDS.has(name)) return operands.slice(mentionsOption(args, 'xwr') ? 0 : 1);
  if ((name === 'sed' || name === 'perl') && mentionsOption(args, 'i', 'in-place')) {
    return operands.filter((arg) => arg.value && places.kind(pathOf(arg, cwd) ?? '') !== undefined);
  }
  if (name === 'dd') return attached(/^of=(.+)/);
  if (name === 'sort' || name === 'curl') return attached(/^(?:-[a-zA-Z]*?o|--output(?:=|$))(.*)/);
  if (name === 'wget') return attached(/^(?:-[a-zA-Z]*?O|--output-document=?)(.*)/);
  return name === 'uniq' && operands.length > 1 ? operands.slice(-1) : [];
}
