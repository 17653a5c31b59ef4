import type { Capability } from '../../protocol/capabilities.js';
import type { Method, Params } from '../../protocol/methods.js';

const READ = 'session:read';
const SUBMIT = 'session:submit';
const CONTROL = 'session:control';
const APPROVE = 'session:approve';

/** Any other parameter of a resume changes the session. */
const ONLY_LOOKING = ['session_id', 'title', 'latest', 'live', 'cwd', 'unattended'];

const when = (condition: unknown, capability: Capability) => (condition ? [capability] : []);

/** Only plan mode is sure to be no looser than the session's own, and any setting may name a command. */
const overridesLoosen = ({ overrides = {}, mcp_servers = {} }: Params<'session.create' | 'session.resume'>) =>
  (overrides.approvals ?? 'plan') !== 'plan' ||
  overrides.allow?.length ||
  overrides.settings?.length ||
  Object.keys(mcp_servers).length;

/** What each method takes. Whatever runs a command or loosens policy also takes the right to approve. */
export const NEEDS: { [M in Method]: Capability[] | ((params: Params<M>) => Capability[]) } = {
  'connection.restrict': [],
  'gateway.status': [READ],
  'session.create': ({ yolo, add_dirs, accept_hooks, safe_mode, session_id, ...more }) => [
    'session:create',
    ...when(yolo || add_dirs || accept_hooks || safe_mode || overridesLoosen(more), APPROVE),
    ...when(session_id, READ),
    ...when(session_id, CONTROL),
  ],
  'session.resume': (params) => [
    READ,
    ...when(
      Object.entries(params).some(([name, value]) => value && !ONLY_LOOKING.includes(name)),
      CONTROL,
    ),
    ...when(params.max_turns === 0, CONTROL),
    ...when(
      params.yolo || params.add_dirs || params.accept_hooks || params.safe_mode || overridesLoosen(params),
      APPROVE,
    ),
  ],
  'session.list': [READ],
  'session.search': [READ],
  'session.tail': [READ],
  'session.preview': [READ],
  'session.export': [READ],
  'session.ready': [READ],
  'session.report': [READ],
  'session.rename': [CONTROL],
  'session.worktree': [CONTROL, 'session:create'],
  'changes.get': [READ],
  'changes.comment': [READ, SUBMIT],
  // It writes to the user's own checkout.
  'changes.merge': [READ, SUBMIT, CONTROL, APPROVE],
  'changes.discard': [READ, CONTROL],
  'changes.restore': [READ, CONTROL],
  'session.delete': [CONTROL],
  'session.events.since': [READ],
  'session.close': ({ keep }) => when(keep, CONTROL),
  'session.away': [],
  'session.detach': [CONTROL],
  'session.interrupt': [CONTROL],
  'session.stop': [CONTROL],
  'session.mutate': ({ payload }) => [CONTROL, ...when('mode' in payload && payload.mode !== 'plan', APPROVE)],
  'tool.detail': [READ],
  // A path is read without asking, wherever it leads.
  'prompt.submit': ({ attachments }) => [
    SUBMIT,
    ...when(
      attachments?.some((one) => 'path' in one),
      APPROVE,
    ),
  ],
  'attachment.check': ({ attachment }) => [SUBMIT, ...when('path' in attachment, APPROVE)],
  'prompt.receipt': [SUBMIT],
  'prompt.cancel': [SUBMIT],
  'workspace.files': [READ],
  'shell.exec': [CONTROL, APPROVE],
  'terminal.input': [CONTROL, APPROVE],
  'approval.respond': [APPROVE],
  'approval.smart': [CONTROL, APPROVE],
  'approval.edit': [APPROVE],
  'approval.text': [APPROVE],
  'approval.rewrite': [APPROVE],
  'approval.touch': [APPROVE],
  'clarify.respond': ['session:respond'],
  // The command itself decides the rest.
  'slash.exec': [READ],
  'command.dispatch': [READ],
  'command.observe': [READ],
  'commands.catalog': [READ],
  'rows.watch': [READ],
  'rows.project': [READ],
  'rows.refresh': [READ],
  'rows.glance': [READ],
  'rows.tail': [READ],
  'rows.start': ({ yolo, accept_hooks, safe_mode, add_dirs, mode = 'plan', ...more }) => [
    'session:create',
    SUBMIT,
    CONTROL,
    ...when(yolo || accept_hooks || safe_mode || add_dirs?.length || mode !== 'plan' || overridesLoosen(more), APPROVE),
  ],
  'rows.reply': [READ, SUBMIT, CONTROL],
  'rows.stop': [CONTROL],
};

/** New work, which a draining engine refuses. Answers and interrupts help it to finish. */
export const STARTS_WORK: Method[] = [
  'session.create',
  'session.mutate',
  'session.worktree',
  'changes.comment',
  'changes.merge',
  'changes.discard',
  'changes.restore',
  'prompt.submit',
  'shell.exec',
  'rows.start',
  'rows.reply',
];
