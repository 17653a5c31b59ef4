import { realFolder } from '../../base/real-folder.js';
import { accessSync, constants, openSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { isatty, ReadStream } from 'node:tty';
import { launchFolder } from '../options.js';
import { logError } from '../output.js';
import { UsageError } from '../../base/errors.js';
import type { OtherHost } from '../../client/all-sessions.js';
import type { SessionTarget } from '../../client/session-link.js';
import type { Wishes } from '../../headless/one-shot.js';
import type { Params } from '../../protocol/methods.js';
import { type ReasoningLevel, worktreeHolding } from '../../protocol/conventions.js';
import { localEngines } from '../engines/private.js';

export interface ChatOptions {
  query?: string;
  z?: string;
  quiet?: boolean;
  oneshot?: boolean;
  json?: boolean;
  continue?: string | true;
  resume?: string | true;
  bg?: string;
  model?: string;
  provider?: string;
  reasoning?: ReasoningLevel;
  maxTurns?: number;
  image?: string[];
  toolsets?: string[];
  skills?: string[];
  addDir?: string[];
  yolo?: boolean;
  acceptHooks?: boolean;
  ignoreRules?: boolean;
  safeMode?: boolean;
  checkpoints?: boolean;
  worktree?: string | true;
  demo?: boolean;
  plain?: boolean;
  /** From the options that only the whole program has. */
  forRun?: Pick<Params<'session.create'>, 'overrides' | 'mcp_servers'>;
  wishes?: Wishes;
  /** The slash command that the screen opens with. */
  command?: string;
  /** Their sessions are listed too. */
  hosts?: OtherHost[];
}

/** Chooses between the screen and one-shot mode. Resolves with the exit code. */
export async function chat(options: ChatOptions): Promise<number> {
  refuseClashes(options);
  if (options.bg !== undefined) return (await import('./background.js')).startInBackground(options, viewerOf(options));
  const { demo = false, json = false } = options;
  if (demo) requireTemporaryFolder();
  const given = options.z ?? options.query;
  const piped = isatty(0) ? undefined : await (await import('./piped-input.js')).readPipedInput(Boolean(given?.trim()));
  const prompt = [given, piped?.text].filter((part) => part?.trim()).join('\n\n');
  const attachments = options.image?.map((path) => ({ path: resolve(launchFolder(), path), mime: 'image/*' }));

  const wantsOneShot = options.z !== undefined || options.quiet || options.oneshot || json;
  // The screen has no way to take input that comes late, and waits for none.
  const input = wantsOneShot ? undefined : openKeyboard();
  if (input) piped?.late?.ignore();
  const picks = options.resume === true;
  if (picks && (!input || prompt))
    throw new UsageError('-r alone opens a picker, with no prompt; name a session, which "sessions list" shows.');
  const tree =
    options.worktree &&
    (input || prompt) &&
    (await (await import('./worktree.js')).enterNewWorktree(options.worktree, given));
  if (input) {
    const { runScreen } = await import('../../tui/run.js');
    return runScreen({
      engines: localEngines,
      hosts: options.hosts,
      target: targetOf(options, false),
      demo,
      plain: options.plain,
      prompt: prompt || undefined,
      command: picks ? '/resume' : options.command,
      attachments,
      input,
      logError,
      onTurnEnd: KEEP_COMPILED_CODE,
      onLeave: leaveWorktree,
    });
  }

  if (!prompt) {
    const cause = wantsOneShot || given !== undefined ? 'The prompt is empty' : 'The screen needs a terminal';
    throw new UsageError(`${cause}; to get one answer, run hermes-tui -z "PROMPT".`);
  }
  const { runOneShot } = await import('../../headless/one-shot.js');
  return runOneShot({
    engines: localEngines({ demo }),
    target: targetOf(options, true),
    ...options.wishes,
    typed: given ?? '',
    piped: piped?.text ?? '',
    late: piped?.late,
    attachments,
    json,
  }).finally(() => {
    piped?.late?.ignore();
    return tree && leaveWorktree(tree);
  });
}

function refuseClashes({ z, query, resume, continue: latest, demo, model, provider, worktree }: ChatOptions): void {
  if (worktree && (latest || resume || demo))
    throw new UsageError('-w starts a new session; drop -c, -r and --demo, or resume and type /worktree new.');
  if (z !== undefined && query !== undefined) throw new UsageError('-z and -q both give the prompt; use one.');
  if (latest && resume !== undefined) throw new UsageError('-c and -r both choose the session; use one.');
  if (demo && (latest || resume || model || provider))
    throw new UsageError('The demo has its own session and model; drop -c, -r, -m and --provider.');
  for (const [flag, name] of Object.entries({
    '-m': model,
    '--provider': provider,
    '-r': resume,
    '-c': latest,
    '-w': worktree,
  })) {
    if (typeof name === 'string' && !name.trim()) throw new UsageError(`${flag} was given an empty name.`);
  }
}

/** Undefined without a terminal. */
export function openKeyboard(): ReadStream | undefined {
  if (!isatty(1)) return undefined;
  if (isatty(0)) return process.stdin;
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    return undefined;
  }
}

export function viewerOf(options: ChatOptions) {
  return {
    model: options.model,
    provider: options.provider,
    reasoning: options.reasoning,
    max_turns: options.maxTurns,
    toolsets: options.toolsets,
    skills: options.skills,
    add_dirs: options.addDir?.map((folder) => realFolder(folder, launchFolder())),
    yolo: options.yolo,
    accept_hooks: options.acceptHooks,
    ignore_rules: options.ignoreRules,
    safe_mode: options.safeMode,
    checkpoints: options.checkpoints,
    ...options.forRun,
  };
}

function targetOf(options: ChatOptions, unattended: boolean): SessionTarget {
  const viewer = { ...viewerOf(options), unattended };
  const named = options.resume === true ? undefined : (options.resume ?? options.continue);
  if (named === true) return { method: 'session.resume', params: { ...viewer, latest: true, cwd: launchFolder() } };
  if (named === 'latest') return { method: 'session.resume', params: { ...viewer, latest: true } };
  if (named) return { method: 'session.resume', params: { ...viewer, session_id: named } };
  return { method: 'session.create', params: { ...viewer, cwd: options.demo ? undefined : launchFolder() } };
}

function requireTemporaryFolder(): void {
  try {
    accessSync(tmpdir(), constants.W_OK | constants.X_OK);
  } catch {
    throw new UsageError(`The demo cannot write to ${tmpdir()}; set TMPDIR to a writable folder.`);
  }
}

/** Says where unsaved work is, if the session that was left worked in a worktree. */
export async function leaveWorktree(cwd: string): Promise<void> {
  const tree = worktreeHolding(cwd);
  if (tree) await (await import('./worktree.js')).reportUnsaved(tree);
}
