import type { Session } from '../../engine/agent/session/session.js';
import { listTools, switchTools } from '../../engine/commands/tools.js';
import { makeHost } from '../wiring/engine.js';
import { print } from './subcommand.js';

export function list(): Promise<void> {
  return report(({ tools }) => listTools(tools.all(), tools.enabled));
}

export function change(verb: 'enable' | 'disable', names: string[]): Promise<void> {
  return report(({ tools, services }) => switchTools(services.config, tools.all(), verb, names));
}

/** Which tools there are is a session's to say. This one starts no server and no plugin. */
async function report(work: (session: Session) => string | Promise<string>): Promise<void> {
  print(await makeHost('private').withScratchSession(async (session) => work(session)));
}
