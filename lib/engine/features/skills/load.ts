// Puts skills before the model: by the user's command, by its own call, or from the start of the session.
import { readFile, realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { describeProblem } from '../../agent/approvals/found-warnings.js';
import { isClaudeSkill, problemsInSkill } from '../../project/claude/skills.js';
import { decodeDocument } from '../../project/document.js';
import type { SeenFile } from '../../store/sessions/records.js';
import { NO_LINES, versionOf } from '../../workspace/seen-files.js';
import { splitFrontMatter } from '../../project/front-matter.js';
import { warningOnce } from '../../agent/feed.js';
import { RequestError } from '../../../protocol/errors.js';
import type { Directive } from '../../../protocol/shapes.js';
import { clipEnd, clipMiddle } from '../../../base/clip.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { typedWords } from '../../../base/shell-words.js';
import { findBundle, findSkill, type Library, searchSkills } from './library/library.js';
import { readSkill, type Skill, toSlug } from './library/skill.js';
import { listSupportFiles, readSupportFile } from './library/support-files.js';
import type { Skills } from './session-skills.js';
import { provideVariables } from './variables.js';

export const MAX_SKILL_LENGTH = 100_000;
const MAX_STACKED = 5;

const warnOnce = ({ parts }: Skills) => warningOnce(parts.log, parts.notify);
const MAX_LISTED = 100;

/** Reads it afresh, asks for the variables that it needs, and counts the use. */
async function loadSkill(skills: Skills, { file }: Skill, signal: AbortSignal, arg?: string): Promise<string> {
  const { log, notify } = skills.parts;
  const { skill, body } = await readSkill(file, warnOnce(skills));
  for (const problem of isClaudeSkill(file) ? (await problemsInSkill(file)).problems : [])
    if (!problem.isMinor) warnOnce(skills)(describeProblem({ path: file, ...problem }));
  const { passed, lacking } = await provideVariables(skills, skill, signal);
  log.append({ type: 'skill_loaded', name: skill.name, variables: passed });
  await (
    await skills.ledger()
  )
    .noteActive(skill.folder, 1)
    .catch((error: unknown) => notify('warning', messageOf(error)));
  const warning = lacking.length > 0 ? `\n[Commands do not get ${lacking.join(', ')}; say so if that matters.]` : '';
  return (await render(skills, skill, body, arg)) + warning;
}

/** `/name [/other…] instruction`. With `isSkill`, the first name is not taken for a bundle's. */
export async function invoke(
  skills: Skills,
  first: string,
  arg: string,
  signal: AbortSignal,
  { isSkill = false } = {},
): Promise<Directive> {
  const library = await skills.current();
  const { names, instruction } = splitStack(library, first, arg);
  const bundles = names.map((name, index) => (isSkill && index === 0 ? undefined : findBundle(library, name)));
  const wanted = new Set(names.flatMap((name, index) => bundles[index]?.skills ?? name));

  const texts: string[] = [];
  const missing: string[] = [];
  for (const name of wanted) {
    const skill = findSkill(library, name);
    try {
      if (!skill) throw new Error('not installed, or switched off');
      texts.push(await loadSkill(skills, skill, signal, instruction));
    } catch (error) {
      if (signal.aborted) return { type: 'exec', output: 'Cancelled.' };
      missing.push(`${name} (${codeOf(error) === 'ENOENT' ? 'its file is gone' : messageOf(error)})`);
    }
  }
  const notice = missing.length > 0 ? `Not loaded: ${missing.join(', ')}.` : undefined;
  if (texts.length === 0) throw new RequestError('command_unavailable', `${notice} /skills list shows what there is.`);

  const message = [
    `[The user has chosen ${texts.length > 1 ? 'these skills. Follow them' : 'this skill. Follow it'}.]`,
    ...texts,
    ...bundles.flatMap((bundle) => bundle?.instruction || []),
    ...(instruction ? [instruction] : []),
  ].join('\n\n');
  return { type: 'skill', name: first, message, display: `/${isSkill ? 'skill ' : ''}${first} ${arg}`.trim(), notice };
}

/** Readies a skill or bundle that -s or `skills.auto_load` names. Returns a line for each skill that failed. */
export async function preload(skills: Skills, name: string, signal: AbortSignal): Promise<string[]> {
  const problems: string[] = [];
  const library = await skills.current();
  for (const member of membersOf(library, name)) {
    const skill = findSkill(library, member);
    const problem = skill
      ? await loadSkill(skills, skill, signal).then(() => '', messageOf)
      : 'there is no such skill. /skills list shows what there is.';
    if (problem && !signal.aborted) problems.push(`"${member}" was not loaded: ${problem}`);
  }
  return problems;
}

export async function preloadedText(skills: Skills, name: string): Promise<string> {
  const library = await skills.current();
  const texts: string[] = [];
  for (const { file } of membersOf(library, name).flatMap((member) => findSkill(library, member) ?? [])) {
    const read = await readSkill(file, warnOnce(skills)).catch(() => undefined);
    if (read) texts.push(await render(skills, read.skill, read.body));
  }
  const instruction = findBundle(library, name)?.instruction || [];
  return texts.length > 0 ? ['Follow this throughout the session:', ...texts].concat(instruction).join('\n') : '';
}

function membersOf(library: Library, name: string): string[] {
  return findBundle(library, name)?.skills ?? [name];
}

/** The first word that is unknown or repeated starts the instruction. */
function splitStack(library: Library, first: string, arg: string): { names: string[]; instruction: string } {
  const names = [first];
  let instruction = arg.trim();
  while (names.length < MAX_STACKED) {
    const [token = '', word = ''] = /^\/([^\s/]+)(?:\s+|$)/.exec(instruction) ?? [];
    const name = word && (findBundle(library, word) ?? findSkill(library, toSlug(word)))?.name;
    if (!name || names.includes(name)) break;
    names.push(name);
    instruction = instruction.slice(token.length);
  }
  return { names, instruction };
}

async function render({ parts: { log, config } }: Skills, skill: Skill, body: string, arg?: string): Promise<string> {
  const placeholder =
    /\$\{(?:HERMES|CLAUDE)_(SKILL_DIR|SESSION_ID)\}|\$ARGUMENTS\b(?:\[(\d+)\])?|(?<!\\)\$(\d+)(?!\w|\.\d)/g;
  const fill = (whole: string, name?: string, index?: string, short?: string) => {
    // Anywhere else, $1 is more likely part of a script.
    if (short) return (isClaudeSkill(skill.file) && typedWords(arg ?? '')[Number(short)]) || whole;
    if (name) return name === 'SKILL_DIR' ? skill.folder : log.header.id;
    return (index ? typedWords(arg ?? '')[Number(index)] : arg) ?? whole;
  };
  const text = config.settings['skills.template_vars'] ? body.replace(placeholder, fill) : body;
  const files = await listSupportFiles(skill);
  return [
    `<skill name="${skill.name}" folder="${skill.folder}">`,
    clipMiddle(text || skill.description, MAX_SKILL_LENGTH),
    ...(files.length > 0 ? [`[Its files, for skill_view with file_path: ${files.join(', ')}]`] : []),
    '</skill>',
  ].join('\n');
}

export async function listForModel(skills: Skills, query: string): Promise<string> {
  const found = searchSkills(skills.forModel(await skills.current()), query);
  const lines = found.slice(0, MAX_LISTED).map(({ name, description }) => `${name}: ${clipEnd(description, 240)}`);
  if (found.length > MAX_LISTED) lines.push(`[${found.length - MAX_LISTED} more; narrow them down with query.]`);
  return lines.join('\n') || (query ? 'No skill has all those words.' : 'There are no skills.');
}

export async function viewForModel(
  skills: Skills,
  { name, file_path }: { name: string; file_path?: string | undefined },
  { signal, readGuard }: ToolContext,
): Promise<ToolResult> {
  const skill = await requireSkill(skills, name);
  const named = file_path ? resolve(skill.folder, file_path) : skill.file;
  const isGuarded = await readGuard();
  if (isGuarded && [named, await realpath(named).catch(() => named)].some(isGuarded))
    throw new Error(`A rule guards ${named}, so only read_file may ask for it.`);
  if (file_path && !/^skill\.md$/i.test(file_path)) {
    const whole = await readSupportFile(skill, file_path, warnOnce(skills));
    const text = clipMiddle(whole, MAX_SKILL_LENGTH);
    return { text, seenFiles: await asSeen(resolve(skill.folder, file_path), (now) => now === text) };
  }
  if (!skill.isForModel) throw new Error(`Only the user may load this skill, with /${skill.name}.`);
  const text = await loadSkill(skills, skill, signal);
  // The model is shown no front matter but the name and the description, and no placeholder.
  const isAllShown = (now: string) => {
    const { fields, body } = splitFrontMatter(now);
    return text.includes(`>\n${body}\n`) && Object.keys(fields).every((key) => key === 'name' || key === 'description');
  };
  return { text, seenFiles: await asSeen(skill.file, isAllShown) };
}

async function asSeen(named: string, isAllShown: (document: string) => boolean): Promise<SeenFile[]> {
  const path = await realpath(named);
  const bytes = await readFile(path);
  return [
    { path, version: versionOf(bytes), lines: isAllShown(decodeDocument(bytes, path).text) ? undefined : NO_LINES },
  ];
}

export async function requireSkill(skills: Skills, name: string): Promise<Skill> {
  const skill = findSkill(await skills.current(), name) ?? findSkill(await skills.rescan(), name);
  if (!skill) throw new Error(`There is no skill "${name}". skills_list names those that there are.`);
  return skill;
}
