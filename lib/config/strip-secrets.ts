// The secrets in the text of a config.yaml, for copies that leave the machine.
import { isAlias, isMap, isScalar, isSeq, type Scalar, visit } from 'yaml';
import { findInCredentialLine } from '../base/secrets/by-place.js';
import { replaced } from '../base/secrets/found.js';
import { findInSetting, type SettingSecret } from '../base/secrets/in-settings.js';
import { REDACTED } from '../base/secrets/redact.js';
import { withoutLoneReturns } from './config-file.js';
import { readYaml } from './yaml.js';

export interface WrittenValue {
  names: string[];
  text: string;
  secrets: SettingSecret[];
}

/** Every value with its secrets. One that an alias repeats is judged in each of its places. */
export function readValues(yamlText: string) {
  const document = readYaml(withoutLoneReturns(yamlText));
  const values = new Map<Scalar, WrittenValue>();
  const resolved = (node: unknown) => (isAlias(node) ? node.resolve(document) : node);
  const seen = new Map<unknown, Set<string>>();
  function walk(written: unknown, names: string[], previous?: unknown): void {
    const [node, before] = [resolved(written), resolved(previous)];
    if (isScalar(node)) {
      const text = node.source ?? '';
      const value = values.get(node) ?? { names, text, secrets: [] };
      if (node.value !== null)
        value.secrets.push(...findInSetting(text, { names, before: isScalar(before) && before.source }));
      return void values.set(node, value);
    }
    // Aliases can form a circle.
    const places = seen.get(node) ?? new Set();
    if (places.has(names.at(-1) ?? '')) return;
    seen.set(node, places.add(names.at(-1) ?? ''));
    if (isSeq(node)) node.items.forEach((item, at) => walk(item, names, node.items[at - 1]));
    for (const { key, value } of isMap(node) ? node.items : [])
      walk(value, isScalar(key) && typeof key.value === 'string' ? [...names, key.value] : names);
  }
  walk(document.contents, []);
  return { document, values };
}

/**
 * A value that is a secret is emptied, and one that holds a secret gets a mark in its place. `hide` sees to prose and
 * comments. All else stays as it is written. Throws for text that is not YAML, whose structure tells nothing.
 */
export function withoutSecrets(yamlText: string, hide: (text: string) => string) {
  const { document, values } = readValues(yamlText);
  if (document.errors.length > 0) throw new Error('it is not valid YAML, so its secrets cannot be told');
  const changed = new Set<string>();
  let text = '';
  let done = 0;
  const copyUpTo = (end: number) => {
    text += yamlText.slice(done, end).replace(/#.*/g, (comment) => {
      const kept = hide(replaced(comment, secretsInComment(comment), REDACTED));
      if (kept !== comment) changed.add('a comment');
      return kept;
    });
  };
  visit(document, {
    Scalar(_, node) {
      const [start = done, end = done] = node.range ?? [];
      const [source, value] = [yamlText.slice(start, end), values.get(node)];
      const kept = value && cleaned(value, hide);
      const isChanged = value && kept !== value.text;
      if (isChanged) changed.add(value.names.join('.'));
      copyUpTo(start);
      text += isChanged ? JSON.stringify(kept) + source.slice(source.trimEnd().length) : source;
      done = end;
    },
  });
  copyUpTo(yamlText.length);
  return { text, changed: [...changed] };
}

function cleaned({ text, secrets }: WrittenValue, hide: (text: string) => string): string {
  const rest = hide(replaced(text, secrets, REDACTED));
  return rest === REDACTED && text !== REDACTED ? '' : rest;
}

/** A setting that was commented out. In a sentence, a word after "key:" is none. */
function secretsInComment(comment: string) {
  const [lead, name = '', value = ''] = /^#[\s#]*(?:- )?(?:([\w-]+): +)?(?=(.*))/.exec(comment) ?? [''];
  const isOneValue = /^(\S+|["'[].*|Bearer \S+)\s*(#.*)?$/.test(value);
  const inValue = isOneValue ? findInSetting(value.trimEnd().replaceAll(',', ' '), { names: [name || 'args'] }) : [];
  return [
    ...inValue.map(({ start, end }) => ({ start: lead.length + start, end: lead.length + end })),
    ...findInCredentialLine(comment, 'config.yaml').filter(({ markedFrom }) => markedFrom === undefined),
  ];
}
