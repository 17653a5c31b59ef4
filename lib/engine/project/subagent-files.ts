// Subagent definitions. Ours and Claude Code's have one format.
import { basename } from 'node:path';
import { isRecord } from '../../base/json.js';
import { oneLine } from '../../base/sanitize.js';
import type { Brought, Problem } from './found.js';
import { textOf } from './front-matter.js';
import { type MarkdownFile, readMarkdownFiles, unknownKeys } from './markdown-files.js';

// With the spellings that skills and commands use, since a limit must not be lost to a slip.
const ALLOWING = ['tools', 'allowedTools', 'allowed-tools', 'allowed_tools'];
const DISALLOWING = ['disallowedTools', 'disallowed-tools', 'disallowed_tools'];
const KNOWN = ['name', 'description', 'model', 'color', ...ALLOWING, ...DISALLOWING];
const TOOL = /[^\s,()[\]"']+(?:\([^)]*\)?)?/g;

export interface SubagentDefinition {
  name: string;
  description: string;
  prompt: string;
  /** Missing for all that its parent has. */
  tools: string[] | undefined;
  disallowedTools: string[];
  /** It gets only tools that change nothing. */
  isReadOnly: boolean;
  model: string | undefined;
}

export interface SubagentFile extends Brought {
  definition?: SubagentDefinition;
}

export async function readSubagentFiles(folder: string, fence: string): Promise<SubagentFile[]> {
  return (await readMarkdownFiles(folder, fence)).map(readSubagent);
}

function readSubagent(file: MarkdownFile): SubagentFile {
  const { path, fields, body, problemAt } = file;
  const name = oneLine(textOf(fields.name) || basename(path).slice(0, -'.md'.length));
  const description = oneLine(textOf(fields.description));
  const fault = file.broken ?? faultIn(file, description);
  if (fault) return { path, kind: 'subagent', offers: [], problems: [fault], isUnusable: true };

  const listed = (keys: string[]) =>
    keys.flatMap((key) => [fields[key]].flat().flatMap((item) => textOf(item).match(TOOL) ?? []));
  const [allowed, disallowed] = [listed(ALLOWING), listed(DISALLOWING)];
  const isPart = (tool: string) => tool.includes('(');
  const partsIn = (keys: string[]) =>
    keys.flatMap((key) =>
      listed([key])
        .filter(isPart)
        .map((tool) => problemAt(key, `${tool} names part of a tool, so all of that tool is left out`)),
    );
  const isReadOnly = fields.permissionMode === 'plan';
  const model = oneLine(textOf(fields.model)) || undefined;
  const hasUsualMode = isReadOnly || fields.permissionMode === 'default';
  return {
    path,
    kind: 'subagent',
    offers: [`Offer the subagent ${name}${model && model !== 'inherit' ? `, on the model ${model}` : ''}`],
    problems: [
      ...partsIn([...ALLOWING, ...DISALLOWING]),
      ...unknownKeys(file, hasUsualMode ? [...KNOWN, 'permissionMode'] : KNOWN),
    ],
    definition: {
      name,
      description,
      prompt: body,
      tools: allowed.length > 0 ? allowed.filter((tool) => !isPart(tool)) : undefined,
      disallowedTools: disallowed.map((tool) => tool.replace(/\(.*/s, '')),
      isReadOnly,
      model,
    },
  };
}

/** One whose limits cannot be read or kept is not offered at all. */
function faultIn({ fields, problemAt }: MarkdownFile, description: string): Problem | undefined {
  // One without any front matter is more likely a README.
  const isMinor = Object.keys(fields).length === 0;
  if (!description)
    return { ...problemAt('description', 'it needs a description, by which the model chooses it'), isMinor };
  const isOdd = (item: unknown) => typeof item !== 'string';
  const odd = [...ALLOWING, ...DISALLOWING].find((key) => [fields[key] ?? []].flat().some(isOdd));
  if (odd) return problemAt(odd, `${odd} must be a list of names`);
  const isGuarded = isRecord(fields.hooks) ? 'PreToolUse' in fields.hooks : /PreToolUse/.test(textOf(fields.hooks));
  return isGuarded ? problemAt('hooks', 'its own hooks guard its calls, and do not run here') : undefined;
}
