// The far end of "agents --ssh": all of this profile's engines, over standard input and output.
import { Countdown } from '../../base/countdown.js';
import { folderOfEngines } from '../../client/engine-finder.js';
import { connectTo } from '../../client/sockets.js';
import { findHome } from '../../config/home.js';
import { Channels, encodeRelayed, onRelayMessages } from '../engines/channels.js';
import { localEngines } from '../engines/private.js';

// A link that has died unnoticed would keep engines from ending for hours.
const SILENCE_MS = 60_000;

export async function relay(): Promise<void> {
  const { stdin, stdout } = process;
  const channels = new Channels();
  const folder = folderOfEngines(findHome().sockets);
  const announce = () => stdout.write(encodeRelayed({ engines: folder.list() }));
  const stopWatching = folder.watch(announce);
  const silence = new Countdown(SILENCE_MS, () => stdin.destroy());
  stdout.on('error', () => stdin.destroy());
  channels.connect(stdout);
  announce();
  onRelayMessages(stdin, (message) => {
    const { channel, open, ping } = message;
    silence.restart();
    if (ping) stdout.write(encodeRelayed({ ping }));
    if (channel === undefined || open === undefined) return channels.take(message);
    const { stream: engine } = open === null ? localEngines({ demo: false }).start() : connectTo(open);
    const client = channels.stream(channel).on('close', () => engine.destroy());
    engine.on('error', () => {}).on('close', () => client.end(() => client.destroy()));
    client.pipe(engine).pipe(client, { end: false });
  });
  await new Promise((resolve) => stdin.on('end', resolve).on('close', resolve).on('error', resolve));
  silence.cancel();
  stopWatching();
  channels.disconnect();
}
