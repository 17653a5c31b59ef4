// Slips that are valid YAML, but would leave a guard matching nothing.
import { REPLACEMENT } from '../../base/decode.js';
import { isMapping } from '../../base/json.js';

const GUARDING_LISTS = [
  'approvals.deny',
  'approvals.ask',
  'agent.disabled_toolsets',
  'plugins.disabled',
  'provider_routing.only',
  'provider_routing.ignore',
  'security.website_blocklist.domains',
  'skills.disabled',
  'skills.platform_disabled.cli',
];
const GUARDS = [
  ...GUARDING_LISTS,
  'approvals.mode',
  'hooks.pre_tool_call',
  'platform_toolsets.cli',
  'provider_routing.data_collection',
  'terminal.backend',
  'terminal.env_type',
  'memory.write_approval',
  'skills.write_approval',
];
/** What is left of a key when its indentation is lost. Some, such as `mode`, could mean anything. */
const BARE_NAME = /^(deny|ask|disabled_toolsets|pre_tool_call|backend|env_type)$/;
const MISSPELT_RULES = /^ap+rov\w*\.(?:(deny|denied)|ask)\w*$/;
// In a rule for a command, `${NAME}` may be the shell's.
const UNFILLED = /^(?:(?:read|write|fetch|tool)\(.*)?(\$\{(?:env:)?\w+\})(?:$|.*\)$)/;

export const isGuardingList = (key: string) => GUARDING_LISTS.includes(key);

/** Completes "KEY …". */
export function flawInGuard(key: string, value: unknown): string | undefined {
  if (!/^(approvals|hooks)\b/.test(key) && !isGuardingList(key)) return undefined;
  if (JSON.stringify(value).includes(REPLACEMENT))
    return 'holds bytes that are not UTF-8; correct them, and save the file as UTF-8.';
  const entries = isGuardingList(key) && Array.isArray(value) ? value : [];
  const unfilled = entries.map((entry) => UNFILLED.exec(String(entry))?.[1]).find(Boolean);
  return unfilled && `holds ${unfilled}, which has no value here; write the value out.`;
}

/** A guard that is written where it is not read: with dots in one name, unindented, or misspelt. */
export function misplacedGuard(section: unknown, above: string[] = []): { names: string[]; meant: string } | undefined {
  for (const [name, value] of isMapping(section) ? Object.entries(section) : []) {
    const names = [...above, name];
    const meant = guardMeantBy(names.join('.').toLowerCase().replaceAll('-', '_'));
    const isEmpty = value === null || value === '' || (Array.isArray(value) && value.length === 0);
    if (meant && !isEmpty && names.join('\0') !== meant.replaceAll('.', '\0')) return { names, meant };
    const below = names.length < 3 && misplacedGuard(value, names);
    if (below) return below;
  }
  return undefined;
}

function guardMeantBy(key: string): string | undefined {
  const rules = MISSPELT_RULES.exec(key);
  if (rules) return rules[1] ? 'approvals.deny' : 'approvals.ask';
  return GUARDS.find((guard) => guard === key || (BARE_NAME.test(key) && guard.endsWith(`.${key}`)));
}
