// Copy this folder to ~/.hermes/tui/plugins/notes. It keeps notes in NOTES.md, in the session's folder.
import { appendFile, readFile } from 'node:fs/promises';

const add = (text) => appendFile('NOTES.md', `- ${text}\n`);

async function list() {
  const text = await readFile('NOTES.md', 'utf8').catch(() => '');
  return text.match(/(?<=^- ).+/gm) ?? [];
}

/** @type {import('hermes-tui/plugin').Plugin} */
export default function notes(hermes) {
  hermes.command({
    name: 'note',
    usage: '[text]',
    description: 'Keep a note, or choose one to work on',
    async run(args, { choose, send }) {
      if (args) return add(args).then(() => 'Noted.');
      const kept = await list();
      if (kept.length === 0) return 'No notes yet; try /note some text.';
      const chosen = await choose('Which note should the agent work on?', kept.slice(-20));
      if (!chosen) return 'Nothing was chosen.';
      await send(`Work on this note: ${chosen}`);
      return 'Sent.';
    },
  });

  hermes.tool({
    name: 'add_note',
    description: 'Keep a note about something to do later.',
    parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    run: ({ text }) => add(text).then(() => 'Noted.'),
  });

  hermes.hook('pre_tool_call', ({ tool_name, tool_input }) =>
    tool_name === 'write_file' && String(tool_input.path).endsWith('NOTES.md')
      ? { decision: 'block', reason: 'Use add_note, so that earlier notes are kept.' }
      : undefined,
  );
}
