import { type Command, COMMAND_FAMILIES } from '../../protocol/commands.js';
import { columns } from '../../text/columns.js';
import type { CommandHandler } from './command.js';

export const help: CommandHandler = ({ arg }) => {
  const sections = Object.entries<Command[]>(COMMAND_FAMILIES).flatMap(([family, commands]) => {
    const rows = commands.map(describe).filter((row) => row.join(' ').toLowerCase().includes(arg.toLowerCase()));
    return rows.length > 0 ? [`${family}\n${columns(rows, '  ')}`] : [];
  });
  return sections.join('\n\n') || `No command mentions "${arg}".`;
};

function describe({ name, usage, aliases, summary }: Command): string[] {
  const also = aliases.length > 0 ? ` (also /${aliases.join(', /')})` : '';
  return [`/${name}`, `${usage ? `${usage}: ` : ''}${summary}${also}`];
}
