// The `hooks` of Claude Code's settings.
import { relative } from 'node:path';
import * as z from 'zod';
import { shellQuote } from '../../../base/escape.js';
import { isRecord } from '../../../base/json.js';
import { reveal } from '../../../base/sanitize.js';
import type { Brought, Problem } from '../found.js';
import type { JsonDocument } from './json-file.js';
import { scriptsOf } from './scripts.js';

const DEFAULT_SECONDS = 600;
const MAX_SECONDS = 86_400;
const LIST_OF_NAMES = /^[\w\s|,-]+$/;

const EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'UserPromptSubmit',
  'Stop',
  'SubagentStop',
  'SessionStart',
  'SessionEnd',
] as const;
/** Hooks that only hear of something, and so guard nothing. */
const ONLY_HEAR = /^(Notification|(Pre|Post)Compact|SubagentStart)$/;
export type ClaudeEvent = (typeof EVENTS)[number];

const Matcher = z.string().trim();
const Handler = z.object(
  {
    type: z.literal('command', 'only hooks of the type "command" run here'),
    command: z.string('command must be text').trim().min(1, 'command is empty'),
    args: z.array(z.string('args must be a list of texts'), 'args must be a list of texts').optional(),
    if: z.string('if must be a rule').optional(),
    async: z.boolean().catch(false),
    timeout: z.number().positive().max(MAX_SECONDS).catch(DEFAULT_SECONDS),
  },
  'a hook must be an object',
);
export type Handler = z.output<typeof Handler>;

export interface ClaudeHook {
  event: ClaudeEvent;
  /** For a tool's name, or whatever else the event is told apart by. */
  matches: (name: string) => boolean;
  /** Missing for a guard that we cannot run, whose calls then ask. */
  handler: Handler | undefined;
  /** Where it runs, and `CLAUDE_PROJECT_DIR`. */
  folder: string;
  label: string;
  offer: string;
  /** The project's files that it names. */
  scripts: string[];
  runsProjectCode: boolean;
}

export interface HookFile extends Brought {
  hooks: ClaudeHook[];
}

export function readHooks(document: JsonDocument, folder: string, root: string): HookFile | undefined {
  const { path, value } = document;
  if (value.hooks === undefined || value.hooks === null) return undefined;
  const problems: Problem[] = [];
  const note = (keys: (string | number)[], reason: string, isMinor = false): [] => {
    problems.push({ line: document.lineOf('hooks', ...keys), reason: reveal(reason), isMinor });
    return [];
  };

  function hookOf(event: ClaudeEvent, matcher: string, handler?: Handler): ClaudeHook {
    const words = handler ? [handler.command, ...(handler.args ?? [])] : [];
    const label = reveal(handler?.args ? words.map(shellQuote).join(' ') : (handler?.command ?? `in ${path}`));
    const { named, version } = scriptsOf(words, folder, root);
    const conditions = [
      matcher && `for ${matcher}`,
      handler?.if && `if ${handler.if}`,
      relative(root, folder) && `in ${relative(root, folder)}`,
    ];
    const when = reveal([event, ...conditions].filter(Boolean).join(' '));
    const offer = handler
      ? `Run at ${when}: ${label}${version && ` [version ${version}]`}`
      : `Ask at ${when}, in place of a hook that cannot run here`;
    const matches = matcherOf(matcher) ?? (() => true);
    return { event, matches, handler, folder, label, offer, scripts: named, runsProjectCode: version !== '' };
  }

  function readGroup(event: ClaudeEvent, group: unknown, keys: (string | number)[]): ClaudeHook[] {
    const { matcher: written, hooks: handlers } = isRecord(group) ? group : {};
    const matcher = Matcher.safeParse(written ?? '').data;
    const fault = (at: (string | number)[], reason: string) => {
      note(at, `${event}: ${reason}`);
      return event === 'PreToolUse' ? [hookOf(event, matcher ?? '')] : [];
    };
    if (!Array.isArray(handlers)) return fault(keys, 'each entry needs a list "hooks"');
    if (matcher === undefined || !matcherOf(matcher)) return fault(keys, 'its matcher is no regular expression');
    return handlers.flatMap((each, index) => {
      const { data, error } = Handler.safeParse(each);
      return data ? hookOf(event, matcher, data) : fault([...keys, 'hooks', index], error.issues[0]?.message ?? '');
    });
  }

  const hooks = !isRecord(value.hooks)
    ? note([], 'hooks must be an object of events')
    : Object.entries(value.hooks).flatMap(([name, groups]) => {
        const event = EVENTS.find((each) => each === name);
        if (!event) return note([name], `there is no ${name} event here, so its hooks never run`, ONLY_HEAR.test(name));
        if (!Array.isArray(groups)) return readGroup(event, groups, [name]);
        return groups.flatMap((group, index) => readGroup(event, group, [name, index]));
      });
  const offers = [...new Set(hooks.map(({ offer }) => offer))];
  return { path, kind: 'hooks', offers, problems, isUnusable: hooks.length === 0, hooks };
}

/** Plain names must match whole, and a regular expression anywhere. */
function matcherOf(matcher: string): ((name: string) => boolean) | undefined {
  if (!matcher || matcher === '*') return () => true;
  if (LIST_OF_NAMES.test(matcher)) return (name) => matcher.split(/\s*[|,]\s*/).includes(name);
  try {
    const pattern = new RegExp(matcher);
    return (name) => pattern.test(name);
  } catch {
    return undefined;
  }
}
