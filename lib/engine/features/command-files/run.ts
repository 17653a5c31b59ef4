import { dirname, resolve } from 'node:path';
import { clipMiddle } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { expandTilde } from '../../../base/paths.js';
import { abortable } from '../../../base/waiting.js';
import { RequestError } from '../../../protocol/errors.js';
import type { Directive } from '../../../protocol/shapes.js';
import type { Permissions } from '../../agent/approvals/permissions.js';
import type { Notify } from '../../agent/feed.js';
import type { Activity } from '../../agent/session/activity.js';
import { loadAttachments } from '../../agent/session/attachments.js';
import type { Agent } from '../../agent/turn/agent.js';
import type { ClaudePlace } from '../../project/claude/places.js';
import { namesOf } from '../../project/front-matter.js';
import { readMarkdownFile } from '../../project/markdown-files.js';
import type { LoadFilter } from '../../secrets/notes.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { fillTemplate, type Piece } from './template.js';

const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|([^\s`]*[^\s`.,;:!?)]))/g;
const MOST_FILES = 20;
const MAX_REASON_LENGTH = 2000;

interface Parts {
  log: SessionLog;
  permissions: Permissions;
  agent: Pick<Agent, 'runForMessage'>;
  activity: Activity;
  notify: Notify;
  secrets: LoadFilter;
}

export async function run(
  parts: Parts,
  { name, path, place }: { name: string; path: string; place: ClaudePlace },
  arg: string,
  signal: AbortSignal,
): Promise<Directive> {
  const { fields, body, broken } = await readMarkdownFile(path, place.fence);
  if (broken) throw unavailable(`${path}${broken.line ? `:${broken.line}` : ''}: ${broken.reason}.`);
  const variables = {
    CLAUDE_PROJECT_DIR: place.owner === 'user' ? parts.permissions.project.root : place.base,
    CLAUDE_SESSION_ID: parts.log.header.id,
    CLAUDE_SKILL_DIR: dirname(path),
  };
  const names = namesOf(fields.arguments).flatMap((each) => each.split(/\s+/));
  const pieces = fillTemplate(body, { arg, names, variables });
  const against = parts.permissions.project.claudePermissions.find(({ file }) => file.forbidsShellInCommands);
  if (against && pieces.some((piece) => 'command' in piece))
    throw unavailable(
      `/${name} was not sent: it runs a command, and ${against.file.path} sets disableSkillShellExecution.`,
    );
  try {
    const text = await withOutput(parts, pieces, name, signal);
    const { files, leftOut } = await mentionedFiles(parts, pieces);
    const notice = leftOut.join('\n') || undefined;
    return { type: 'send', message: [text, ...files].join('\n\n'), display: `/${name} ${arg}`.trim(), notice };
  } catch (error) {
    if (signal.aborted) return { type: 'exec', output: 'Cancelled.' };
    throw error;
  }
}

const unavailable = (message: string) => new RequestError('command_unavailable', message);

/** Its commands wait for the turn under way, as the message would. */
async function withOutput({ agent, activity }: Parts, pieces: Piece[], name: string, signal: AbortSignal) {
  const outputOf = async (command: string) => {
    const { state, text } = await agent.runForMessage(command, signal);
    if (state === 'succeeded') return text;
    const why = state === 'failed' ? `failed:\n${clipMiddle(text, MAX_REASON_LENGTH)}` : 'was not allowed to run.';
    throw unavailable(`/${name} was not sent: \`${command}\` ${why}`);
  };
  const assemble = async () => {
    let text = '';
    for (const piece of pieces) text += 'prose' in piece ? piece.prose : await outputOf(piece.command);
    return text;
  };
  if (pieces.every((piece) => 'prose' in piece)) return assemble();
  while (activity.current) await abortable(activity.current.ended, signal);
  return activity.occupy(`/${name}`, assemble);
}

/** The file's author named these, not the user, so only what could be read unasked goes along. */
async function mentionedFiles({ log, permissions, notify, secrets }: Parts, pieces: Piece[]) {
  const prose = pieces.flatMap((piece) => ('prose' in piece ? piece.prose : [])).join('\n');
  const { workspace } = permissions;
  await workspace.open();
  const locate = (name: string) => resolve(workspace.folder, expandTilde(name, workspace.home));
  const names = [...new Set([...prose.matchAll(MENTION)].map(([, quoted, bare = '']) => quoted ?? bare))];
  const files: string[] = [];
  const leftOut: string[] = [];
  for (const name of names) {
    if (((await workspace.files.kindAt(locate(name)).catch(() => undefined)) ?? 'folder') === 'folder') continue;
    try {
      if (files.length >= MOST_FILES) throw new Error(`A message takes ${MOST_FILES} files at most.`);
      const path = await workspace.files.resolve(locate(name));
      const { decision } = await permissions.judge('read_file', { kind: 'read', path }, 'manual');
      if (decision !== 'allow') throw new Error(decision === 'ask' ? 'Reading it would ask.' : 'A rule forbids it.');
      const [file] = await loadAttachments([{ path }], log, permissions, notify, secrets);
      if (file?.kind !== 'file') throw new Error('It is an image, which the model can read itself.');
      files.push(`<file name=${JSON.stringify(name)}>\n${file.text}\n</file>`);
    } catch (error) {
      leftOut.push(`@${name} was not attached. ${messageOf(error)}`);
    }
  }
  return { files, leftOut };
}
