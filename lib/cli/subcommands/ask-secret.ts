import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '../../base/decode.js';

const MOST_DOTS = 20;

/** Typed without an echo, or piped in. Empty if the user backs out. */
export async function askSecret(name: string): Promise<string> {
  const { stdin, stderr } = process;
  if (!stdin.isTTY) return decodeText(await buffer(stdin)).text.trim();

  // With no output of its own, it edits the line and shows nothing.
  const editor = createInterface({ input: stdin, terminal: true, historySize: 0 });
  const draw = () => stderr.write(`\r${name}: ${'*'.repeat(Math.min(editor.line.length, MOST_DOTS))}\x1b[K`);
  stderr.write('Paste or type the value, then press Enter. It is not shown.\n');
  draw();
  stdin.on('keypress', draw);
  const typed = await new Promise<string>((resolve) => {
    editor.on('line', resolve).on('close', () => resolve(''));
    editor.on('SIGCONT', () => editor.resume());
  });
  stdin.off('keypress', draw);
  editor.close();
  stderr.write('\n');
  return typed.trim();
}
