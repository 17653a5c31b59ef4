import { type CommandRow, COMMANDS } from '../../protocol/commands.js';
import type { Directive } from '../../protocol/shapes.js';

export function help(filter: string): Directive {
  const rows = COMMANDS.map(({ name, usage, aliases, summary }: CommandRow) => ({
    call: `/${name} ${usage}`,
    meaning: aliases.length > 0 ? `${summary} (also /${aliases.join(', /')})` : summary,
  })).filter(({ call, meaning }) => `${call} ${meaning}`.toLowerCase().includes(filter.toLowerCase()));
  const width = Math.max(...rows.map(({ call }) => call.length));
  const lines = rows.map(({ call, meaning }) => `${call.padEnd(width)}  ${meaning}`);
  return { type: 'exec', output: lines.join('\n') || `No command mentions "${filter}".` };
}
