// A command that may outlive the program. It writes to a file there, outside the link's folder, which we follow.
import { dirname } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { OpenedCommand } from '../running-command.js';
import type { Link } from './link.js';
import { newMark } from './shell.js';
import { LOST_STATUS } from './terminal.js';
import { words } from './words.js';

const FOLLOW_MS = 250;
const MOST_AT_ONCE = 1024 * 1024;
/** Past this, the file starts again. */
const LARGEST_FILE = 64 * 1024 * 1024;

/** `folder` holds the command's script. */
export async function openKept(link: Link, folder: string, signal: AbortSignal): Promise<OpenedCommand['pty']> {
  const own = `${dirname(link.facts.folder)}/hermes-tui-kept-${newMark().slice(0, 6)}`;
  const file = `${own}/output.log`;
  let isSpared = false;
  const { shell, pid } = await link.newWorker(signal, () => isSpared);
  const made = await shell.ask(`mkdir -m 700 ${words([own, folder])} && : >${words([file])}`);
  if (made.status !== 0) {
    shell.end();
    throw new Error(`Nothing ran: ${made.errors}`);
  }

  const decoder = new StringDecoder();
  let listener: ((text: string) => void) | undefined;
  let position = 0;
  let reading = Promise.resolve();
  let isOver = false;
  const follow = () =>
    (reading = reading.then(async () => {
      const read = `tail -c +${position + 1} ${words([file])} | head -c ${MOST_AT_ONCE}`;
      const restarts = position > LARGEST_FILE;
      const reply = isOver ? undefined : await link.tell(restarts ? `${read}; : >|${words([file])}` : read);
      if (!reply) return;
      position = restarts ? 0 : position + reply.output.length;
      listener?.(decoder.write(reply.output));
    }));
  const keepFollowing = () => {
    if (!isOver) setTimeout(() => void follow().then(keepFollowing), FOLLOW_MS).unref();
  };

  let markReturned!: (status: number) => void;
  const returned = new Promise<number>((resolve) => (markReturned = resolve));
  const exited = shell.ended.then(() => {
    if (!isOver)
      listener?.(`\n[The link to ${link.transport.name} was lost. The command may go on there, writing to ${file}]\n`);
    isOver = true;
    markReturned(LOST_STATUS);
  });
  const leave = () => {
    isOver = true;
    shell.end();
  };
  return {
    pid,
    returned,
    exited,
    kept: {
      file,
      place: link.transport.name,
      leave,
      spare() {
        isSpared = true;
        void link.reap('forget', pid);
      },
    },
    write() {},
    begin(onText) {
      listener = onText;
      keepFollowing();
      const load = ['.launch', '.script'].map((name) => `eval "$(<${words([`${folder}/${name}`])})"`).join('; ');
      const run = `(trap '' HUP; exec -c ${words([link.facts.bash, '--norc', '-c', load, 'bash'])}) >>${words([file])} 2>&1`;
      shell.ask(run).then(
        ({ status }) => follow().then(() => markReturned(status)),
        () => {},
      );
    },
    end() {
      if (isOver) return;
      isSpared = false;
      leave();
      void link.tell(`rm -rf ${words([own, folder])}`);
    },
  };
}
