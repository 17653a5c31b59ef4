import { isPreset, type Preset, PRESETS } from '../../protocol/presets.js';
import { compileGlob, hasWildcard } from './glob.js';
import { type HostPattern, parseHostPattern } from './hosts.js';

export type Effect = 'allow' | 'ask' | 'deny';

export type Target =
  /** `tool` is set for a bare word, which may name a tool as well as a program. */
  | { kind: 'command'; matches: (command: string) => boolean; tool?: (name: string) => boolean }
  | { kind: 'exact'; command: string; folder?: string | undefined }
  | { kind: 'verbatim'; command: string }
  /** With `isNamedOnly`, it does not speak about a change to a folder above. */
  | { kind: 'read' | 'write'; pattern: string; isNamedOnly?: boolean }
  | { kind: 'preset'; preset: Preset }
  | { kind: 'fetch'; hosts: HostPattern; onlyFor?: string }
  | { kind: 'tool'; tool: (name: string) => boolean };

export type Rule = Target & {
  effect: Effect;
  text: string;
  /** Where it is kept. A source that starts with `config`, or is a flag, means that the user wrote the rule by hand. */
  source: string;
  /** The rule of another program's that it was translated from. */
  written?: string;
  /** It asks in place of a rule that could not be read. This says why. */
  doubt?: string;
};

const FORMS =
  'a command such as `make test *`, exact(COMMAND), verbatim(TEXT), read(PATH), write(PATH), fetch(HOST), preset(NAME) or tool(NAME)';

export function parseRule(written: string, effect: Effect, source: string): Rule {
  const text = written.trim();
  const fail = (problem: string) => new Error(`The rule "${text}" ${problem}. Write ${FORMS}.`);
  if (!text) throw fail('is empty');
  const base = { effect, text, source };

  const form =
    /^([A-Za-z_]\w*)\((?!\))/.exec(text)?.[1] ?? /^(exact|verbatim|read|write|fetch|preset|tool)\(/.exec(text)?.[1];
  if (!form) return { ...base, ...commandTarget(text, effect) };

  const [, inner, folder] = /^\w+\((.*)\)(?: in (\/.*))?$/s.exec(text) ?? [];
  if (inner === undefined) throw fail('must end with a closing bracket');
  if (!inner.trim()) throw fail('has nothing between its brackets');
  if (form === 'exact') return { ...base, kind: 'exact', command: inner.trim(), folder };
  if (folder) throw fail('names a folder, which only exact(…) can');
  if (form === 'verbatim') return { ...base, kind: 'verbatim', command: inner.trim() };
  if (form === 'tool') {
    if (/\s/.test(inner.trim())) throw fail('has a space in the name of a tool');
    return { ...base, kind: 'tool', tool: textMatcher(inner.trim(), effect) };
  }
  if (form === 'preset') {
    const preset = inner.trim();
    if (!isPreset(preset)) throw fail(`names none of the presets, which are ${Object.keys(PRESETS).join(', ')}`);
    return { ...base, kind: 'preset', preset };
  }
  if (form === 'fetch') {
    const hosts = parseHostPattern(inner.trim());
    if (!hosts) throw fail('must name a host, such as example.com, *.example.com or localhost:3000');
    return { ...base, kind: 'fetch', hosts };
  }
  if (form !== 'read' && form !== 'write') throw fail(`has the unknown form ${form}(…)`);
  if (/^~[^/]/.test(inner)) throw fail('uses ~NAME, but only ~/ is understood');
  return { ...base, kind: form, pattern: inner.trim() };
}

export function textMatcher(glob: string, effect: Effect): (text: string) => boolean {
  const fold = (text: string) => (effect === 'allow' ? text : text.toLowerCase());
  // Commands are full of backslashes, so here they escape nothing; `[*]` is a plain star.
  const matches = compileGlob(fold(glob).replaceAll('\\', '\\\\'));
  return (text) => matches(fold(text));
}

function commandTarget(text: string, effect: Effect): Target {
  const plain = !hasWildcard(text);
  const word = !/\s/.test(text);
  const globs = [text];
  if (text.endsWith(' *')) globs.push(text.slice(0, -2));
  // `ls` means the program, and whoever denies `git push` also means `git push origin`.
  if (plain && (word || effect !== 'allow')) globs.push(`${text} *`);
  const matchers = globs.map((glob) => textMatcher(glob, effect));
  return {
    kind: 'command',
    matches: (command) => matchers.some((matches) => matches(command)),
    tool: word && (plain || text.startsWith('mcp_')) ? textMatcher(text, effect) : undefined,
  };
}

/** Wordings of Hermes's danger classes. The few that slip through are taken as exact commands, which nobody runs. */
const CLASS_LABEL =
  /^(recursive|delete in|script execution|shell command via|world\/other|SQL|pipe remote|overwrite|force kill|fork bomb|format filesystem|disk copy|write to|stop\/|kill all|execute remote|in-place edit)\b|\([a-z -]+ [a-z -]+\)$/;

/** Hermes's `command_allowlist`: exact commands and globs. Labels of whole danger classes grant nothing. */
export function allowlistRules(entries: readonly string[], source = 'config: command_allowlist'): Rule[] {
  return entries
    .map((entry) => entry.trim())
    .filter((text) => text && !CLASS_LABEL.test(text))
    .map((text) => ({
      effect: 'allow',
      text,
      source,
      ...(hasWildcard(text)
        ? { kind: 'command', matches: textMatcher(text, 'allow') }
        : { kind: 'exact', command: text }),
    }));
}

/** A bypass switches our own ask rules off, but not Claude Code's. */
export const outlastsBypass = (rule: Rule) =>
  rule.effect === 'deny' || (rule.effect === 'ask' && rule.written !== undefined);
export const isHandWritten = (rule: Rule) => /^(config|--)/.test(rule.source);
export const describeRule = (rule: Rule) => `${rule.written ?? rule.text} (${rule.source})`;
