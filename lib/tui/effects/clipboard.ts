// Loaded on the first copy.
import { spawn } from 'node:child_process';

const PATIENCE_MS = 3000;
// Terminals drop longer sequences, or print their ends.
const MAX_OSC_BYTES = 750_000;

export interface ClipboardAccess {
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  writeToTerminal(output: string): void;
}

function programsFor({ env, platform }: ClipboardAccess): string[][] {
  // Under SSH a program would fill the clipboard of the wrong machine.
  if (env.SSH_CONNECTION || env.SSH_TTY) return [];
  if (platform === 'darwin') return [['pbcopy']];
  const x11 = [
    ['xclip', '-selection', 'clipboard'],
    ['xsel', '--clipboard', '--input'],
  ];
  return [...(env.WAYLAND_DISPLAY ? [['wl-copy']] : []), ...(env.DISPLAY ? x11 : [])];
}

/** In a session of its own the program has no terminal, and may outlive the screen to keep serving the text. */
function feed([program = '', ...args]: string[], text: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  return new Promise((resolve) => {
    // pbcopy reads its input by the locale.
    const child = spawn(program, args, {
      env: program === 'pbcopy' ? { ...env, LC_ALL: 'en_US.UTF-8' } : env,
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    const timer = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS);
    const settle = (succeeded: boolean) => {
      clearTimeout(timer);
      resolve(succeeded);
    };
    child.on('error', () => settle(false)).on('exit', (code) => settle(code === 0));
    // How the program ends says whether it worked.
    child.stdin.on('error', () => undefined).end(text);
  });
}

/** Resolves with what to tell the user. */
export async function copyToClipboard(text: string, what: string, access: ClipboardAccess): Promise<string> {
  const { env } = access;
  for (const program of programsFor(access)) if (await feed(program, text, env)) return `Copied ${what}`;
  const bytes = Buffer.from(text);
  if (bytes.length > MAX_OSC_BYTES) return "Too long for the terminal's clipboard; /save writes a file";
  access.writeToTerminal(`\x1b]52;c;${bytes.toString('base64')}\x07`);
  // By default tmux ignores that sequence from its panes, but sends its own.
  if (env.TMUX) await feed(['tmux', 'load-buffer', '-w', '-'], text, env);
  return `Sent ${what} to the terminal's clipboard`;
}
