// The options for scripts and for one run. Only the whole program has them, so a plain start loads none of this.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../../base/errors.js';
import type { Mode } from '../../protocol/values.js';
import { repeated } from '../options.js';

export interface RunOptions {
  approvals?: Mode | 'off';
  allow?: string[];
  deny?: string[];
  maxCost?: number;
  appendSystemPrompt?: string;
  mcpConfig?: string[];
  set?: string[];
  jsonSchema?: string;
  resultJson?: boolean;
}

const TAKE_THEM = ['chat', 'agents', 'setup', 'acp'];

export function addRunOptions(program: Command): void {
  const before = program.options.length;
  program
    .addOption(
      new Option('--approvals <mode>', 'the approval mode for this run').choices(['manual', 'smart', 'plan', 'off']),
    )
    .option('--allow <rule>', 'allow this without asking, for this run; may be repeated', repeated)
    .option('--deny <rule>', 'never run this, for this run; may be repeated', repeated)
    .option('--max-cost <usd>', 'stop once this run has spent so many dollars, or where a price is unknown', dollars)
    .option('--append-system-prompt <text>', 'add this to the system prompt, for this run')
    .option('--mcp-config <file>', 'add the servers of a file like .mcp.json, for this run; may be repeated', repeated)
    .option('--set <key=value>', 'change a setting for this run; may be repeated', repeated)
    .option('--json-schema <file>', 'answer and exit, printing one JSON value that fits this schema')
    .option('--result-json', 'answer and exit, printing one JSON object with the answer, its cost and what changed');
  const own = program.options.slice(before);

  // A deny rule or a cap that is passed over in silence would be worse than none.
  program.hook('preAction', (_, command) => {
    const given = own.find((option) => program.getOptionValue(option.attributeName()) !== undefined);
    if (given && command !== program && !(command.parent === program && TAKE_THEM.includes(command.name())))
      throw new UsageError(`${given.long} is for a chat or -z, and "${command.name()}" does not take it.`);
  });
}

function dollars(text: string): number {
  const amount = /^\$?(\d+\.?\d*|\.\d+)$/.exec(text)?.[1];
  if (!Number(amount)) throw new InvalidArgumentError('It must be dollars above 0, such as 2.50');
  return Number(amount);
}
