import { requireCapabilities } from '../../../../protocol/capabilities.js';
import { badArguments } from '../../../../protocol/errors.js';
import { lastEntry } from '../../../agent/context/conversation.js';
import { MOA_MARK } from '../extension.js';
import { findPreset } from '../moa.js';
import type { CommandHandler } from '../../../commands/command.js';
import { driverOf } from './shared.js';

const MAX_SLUG = 40;

export const plan: CommandHandler = async ({ session, arg, caller }) => {
  const driver = await driverOf(session);
  const { permissions, log } = session;
  const open = driver.plan.isOpen ? driver.work.plan : undefined;
  if (!arg && open) {
    driver.plan.offerNext();
    return `Planning, in ${open.path}.`;
  }
  if (!arg && !lastEntry(log.branch, 'user')) return 'Usage: /plan TASK, as in: /plan add a --dry-run flag';
  // Accepting would end a plan mode that this command did not begin.
  if (!open && permissions.mode === 'plan') requireCapabilities(caller.capabilities, ['session:approve']);

  const { mode } = permissions.choices;
  const path = `.hermes/plans/${stamp(driver.now())}-${slugOf(arg || log.header.title)}.md`;
  driver.plan.withdraw();
  driver.work.plan = { path, earlier_mode: open ? open.earlier_mode : mode === 'plan' ? null : mode };
  session.choose({ mode: 'plan' });
  driver.save();
  const message = `Plan this, and do not carry it out: ${arg || 'the task that this conversation is about'}

Read what you need first. Then write the plan to ${path}, with the goal, your assumptions, the approach, small steps that name their files, the tests, and the risks. End with a short summary. The user will then be asked whether to accept it; keep any revisions in the same file.`;
  return { type: 'send', message, display: `/plan ${arg}`.trim() };
};

export const moa: CommandHandler = ({ session, arg }) => {
  const preset = findPreset(session);
  const usage = 'Usage: /moa PROMPT. Several models advise, and one acts on their advice, for one turn.';
  if (typeof preset === 'string') {
    if (arg) throw badArguments(preset);
    return `${usage}\n${preset}`;
  }
  if (arg) return { type: 'send', message: arg + MOA_MARK, display: `/moa ${arg}` };
  const { model } = session;
  const advisers = preset.reference_models.map((spec) => model.named(spec).id).join(', ');
  const actor = preset.aggregator ? model.named(preset.aggregator) : model;
  return `${usage}\nPreset ${preset.name}: advice from ${advisers}; ${actor.id} acts.`;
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
