// The program without its subcommands, which bring in the engine and with it most of the code.
import { createRequire } from 'node:module';
import { chat, type ChatOptions } from './chat/chat.js';
import { exitAfter } from './exit.js';
import { chatOptions, isPrompt, useProfile } from './options.js';

const options = readOptions();
if (options) void exitAfter(() => useProfile(options.profile).then(() => chat(options)));
else createRequire(import.meta.url)('./main.cjs');

/** Undefined for a subcommand, help or a mistake, which are for the whole program to answer. */
function readOptions(): (ChatOptions & { profile?: string }) | undefined {
  const command = chatOptions();
  try {
    const { operands, unknown } = command.parseOptions(process.argv.slice(2));
    const [query, ...more] = operands;
    const given = command.opts();
    if (unknown.length + more.length > 0) return undefined;
    if (query === undefined) return given;
    return isPrompt(query) && (given.z ?? given.query ?? given.bg) === undefined ? { ...given, query } : undefined;
  } catch {
    return undefined;
  }
}
