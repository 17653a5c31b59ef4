import { UsageError } from '../../base/errors.js';
import { serveEditor } from '../../headless/acp/server.js';
import { type ChatOptions, viewerOf } from '../chat/chat.js';
import { localEngines } from '../engines/private.js';

const EDITORS_OWN = ['z', 'query', 'image', 'bg', 'continue', 'resume', 'worktree', 'demo'] as const;

export async function acp(options: ChatOptions): Promise<void> {
  const clash = EDITORS_OWN.find((name) => options[name] !== undefined);
  if (clash)
    throw new UsageError(
      `The editor chooses the folder, session and prompt; drop ${clash === 'z' ? '-' : '--'}${clash}.`,
    );
  await serveEditor(localEngines({ demo: false }), viewerOf(options));
}
