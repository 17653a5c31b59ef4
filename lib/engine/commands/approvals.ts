import { saveSetting } from '../../config/settings/save.js';
import { badArguments } from '../../protocol/errors.js';
import { columns } from '../../base/columns.js';
import { reveal } from '../../base/sanitize.js';
import { clipEnd } from '../../base/clip.js';
import type { ApprovalRequest } from '../../protocol/shapes.js';
import { addFolder } from '../agent/session/added-folders.js';
import type { Session } from '../agent/session/session.js';
import { type CommandCall, type CommandHandler, confirm } from './command.js';

const MEANINGS = {
  manual: 'reads and read-only commands run; everything else asks',
  smart: 'workspace edits and sandboxed commands run too; destructive ones ask',
  plan: 'reads run and a plan may be written; everything else is refused',
  off: 'nothing asks; only the floor and deny rules hold',
};
const MAX_REASON_LENGTH = 280;
const NOTHING_WAITS = 'No approval is waiting.';

export const approvals: CommandHandler<'approvals'> = async (call) => {
  const { args } = call;
  if (args.verb === 'list') return describe(call.session);
  if (args.verb === 'revoke') return revoke(call.session, args.grant);
  if (args.verb !== 'plan') return saveMode(call, args.verb, args.yes);
  call.session.choose({ mode: 'plan' });
  return `Plan mode, for this session only: ${MEANINGS.plan}.`;
};

const addDir: CommandHandler<'add-dir'> = ({ session, args: { folder } }) => {
  if (folder) return `Added ${reveal(addFolder(session, folder))} to the workspace, for this session.`;
  return reveal(session.permissions.foldersInReach.join('\n')) || 'No folder has been added.';
};

export { addDir as 'add-dir' };

export const yolo: CommandHandler<'yolo'> = async ({ session, args: { state } }) => {
  // Broken settings are reported by whatever needs their rules.
  await session.permissions.project.readSettings().catch(() => {});
  const isOn = state ? state === 'on' : session.permissions.bypass === null;
  session.permissions.ownBypass = isOn ? 'command' : undefined;
  session.choose({ refuses_bypass: !isOn });
  const { refusedBypass } = session.permissions;
  // It must not come into force unseen once that file changes.
  if (refusedBypass) session.permissions.ownBypass = undefined;
  return refusedBypass ?? (isOn ? `Asking is off for this session: ${MEANINGS.off}.` : 'Asking is on again.');
};

async function describe({ permissions }: Session): Promise<string> {
  await permissions.project.refresh();
  const { mode, bypass } = permissions;
  const grants = permissions.grants.all;
  const rows = permissions.writtenRules.map(({ effect, text, written, source }) => [effect, written ?? text, source]);
  // One of Claude Code's may be several of ours.
  const rules = [...new Map(rows.map((row) => [row.join(), row])).values()];
  const numbered = grants.map(({ scope, rule }, index) => [
    `${index + 1}.`,
    rule,
    scope === 'always' ? 'always, in this project' : 'this session',
  ]);
  return [
    `Mode: ${mode} (${MEANINGS[mode]})${bypass ? `\nAsking is switched off by ${bypass}.` : ''}`,
    rules.length > 0
      ? `Rules\n${columns(rules, '  ')}`
      : 'No rules. Write them under approvals.allow, .ask and .deny in config.yaml.',
    grants.length > 0
      ? `Grants (/approvals revoke N)\n${columns(numbered, '  ')}`
      : 'No grants. The keys s and a in the dialog make them.',
  ].join('\n\n');
}

async function revoke({ permissions }: Session, which: string): Promise<string> {
  const grants = permissions.grants.all;
  if (grants.length === 0) return 'There are no grants to revoke.';
  const chosen = grants.filter(({ rule }, index) => ['all', String(index + 1), rule].includes(which));
  if (chosen.length === 0)
    throw badArguments(`Give a number from 1 to ${grants.length}, as /approvals lists them, or "all".`);
  for (const grant of chosen) await permissions.grants.revoke(grant);
  return chosen.map(({ rule }) => `Revoked ${rule}`).join('\n');
}

async function saveMode(call: CommandCall, mode: 'manual' | 'smart' | 'off', isConfirmed = false): Promise<string> {
  const { session } = call;
  const { config } = session.services;
  const question = `Every later session will run commands and edits without asking, and so will Hermes Agent, which also reads ${config.home.config}.`;
  const title = 'Switch approvals off for good?';
  if (mode === 'off' && !isConfirmed && !(await confirm(call, { title, question, loosens: true }))) {
    return 'Nothing was changed.';
  }
  await switchMode(session, mode);
  return `Saved ${mode}: ${MEANINGS[mode]}.`;
}

export async function switchMode(session: Session, mode: 'manual' | 'smart' | 'off'): Promise<void> {
  await saveSetting(session.services.config, 'approvals.mode', mode);
  session.permissions.ownBypass = undefined;
  session.choose({ mode: null, refuses_bypass: mode !== 'off' });
}

/** For clients that have no dialog, as /deny is. */
export const approve: CommandHandler<'approve'> = ({ session, args: { all, scope: wanted = 'once' } }) => {
  const lines = waiting(session, Boolean(all)).map((request) => {
    const choice = request.choices.includes(wanted) ? wanted : 'once';
    session.prompts.answer(request.prompt_id, { kind: 'choice', choice });
    const scope =
      choice === 'once'
        ? 'once'
        : `${choice === 'always' ? 'always' : 'for this session'}, as ${request.rules.join(', ')}`;
    return `Allowed ${scope}: ${reveal(request.command)}`;
  });
  return lines.join('\n') || NOTHING_WAITS;
};

export const deny: CommandHandler<'deny'> = ({ session, args: { all, reason = '' } }) => {
  const lines = waiting(session, Boolean(all)).map(({ prompt_id, command }) => {
    session.prompts.answer(prompt_id, { kind: 'choice', choice: 'deny', reason: clipEnd(reason, MAX_REASON_LENGTH) });
    return `Denied: ${reveal(command)}`;
  });
  return lines.join('\n') || NOTHING_WAITS;
};

function waiting({ prompts }: Session, all: boolean): ApprovalRequest[] {
  return prompts.open.filter((prompt) => prompt.kind === 'approval').slice(0, all ? undefined : 1);
}
