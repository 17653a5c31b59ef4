// Secrets of many forms that open nothing. They are made at run time, so that no scanner takes them for a leak.
import { seeded } from './random.js';

const HEX = '0123456789abcdef';
const CAPITALS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const BASE62 = `${CAPITALS}${CAPITALS.toLowerCase()}0123456789`;
const WORDS = 'amber birch cedar delta ember fjord grove heron inlet juniper kelp lotus maple nectar otter'.split(' ');

export function dummies(seed) {
  const { pick } = seeded(seed);
  const chars = (length, alphabet = BASE62) => Array.from({ length }, () => pick(alphabet)).join('');
  const prefixed = (prefix, length, alphabet) => () => prefix.join('') + chars(length, alphabet);
  const armour = (side, kind) => `-----${side} ${kind} ${'KEY'}-----`;
  return {
    random: (length = 32) => chars(length),
    hex: (length = 32) => chars(length, HEX),
    password: () => `${chars(6)}!${chars(2, '23456789')}*${chars(5)}`,
    phrase: () => [...Array.from({ length: 3 }, () => pick(WORDS)), chars(5, 'aeioulmnr')].join('-'),
    tokens: {
      anthropic: prefixed(['sk', '-ant-api03-'], 95),
      openai: prefixed(['sk', '-proj-'], 120),
      stripe: prefixed(['sk', '_live_'], 24),
      github: prefixed(['gh', 'p_'], 36),
      githubFine: prefixed(['github', '_pat_'], 82),
      gitlab: prefixed(['gl', 'pat-'], 20),
      slack: prefixed(['xo', 'xb-1234567890-'], 24),
      npm: prefixed(['np', 'm_'], 36),
      pypi: prefixed(['py', 'pi-AgE'], 60),
      huggingFace: prefixed(['h', 'f_'], 34),
      aws: prefixed(['AK', 'IA'], 16, `${CAPITALS}234567`),
      google: prefixed(['AI', 'za'], 35),
      docker: prefixed(['dckr', '_pat_'], 27),
      vault: prefixed(['hv', 's.'], 90),
      databricks: prefixed(['da', 'pi'], 32, HEX),
      jwt: () => `ey${'J'}${chars(30)}.ey${'J'}${chars(50)}.${chars(43)}`,
    },
    privateKey(kind = 'RSA PRIVATE') {
      const body = [...Array.from({ length: 8 }, () => chars(32) + chars(32, `${BASE62}+/`)), `${chars(14)}==`];
      return { body, text: `${[armour('BEGIN', kind), ...body, armour('END', kind)].join('\n')}\n` };
    },
  };
}

/** Those of the secrets of which the text holds the whole, or any 12 characters past a token's well-known start. */
export function leakedIn(text, secrets) {
  const partsOf = (secret) => {
    const own = secret.length < 20 ? secret : secret.replace(/^.{0,15}[-_.](?=[^-]{16})/, '');
    if (own.includes('-')) return [own];
    return Array.from({ length: Math.max(1, own.length - 11) }, (_, at) => own.slice(at, at + 12));
  };
  return secrets.filter((secret) => partsOf(secret).some((part) => text.includes(part)));
}
