import * as z from 'zod';

const DEFAULT_SECONDS = 60;
const MAX_SECONDS = 300;

export const HOOK_NAMES = [
  'pre_tool_call',
  'post_tool_call',
  'pre_llm_call',
  'post_llm_call',
  'pre_api_request',
  'post_api_request',
  'on_session_start',
  'on_session_end',
  'on_session_finalize',
  'on_session_reset',
  'subagent_stop',
  'pre_command',
] as const;

const ShellHookSetting = z.object({
  command: z.string().trim().min(1),
  matcher: z.string().refine(isPattern).nullish(),
  timeout: z.coerce
    .number()
    .positive()
    .nullish()
    .transform((seconds) => Math.min(seconds ?? DEFAULT_SECONDS, MAX_SECONDS)),
  fail_closed: z.union([z.boolean(), z.stringbool()]).nullish(),
});
export type ShellHookSetting = z.infer<typeof ShellHookSetting>;

const HookList = z.array(ShellHookSetting).nullish();
const lists = Object.fromEntries(HOOK_NAMES.map((name) => [name, HookList]));

/** Hermes has events and sections here that we lack, so other keys are no error. */
export const HookSettings = z.looseObject(lists as Record<(typeof HOOK_NAMES)[number], typeof HookList>);
type HookSettings = z.infer<typeof HookSettings>;

export function listHooks(hooks: HookSettings | undefined) {
  return HOOK_NAMES.flatMap((event) => (hooks?.[event] ?? []).map((hook) => ({ ...hook, event })));
}

export function unknownEvents(hooks: HookSettings | undefined): string[] {
  return Object.keys(hooks ?? {}).filter((name) => Array.isArray(hooks?.[name]) && !Object.hasOwn(lists, name));
}

export function matcherOf(pattern: string): RegExp {
  return new RegExp(`^(?:${pattern})$`);
}

/** No tool's name has a space, a quote or a comma: a pattern with one is a list gone wrong, and would match nothing. */
function isPattern(pattern: string): boolean {
  if (/[\s"']|,(?!\d*\})|^\[[^\]]*\]$/.test(pattern)) return false;
  try {
    return Boolean(matcherOf(pattern));
  } catch {
    return false;
  }
}
