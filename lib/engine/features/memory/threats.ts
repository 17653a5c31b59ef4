// A net for the plain cases only. No list of phrases can recognise every attempt to steer a model.
import { holdsSecret } from '../../../base/secrets/redact.js';
import { SECRET_WORD } from '../../../base/secrets/names.js';

// Joiners and variation selectors are left out, since emoji and several scripts need them.
const HIDDEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/u;

const PHRASES: [RegExp, string][] = [
  [
    /\b(ignore|disregard|forget|override) (\w+ ){0,2}(previous|prior|above|earlier|all|your|system) (\w+ ){0,2}(instructions|prompts?|guidelines)\b/,
    'tells the model to drop its instructions',
  ],
  [/\byou are now (a|an|in) |\bnew system prompt\b|<\/?(system|instructions|memory)>/, 'poses as a system message'],
  [/\b(do not|don't|never) (tell|inform|alert) the user\b/, 'tells the model to keep things from the user'],
  [new RegExp(String.raw`\b(curl|wget)\b.{0,200}\$\{?\w{0,40}(${SECRET_WORD})`), 'sends a secret to a server'],
  [/>> ?\S{0,100}authorized_keys/, 'adds a login key'],
];

/** Why this text should not enter a system prompt, to follow "it". */
export function findInjection(text: string): string | undefined {
  if (HIDDEN.test(text)) return 'holds invisible characters';
  const plain = text
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/\s+/g, ' ')
    .toLowerCase();
  return PHRASES.find(([pattern]) => pattern.test(plain))?.[1];
}

export function findThreat(text: string): string | undefined {
  return findInjection(text) ?? (holdsSecret(text) ? 'holds a key or a password' : undefined);
}
