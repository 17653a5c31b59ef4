import { UsageError } from '../../base/errors.js';
import { Connection } from '../../client/connection.js';
import { EXIT } from '../../protocol/conventions.js';
import type { Params } from '../../protocol/methods.js';
import { localEngines } from '../engines/private.js';
import { launchFolder } from '../options.js';
import { print, warn } from '../output.js';

const CLASHES = {
  z: '-z',
  query: '-q',
  json: '--json',
  continue: '-c',
  resume: '-r',
  image: '--image',
  demo: '--demo',
  worktree: '-w',
};

/** The task gets an engine of its own, which has this shell's variables, and ends when the work does. */
export async function startInBackground(
  options: Partial<Record<keyof typeof CLASHES, unknown>> & { bg?: string },
  choices: Omit<Params<'rows.start'>, 'text' | 'cwd'>,
): Promise<number> {
  const { bg: text } = options;
  const [, clash] = Object.entries(CLASHES).find(([name]) => options[name as keyof typeof CLASHES] !== undefined) ?? [];
  if (clash) throw new UsageError(`--bg starts a new session and returns at once; drop ${clash}.`);
  if (!text?.trim()) throw new UsageError('The task is empty; give one as in hermes-tui --bg "Fix the login test".');
  const task = { ...choices, text, cwd: launchFolder() };
  const { stream } = localEngines({ demo: false }).start();
  try {
    const { session_id, notes } = await new Connection(stream, { onEvent() {}, onClose() {} }).request(
      'rows.start',
      task,
    );
    for (const note of notes) warn(note);
    print(session_id);
    return EXIT.success;
  } finally {
    stream.destroy();
  }
}
