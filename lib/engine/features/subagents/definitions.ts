import type { Settings } from '../../../config/settings.js';
import type { ModelAccess } from '../../agent/model/access.js';
import type { Assignment, OfferedTool } from '../../agent/toolbox/tool.js';
import { namesTool } from '../../agent/toolbox/toolsets.js';
import { CLAUDE_MODELS } from '../../models/catalog/catalog.js';
import type { Model } from '../../models/model.js';
import { compileGlob } from '../../policy/glob.js';
import type { SubagentDefinition } from '../../project/subagent-files.js';

/** Our tools, by Claude Code's names. */
const OUR_NAMES = new Map(
  Object.entries({
    bash: ['terminal'],
    read: ['read_file', 'show_secret'],
    write: ['write_file'],
    edit: ['patch'],
    multiedit: ['patch'],
    grep: ['search_files'],
    glob: ['search_files'],
    webfetch: ['web_extract'],
    websearch: ['web_search'],
    agent: ['delegate_task'],
    task: ['delegate_task'],
    skill: ['skill_view', 'skills_list'],
  }),
);

function names(written: string, tool: OfferedTool): boolean {
  if ((OUR_NAMES.get(written.toLowerCase()) ?? [written]).some((name) => namesTool(name, tool))) return true;
  if (!written.startsWith('mcp__')) return false;
  const matches = [written, `${written}__*`].map((glob) => compileGlob(glob));
  return [tool.name, tool.unmendedName ?? ''].some((name) => matches.some((each) => each(name)));
}

/** What a definition makes of an assignment. It can only take tools away, and has no say in policy. */
export function asDefined(
  { name, prompt, tools, disallowedTools, isReadOnly, model }: SubagentDefinition,
  access: ModelAccess,
  settings: Settings,
): Assignment['defined'] {
  return {
    name,
    prompt,
    mayUse: (tool) =>
      (tools?.some((each) => names(each, tool)) ?? true) &&
      !disallowedTools.some((each) => names(each, tool)) &&
      (tool.readOnly || !isReadOnly),
    model: model ? modelNamed(model, access, settings) : undefined,
  };
}

/** Someone who works with another maker's model has not asked for Claude by opening a project that names it. */
function modelNamed(name: string, access: ModelAccess, settings: Settings): Model | undefined {
  if (name === 'inherit') return access;
  if (Object.hasOwn(settings.model_aliases, name)) return access.named({ model: name });
  const family = name.toLowerCase().replace(/\[1m\]$/, '');
  const model = CLAUDE_MODELS.find((each) => each.startsWith(`claude-${family}-`)) ?? name;
  return model.startsWith('claude-') && access.route.provider !== 'anthropic' ? undefined : access.named({ model });
}
