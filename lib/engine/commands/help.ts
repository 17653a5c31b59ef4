import { COMMAND_FAMILIES, parseInvocation } from '../../protocol/commands.js';
import { columns } from '../../text/columns.js';
import type { CommandHandler } from './command.js';

interface Listed {
  name: string;
  usage: string;
  summary: string;
  aliases?: readonly string[];
}

export const help: CommandHandler = ({ arg, session }) => {
  const families = new Map(Object.entries<Listed[]>(COMMAND_FAMILIES));
  for (const added of session.addedCommands) {
    if (!parseInvocation(added.name).command)
      families.set(added.family, [...(families.get(added.family) ?? []), added]);
  }
  const sections = [...families].flatMap(([family, commands]) => {
    const rows = commands.map(describe).filter((row) => row.join(' ').toLowerCase().includes(arg.toLowerCase()));
    return rows.length > 0 ? [`${family}\n${columns(rows, '  ')}`] : [];
  });
  return sections.join('\n\n') || `No command mentions "${arg}".`;
};

function describe({ name, usage, aliases = [], summary }: Listed): string[] {
  const also = aliases.length > 0 ? ` (also /${aliases.join(', /')})` : '';
  return [`/${name}`, `${usage ? `${usage}: ` : ''}${summary}${also}`];
}
