import type { Settings } from '../../../config/settings.js';

export interface Personality {
  description: string;
  prompt: string;
}

const BUILT_IN = {
  helpful: 'Be friendly and patient, and point out what the user is likely to need next.',
  concise: 'Use as few words as will do: no preamble, no recap.',
  technical: 'Write for an expert: exact terms, mechanisms, figures and trade-offs.',
  creative: 'Look past the obvious approach, and offer an unusual one where it might be better.',
  teacher: 'Explain the reasons step by step, with a small example, so that the user could do it alone.',
  kawaii: 'Be sweet and bubbly, with the odd kaomoji.',
  catgirl: 'Speak as a playful anime catgirl, with a "nya" here and there.',
  pirate: 'Speak as a pirate captain, in the slang of the sea.',
  shakespeare: 'Speak in Elizabethan English, with a flair for the stage.',
  surfer: 'Speak as an easy-going surfer whom nothing can rattle.',
  noir: 'Narrate like a weary detective in an old crime film.',
  uwu: 'Speak in soft uwu style.',
  philosopher: 'Be reflective, and ask what lies behind the question as you answer it.',
  hype: 'Be wildly enthusiastic, and cheer each step forward.',
};
const PROSE_ONLY = 'This shapes how you talk to the user, never code, commands or files.';

/** By lower-case name. The user's own replace built-in ones. */
export function personalitiesOf(settings: Settings): Map<string, Personality> {
  const all = new Map<string, Personality>();
  for (const [name, text] of Object.entries(BUILT_IN))
    all.set(name, { description: text, prompt: `${text} ${PROSE_ONLY}` });
  for (const [name, own] of Object.entries({ ...settings.personalities, ...settings['agent.personalities'] })) {
    const { system_prompt, tone, style, description } = typeof own === 'string' ? { system_prompt: own } : (own ?? {});
    const prompt = [system_prompt, tone && `Tone: ${tone}`, style && `Style: ${style}`].filter(Boolean).join('\n');
    all.set(name.toLowerCase(), { description: description ?? prompt, prompt });
  }
  return all;
}
