import { UsageError } from '../../base/errors.js';
import { serveEditor } from '../../headless/acp/server.js';
import { EXIT } from '../../protocol/conventions.js';
import { type ChatOptions, viewerOf } from '../chat/chat.js';
import { runChat } from '../chat/scripted.js';
import { localEngines } from '../engines/private.js';
import type { RunOptions } from '../program/run-options.js';

const EDITORS_OWN = {
  z: '-z',
  query: '-q',
  image: '--image',
  bg: '--bg',
  continue: '-c',
  resume: '-r',
  worktree: '-w',
  demo: '--demo',
  jsonSchema: '--json-schema',
  resultJson: '--result-json',
};

export function acp(options: ChatOptions & RunOptions): Promise<number> {
  const [, flag] = Object.entries(EDITORS_OWN).find(([name]) => name in options) ?? [];
  if (flag)
    throw new UsageError(`The editor chooses the folder, session and prompt, and takes the output; drop ${flag}.`);
  return runChat(async (chosen) => {
    await serveEditor(localEngines({ demo: false }), viewerOf(chosen));
    return EXIT.success;
  }, options);
}
