// Python and bash are asked to parse the text from their input. Neither runs it, nor starts in the project.
import { jsonIn } from '../../../../base/json.js';
import * as z from 'zod';
import { runPiped } from '../../../process/piped.js';
import { ownProgram } from '../own-programs.js';
import type { Problem } from '../problem.js';

export interface Place {
  root: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

const COMPILE = `import sys
try: compile(sys.stdin.buffer.read().decode(), 'edit', 'exec', dont_inherit=True)
except SyntaxError as e:
  import json; print(json.dumps([sys.version_info[1], e.lineno or 1, e.offset or 1, e.msg]))`;
const Refusal = z.tuple([z.number(), z.number(), z.number(), z.string()]);

/** The project may be written for a later Python than the one installed: each minor version, and what it brought. */
const LATER_SYNTAX: [number, RegExp][] = [
  [10, /^\s*(match .*:|with \()/],
  [11, /^\s*except\s*\*|[[:]\s*\*/],
  [12, /^\s*(type \w+.*=|((async )?def|class) \w+\[)|\b(f|rf|fr)["'].*\{|f-string/im],
  [13, /^\s*(type|(async )?def|class) \w+\[.*=/],
  [14, /\b(t|rt|tr)["']|^\s*except\*? [\w.]+,/],
  [15, /^\s*lazy (import|from) /],
];

async function ask(name: string, args: string[], input: string, { root, env, signal }: Place) {
  const program = ownProgram(name, env, root);
  if (!program) throw new Error(`${name} is not installed`);
  let stdout = '';
  const launch = { argv: [program, ...args], cwd: '/', env: { ...env, LANG: 'C' } };
  const { stderr } = await runPiped(launch, (text) => (stdout += text), signal, { input });
  signal.throwIfAborted();
  return { stdout, stderr };
}

export async function parsePython(text: string, place: Place): Promise<Problem | undefined> {
  const { stdout } = await ask('python3', ['-I', '-S', '-c', COMPILE], text, place);
  const refusal = Refusal.safeParse(jsonIn(stdout)).data;
  if (!refusal) return undefined;
  const [minor, line, column, message] = refusal;
  const source = `${text.split('\n')[line - 1]}\n${message}`;
  const isOfLayout = /indent|never closed/.test(message);
  if (!isOfLayout && LATER_SYNTAX.some(([since, form]) => minor < since && form.test(source))) return undefined;
  return { line, column, message: `${message} (Python 3.${minor})` };
}

export async function parseShell(text: string, place: Place): Promise<Problem | undefined> {
  const { stderr } = await ask('bash', ['--norc', '-O', 'extglob', '-n'], text.replaceAll('\r\n', '\n'), place);
  const [, line, message] = /: line (\d+): (?:warning: (?=here-document))?(?!warning)(.*)/.exec(stderr) ?? [];
  return message ? { line: Number(line), message } : undefined;
}
