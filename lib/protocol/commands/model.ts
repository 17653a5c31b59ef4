import { choice, flag, integer, optional, phrase, text, toggle, value, word } from '../../base/grammar/parameters.js';
import { REASONING_LEVELS, SERVICE_TIERS } from '../conventions.js';
import { type Family, LOOSENS } from './spec.js';

const level = { ...choice(REASONING_LEVELS), label: 'LEVEL' };
const global = toggle('Also save it for new sessions');

const dollars = value('AMOUNT', 'an amount in dollars above 0', (given) =>
  /^\$?(\d{1,9}(\.\d*)?|\.\d+)$/.test(given) ? Number(given.replace('$', '')) || undefined : undefined,
);

export const CONTEXT = {
  compress: {
    summary: 'Summarise the older conversation to make room',
    aliases: ['compact'],
    verbs: {
      '': { summary: 'Summarise, keeping most about a topic', args: { topic: optional(phrase('TOPIC')) } },
      here: {
        summary: 'Keep only the last N exchanges, by default 2',
        args: { kept: optional(integer('N', 0)) },
        example: '3',
      },
    },
    flags: {
      preview: toggle('Only say what would go', { reports: true }),
      dryRun: toggle('The same as --preview', { reports: true, isHidden: true }),
    },
  },
  context: {
    summary: "Show what fills the model's window",
    aliases: ['ctx'],
    args: { all: optional(choice(['all'], { full: 'all', details: 'all' })) },
    reports: true,
  },
  usage: {
    summary: "Show this session's tokens, cache hits and cost",
    reports: true,
    lacks: { reset: "A provider's limits cannot be reset from here; /topup raises this session's own cap." },
  },
  topup: {
    summary: "Show spend against the cap, or raise this session's cap",
    args: { amount: optional(dollars) },
    example: '5',
    reports: 'alone',
    needs: LOOSENS,
    midTurn: true,
  },
  personality: {
    summary: 'List personalities, or choose one',
    verbs: {
      '': { summary: 'Choose one for every session; alone, list them', args: { name: optional(phrase('NAME')) } },
      none: { summary: 'Go back to the usual voice', aliases: ['default', 'neutral'], orText: true },
    },
  },
} satisfies Family;

export const MODEL = {
  model: {
    summary: 'Choose the model',
    args: { name: optional(value('NAME', "a model's name", (name) => (name.startsWith('-') ? undefined : name))) },
    flags: {
      provider: flag(word('NAME'), 'Use this provider'),
      reasoning: flag(level, 'Set how hard it thinks'),
      once: toggle('For the next turn only'),
      session: toggle('For this session, as is usual', { isHidden: true }),
      global,
      refresh: toggle('Ask the provider for its models', { reports: true }),
    },
    reports: 'alone',
  },
  reasoning: {
    summary: 'Set how hard the model thinks',
    verbs: {
      '': { summary: `One of ${REASONING_LEVELS.join(', ')}; alone, show it`, args: { level: optional(level) } },
      reset: { summary: "Drop this session's level" },
      show: { summary: 'Show its thinking in the chat', aliases: ['on'] },
      hide: { summary: 'Hide its thinking', aliases: ['off'] },
      full: { summary: 'Show all of each thought', aliases: ['all'] },
      clamp: { summary: 'Show only the first ten lines of each', aliases: ['collapse', 'short'] },
    },
    flags: { global },
    midTurn: true,
  },
  fast: {
    summary: "Use the provider's fast tier",
    args: { tier: optional(choice([...SERVICE_TIERS, 'status'], { on: 'fast', off: 'normal' })) },
    flags: { global },
  },
  'codex-runtime': {
    summary: 'Say what runs the turns, which is always this program',
    aliases: ['codex_runtime'],
    args: { runtime: optional(choice(['auto'], { off: 'auto', default: 'auto', disable: 'auto', hermes: 'auto' })) },
    lacks: {
      'on codex enable codex_app_server':
        "Turns cannot run in Codex, since your rules would not see its calls; /model chooses OpenAI's models.",
    },
    reports: true,
  },
  image: {
    summary: 'Attach an image to the next message',
    verbs: {
      '': { summary: 'Attach this file', args: { path: optional(phrase('PATH')) } },
      clear: { summary: 'Drop what is attached', orText: true },
    },
    runsIn: 'client',
  },
  login: {
    summary: 'Enter an API key, masked, and save it to .env',
    // As text, so that no error repeats a key that was typed here.
    args: { provider: optional(text('PROVIDER')) },
    flags: { setup: toggle('Choose the provider and the model too, and save them') },
    midTurn: true,
  },
} satisfies Family;
