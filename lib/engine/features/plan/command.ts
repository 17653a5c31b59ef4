import { requireCapabilities } from '../../../protocol/capabilities.js';
import { helpFor } from '../../../protocol/commands.js';
import type { CommandHandler } from '../../commands/command.js';
import { lastEntry } from '../../agent/conversation.js';
import type { PlanMode } from './plan-mode.js';
import { planRequest } from './request.js';

const MAX_SLUG = 40;

export const plan: CommandHandler<'plan', PlanMode> = ({ session, args, caller }, own) => {
  const { permissions, log } = session;
  if (args.verb === 'off') return permissions.mode === 'plan' ? own.leave() : 'Plan mode is not on.';
  const { task = '' } = args;
  const open = own.current;
  if (!task && open) {
    own.offerNext();
    return `Planning, in ${open.path}.`;
  }
  if (!task && !lastEntry(log.branch, 'user')) return helpFor('plan');

  const path = `.hermes/plans/${stamp(own.now())}-${slugOf(task || log.header.title)}.md`;
  // Accepting would end a plan mode that this command did not begin.
  if (!open && permissions.mode === 'plan') {
    requireCapabilities(caller.capabilities, ['session:approve']);
    own.mayEndPlanMode = path;
  }
  const message = planRequest(task || 'the task that this conversation is about', path);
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
