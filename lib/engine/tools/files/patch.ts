import * as z from 'zod';
import { messageOf } from '../../../base/errors.js';
import type { Tool } from '../../agent/toolbox/tool.js';
import { type EditPlan, FileProblem, type PlannedFile } from '../edit/plan.js';
import { prepareEdit } from '../edit/prepare.js';
import { replaceText } from '../edit/replace.js';
import { applyHunks } from '../edit/v4a-apply.js';
import { type Operation, parseV4a, pathsInV4a } from '../edit/v4a-parse.js';
import { describeMissing } from './missing.js';
import { lenientObject } from '../input.js';

const input = lenientObject({
  path: z.string().optional(),
  old_string: z.string().optional(),
  new_string: z.string().optional(),
  replace_all: z.boolean().optional().describe('Replace every match'),
  mode: z.enum(['replace', 'patch']).optional(),
  patch: z.string().optional().describe('With mode "patch", instead of the rest: a V4A patch of several files'),
});
type Input = z.output<typeof input>;

export const patch: Tool<Input> = {
  name: 'patch',
  description:
    'Edit a file: replace old_string with new_string in path. Read the file first, and copy old_string exactly, ' +
    'without line numbers, with just enough surrounding lines to match one place. Returns the diff, so there is ' +
    'no need to read the file again.',
  input,
  readOnly: false,
  summarize: (given) => (isV4a(given) ? pathsInV4a(given.patch ?? '').join(', ') : (given.path ?? '')),

  prepare: (given, context) =>
    prepareEdit(context, (plan) => (isV4a(given) ? planV4a(given, plan) : planReplacement(given, plan)), {
      returnsDiff: true,
    }),
};

export function isV4a({ mode, patch, old_string }: Input): boolean {
  return mode === 'patch' ? Boolean(patch) || !old_string : Boolean(patch) && !old_string;
}

async function planReplacement({ path, old_string, new_string, replace_all }: Input, plan: EditPlan): Promise<void> {
  if (!path || old_string === undefined || new_string === undefined) {
    throw new Error('Give path, old_string and new_string. An empty new_string deletes the text.');
  }
  if (old_string === new_string) throw new Error('old_string and new_string are the same, so nothing would change.');
  const file = await plan.open(path);
  if (old_string === '') {
    if (file.text) throw new Error('old_string is empty. Give the text to replace, or use write_file.');
    return plan.rewrite(file, new_string);
  }
  const text = await existingText(file, plan);
  const [oldText, newText] = [await plan.unmask(file, old_string), await plan.unmask(file, new_string)];
  const result = aboutFile(file, () => replaceText(text, oldText, newText, replace_all ?? false));
  file.text = result.text;
  if (result.count > 1) plan.notes.push(`Replaced ${result.count} matches.`);
  if (!result.isExact) plan.notes.push('old_string matched only with whitespace or quotes ignored; check the diff.');
}

async function planV4a({ patch }: Input, plan: EditPlan): Promise<void> {
  for (const operation of parseV4a(patch ?? '')) await planOperation(operation, plan);
}

async function planOperation(operation: Operation, plan: EditPlan): Promise<void> {
  const file = await plan.open(operation.path);
  if (operation.kind === 'add') {
    assertAbsent(file);
    return plan.rewrite(file, operation.lines.map((line) => `${line}\n`).join(''));
  }
  const text = await existingText(file, plan);
  if (operation.kind === 'delete') return plan.delete(file, operation.path);

  for (const line of operation.hunks.flatMap(({ lines }) => lines)) line.text = await plan.unmask(file, line.text);
  file.text = aboutFile(file, () => applyHunks(text, operation.hunks));
  const destination = operation.moveTo === undefined ? file : await plan.open(operation.moveTo);
  if (destination === file) return;
  assertAbsent(destination);
  await plan.move(file, operation.path, destination);
}

async function existingText({ path, text }: PlannedFile, plan: EditPlan): Promise<string> {
  if (text === undefined) throw new FileProblem(path, await describeMissing(path, plan.context));
  return text;
}

function assertAbsent({ path, text }: PlannedFile): void {
  if (text !== undefined) throw new FileProblem(path, `${path} exists already. Update it, or delete it first.`);
}

function aboutFile<Result>({ path }: PlannedFile, edit: () => Result): Result {
  try {
    return edit();
  } catch (error) {
    throw new FileProblem(path, `Nothing was changed. In ${path}, ${messageOf(error)}`);
  }
}
