import { countOf, grouped, percent } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { estimateMessages, estimateText } from '../agent/context/context-size.js';
import { toMessages } from '../agent/conversation.js';
import type { Session } from '../agent/session/session.js';
import { describeFound, findFiles } from '../agent/context/found-files.js';
import { estimateEntries, type Plan, planCompaction } from '../agent/context/compaction/plan.js';
import { CapReached } from '../agent/model/meter.js';
import type { CommandHandler } from './command.js';

const USUAL_EXCHANGES = 2;

interface Share {
  label: string;
  tokens: number;
}

export const context: CommandHandler<'context'> = async ({ args, session }) => {
  const { compactor, log, model, services } = session;
  const window = model.contextWindow;
  const sections = await session.systemPrompt.sections();
  const { tools: definitions } = session.tools.definitions(window);
  compactor.expect({ system: sections.map(({ text }) => text).join('\n\n'), tools: definitions });

  const { enabled } = session.tools;
  const tools = definitions.map((definition) => {
    const { toolset = definition.name, isExternal } = enabled.find(({ name }) => name === definition.name) ?? {};
    return { toolset, isExternal, tokens: estimateText(JSON.stringify(definition)) };
  });
  const messages = toMessages(log.branch);
  const used = merged([
    ...sections.map(({ name, text }) => ({ label: name, tokens: estimateText(text) })),
    ...tools.map(({ isExternal, tokens }) => ({ label: isExternal ? 'MCP and plugin tools' : 'Tools', tokens })),
    { label: 'Conversation', tokens: estimateMessages(messages) },
  ]);
  const { tokens } = compactor;
  const chart = [...scaledTo(tokens, used), { label: 'Free', tokens: Math.max(0, window - tokens) }];

  const count = (role: string) => messages.filter((message) => message.role === role).length;
  const compactions = log.branch.filter(({ type }) => type === 'compaction').length;
  const automatic = services.config.settings['compression.enabled']
    ? `Compacts by itself at ${grouped(compactor.thresholdFor(window))} tokens`
    : 'Automatic compaction is off';
  const lines = [
    `${model.id}: ${grouped(tokens)} of ${grouped(window)} tokens (${percent(tokens, window)}). The shares are estimates.`,
    table(chart, window),
    `Messages: ${count('user')} user, ${count('assistant')} assistant, ${count('tool')} tool`,
    `${automatic}; compactions so far: ${compactions}`,
  ];
  if (args.all) {
    const toolsets = merged(tools.map((tool) => ({ label: tool.toolset, tokens: tool.tokens })));
    lines.push('', 'Toolsets', table(toolsets, window) || '  none');
  }
  const files = await listFiles(session);
  if (files) lines.push('', 'Files', files);
  return { type: 'exec', output: lines.join('\n'), chart, chart_line: 1 };
};

function merged(shares: Share[]): Share[] {
  const totals = new Map<string, number>();
  for (const { label, tokens } of shares) totals.set(label, (totals.get(label) ?? 0) + tokens);
  return [...totals].map(([label, tokens]) => ({ label, tokens }));
}

/** The provider counts only the whole, so the estimates are stretched to add up to it. */
function scaledTo(total: number, shares: Share[]): Share[] {
  let estimated = shares.reduce((sum, { tokens }) => sum + tokens, 0);
  let left = total;
  return shares.map(({ label, tokens }) => {
    const scaled = tokens && Math.round((tokens * left) / estimated);
    estimated -= tokens;
    left -= scaled;
    return { label, tokens: scaled };
  });
}

function table(shares: Share[], window: number): string {
  const width = grouped(window).length;
  const rows = shares.map(({ label, tokens }) => [
    label,
    grouped(tokens).padStart(width),
    percent(tokens, window).padStart(4),
  ]);
  return columns(rows, '  ');
}

async function listFiles({ permissions, systemPrompt }: Session): Promise<string> {
  // Broken settings are reported by whatever needs their rules.
  await permissions.project.refresh().catch(() => {});
  const found = await findFiles(permissions, systemPrompt.contextFileCap);
  return columns(
    found.map((each) => describeFound(each, permissions.project.root)),
    '  ',
  );
}

export const compress: CommandHandler<'compress'> = async ({ args, session, signal }) => {
  const topic = args.verb === '' ? args.topic : undefined;
  const { compactor, log, model } = session;
  const keep = args.verb === 'here' ? { exchanges: args.kept ?? USUAL_EXCHANGES } : compactor.usualKeep;
  const plan = planCompaction(log.branch, keep);
  if (!plan) return 'There is nothing old enough to summarise yet.';
  if (args.preview ?? args.dryRun) return preview(plan);

  const system = (await session.systemPrompt.sections()).map(({ text }) => text).join('\n\n');
  compactor.expect({ system, ...session.tools.definitions(model.contextWindow) });
  try {
    return (await compactor.compact(plan, { topic, signal })).report;
  } catch (error) {
    if (error instanceof CapReached) return error.message;
    if (signal.aborted) return 'Interrupted; the conversation is unchanged.';
    throw error;
  }
};

function preview({ older, kept, pinned }: Plan): string {
  const size = (entries: Plan['kept']) =>
    `${countOf(entries.length, 'message')} (about ${countOf(estimateEntries(entries), 'token')})`;
  const going = older.filter((entry) => entry !== pinned);
  return `This would summarise ${size(going)} and keep ${size(pinned ? [pinned, ...kept] : kept)}. Nothing was changed.`;
}
