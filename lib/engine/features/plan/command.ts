import { requireCapabilities } from '../../../protocol/capabilities.js';
import { helpFor } from '../../../protocol/commands.js';
import type { CommandHandler } from '../../commands/command.js';
import { lastEntry } from '../../agent/conversation.js';
import type { PlanMode } from './plan-mode.js';

const MAX_SLUG = 40;

export const plan: CommandHandler<'plan', PlanMode> = ({ session, args: { task = '' }, caller }, own) => {
  const { permissions, log } = session;
  const open = own.current;
  if (!task && open) {
    own.offerNext();
    return `Planning, in ${open.path}.`;
  }
  if (!task && !lastEntry(log.branch, 'user')) return helpFor('plan');
  // Accepting would end a plan mode that this command did not begin.
  if (!open && permissions.mode === 'plan') requireCapabilities(caller.capabilities, ['session:approve']);

  const path = `.hermes/plans/${stamp(own.now())}-${slugOf(task || log.header.title)}.md`;
  own.begin(path);
  const message = `Plan this, and do not carry it out: ${task || 'the task that this conversation is about'}

Read what you need first. Then write the plan to ${path}, with the goal, your assumptions, the approach, small steps that name their files, the tests, and the risks. End with a short summary. The user will then be asked whether to accept it; keep any revisions in the same file.`;
  return { type: 'send', message, display: `/plan ${task}`.trim() };
};

/** As 2026-01-31_093000, in the local zone. */
function stamp(epochMs: number): string {
  const local = new Date(epochMs - new Date(epochMs).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replaceAll(':', '').replace('T', '_');
}

function slugOf(text: string): string {
  const words = text.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return words.slice(0, MAX_SLUG).replace(/^-|-$/g, '') || 'plan';
}
