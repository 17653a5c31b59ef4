import { findHome } from '../../config/home.js';
import { runKanban } from '../../engine/features/board/verbs.js';
import { EXIT } from '../../protocol/exit-codes.js';
import type { ChatOptions } from '../chat/chat.js';
import { launchFolder } from '../launch-folder.js';
import { print, warn } from '../output.js';

export async function kanban(words: string[], options: ChatOptions): Promise<number> {
  let exitCode: number = EXIT.success;
  // The program's own --json takes the word wherever it stands.
  const { output } = await runKanban(options.json ? [...words, '--json'] : words, {
    home: findHome(),
    cwd: launchFolder(),
    prefix: 'hermes-tui kanban',
    warn,
    async dispatch(board, order) {
      exitCode = await (await import('./kanban-dispatch.js')).dispatch(board, order, options);
      return '';
    },
  });
  if (output) print(output);
  return exitCode;
}
