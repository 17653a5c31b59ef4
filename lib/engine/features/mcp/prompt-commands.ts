// A server's prompts as slash commands.
import { RequestError } from '../../../protocol/errors.js';
import { messageOf } from '../../../base/errors.js';
import { oneLine } from '../../../base/sanitize.js';
import { takeTypedWord, unquote } from '../../../base/shell-words.js';
import type { Prompts } from '../../agent/prompts.js';
import type { AddedCommand } from '../../commands/command.js';
import type { ListedPrompt } from './catalog.js';
import { qualifiedNames } from './names.js';
import { promptResult, tidy } from './results.js';
import type { Server } from './server.js';

const MAX_MESSAGE = 200_000;

export function commandsOf(server: Server, prefix: string, prompts: Pick<Prompts, 'askForWork'>): AddedCommand[] {
  const listed = (server.context.entry.tools.prompts && server.catalog?.prompts) || [];
  const names = qualifiedNames(
    prefix,
    listed.map(({ name }) => name),
    (name) => name.toLowerCase(),
  );
  return listed.map((prompt) => {
    const name = names.get(prompt.name) ?? '';
    const usage = oneLine(prompt.arguments.map((each) => (each.required ? each.name : `[${each.name}]`)).join(' '));
    return {
      name,
      family: 'MCP prompts',
      usage,
      summary: oneLine(tidy(prompt.description, 200)) || `A prompt of ${server.context.name}`,
      async run(arg, signal) {
        const params = { name: prompt.name, arguments: readArguments(prompt, arg, `/${name} ${usage}`.trim()) };
        const result = await server.request('prompts/get', params, { signal, prompts }).catch((error: unknown) => {
          throw new RequestError('invalid_params', messageOf(error), 'arg');
        });
        const { text, images } = await promptResult(result, MAX_MESSAGE);
        const notice = images && 'The images of this prompt were left out.';
        return { type: 'send', message: text, display: `/${name} ${arg}`.trim(), notice };
      },
    };
  });
}

/** `name=value` goes to that argument. Other words fill the rest in order, and the last takes all that are left. */
function readArguments(prompt: ListedPrompt, arg: string, form: string): Record<string, string> {
  const names = prompt.arguments.map(({ name }) => name);
  const values = new Map<string, string>();
  const words: string[] = [];
  for (let rest = arg, word; rest;) {
    const [named = '', name = ''] = /^([\w.-]+)=/.exec(rest) ?? [];
    const isNamed = names.includes(name);
    [word, rest] = takeTypedWord(isNamed ? rest.slice(named.length) : rest);
    const value = /^['"]/.test(word) ? unquote(word) : word;
    if (isNamed) values.set(name, value);
    else words.push(value);
  }
  const open = names.filter((name) => !values.has(name));
  for (const name of open) {
    if (words.length > 0) values.set(name, words.splice(0, name === open.at(-1) ? Infinity : 1).join(' '));
  }
  const missing = prompt.arguments.find(({ name, required }) => required && !values.has(name));
  if (!missing && words.length === 0) return Object.fromEntries(values);
  const problem = missing ? `${oneLine(missing.name)} is missing` : 'There are too many arguments';
  throw new RequestError('invalid_params', `${problem}. Use ${form}`, 'arg');
}
