import { inClient, inEngine, REPORT } from './row.js';

export const HOUSEKEEPING_COMMANDS = [
  inEngine('insights', '[days] [--source S]', 'Chart the use of the last 30 days, or as many as given', REPORT),
  inEngine('autoprune', '[on|off|later|status]', 'Delete sessions that have lain unused for 90 days', {
    midTurn: true,
  }),
  inEngine('debug', '', 'Write a redacted report to a local file; nothing is uploaded'),
  inEngine('voice', '[on|off|tts|status]', 'Dictate messages, and have replies spoken, through your own commands', {
    verdict: (arg) => (arg.toLowerCase() === 'tts' ? 'refused' : 'control'),
    hint: 'Speech plays on the client: use /voice tts on the screen, or pipe text to "hermes-tui voice speak".',
  }),
  inClient('export', '[profile] [-o file]', 'Archive a profile, without its secrets', {
    hint: 'Run "hermes-tui profile export".',
  }),
  inClient('import', 'archive [--name N]', 'Make a new profile from an archive', {
    hint: 'Run "hermes-tui profile import ARCHIVE".',
  }),
  inClient(
    'snapshot',
    '[create [label] | restore id | prune [N]]',
    'Keep copies of sessions, settings, keys and jobs',
    {
      aliases: ['snap'],
      hint: 'Run "hermes-tui backup".',
    },
  ),
];

/** Hermes Agent's commands that need its hosted services. They are not listed, and each says what there is instead. */
export const NOT_OFFERED = new Map([
  ...['codex-runtime', 'codex_runtime'].map(
    (name) => [name, "Turns always run in this program's own engine; /model chooses the model."] as const,
  ),
  ...['hatch', 'generate-pet'].map(
    (name) => [name, 'There are no mascots here; /skin changes how the screen looks.'] as const,
  ),
]);
