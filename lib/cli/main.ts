// The whole program, with its subcommands.
import { EXIT } from '../protocol/conventions.js';
import { chat } from './chat/chat.js';
import { exitAfter } from './exit.js';
import { buildProgram } from './program/program.js';

void exitAfter(async () => {
  let exitCode: number = EXIT.success;
  await buildProgram(chat, (code) => (exitCode = code)).parseAsync();
  return exitCode;
});
