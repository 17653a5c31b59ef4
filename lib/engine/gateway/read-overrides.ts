// Checks what a client gives a session for one run, so that a bad value stops the start.
import { messageOf } from '../../base/errors.js';
import type { Config } from '../../config/config.js';
import { ConfigError } from '../../config/config-error.js';
import type { Budget, Change, Layer } from '../../config/overrides.js';
import { changedSettings, changeOf, SET_FLAG } from '../../config/settings/changes.js';
import { flawInGuard } from '../../config/settings/guards.js';
import { ALLOWING_RULES, GUARDING_RULES } from '../../config/settings/list-kinds.js';
import { RequestError } from '../../protocol/errors.js';
import type { Params } from '../../protocol/methods.js';
import { parseRule } from '../policy/rules.js';

export type Given = Pick<Params<'session.create'>, 'overrides' | 'mcp_servers'>;

const MOST_REMEMBERED_RUNS = 10_000;

const budgets = new Map<string, Budget>();

export async function readOverrides(
  { overrides: { spent_by_run, ...overrides } = {}, mcp_servers: servers = {} }: Given,
  giver: Layer['giver'],
  config: Config,
): Promise<Layer> {
  const {
    approvals,
    allow = [],
    deny = [],
    max_cost_usd,
    run_id,
    append_system_prompt = '',
    settings = [],
  } = overrides;
  await config.refresh();
  const read = (changes: Change[]) => changedSettings(config, changes);
  try {
    const changes = settings.map(changeOf);
    const changed = read(changes);
    config.check?.({ ...config.settings, ...changed }, SET_FLAG, '');
    return {
      giver,
      asGiven: JSON.stringify([overrides, servers]),
      mode: approvals ?? changed['approvals.mode'],
      allow: allow.map((rule) => checkedRule(rule, 'allow')),
      deny: deny.map((rule) => checkedRule(rule, 'deny')),
      budget: max_cost_usd === undefined ? undefined : budgetOf(max_cost_usd, run_id, spent_by_run),
      systemPrompt: append_system_prompt.trim(),
      servers,
      changes: changes.filter(({ key }) => key !== 'approvals.mode'),
      read,
    };
  } catch (error) {
    throw error instanceof ConfigError ? new RequestError('invalid_params', error.message, 'overrides') : error;
  }
}

function checkedRule(rule: string, effect: 'allow' | 'deny'): string {
  const refuse = (problem: string) => new ConfigError(`--${effect}`, undefined, problem);
  try {
    parseRule(rule, effect, '');
  } catch (error) {
    throw refuse(messageOf(error));
  }
  const { data } = (effect === 'allow' ? ALLOWING_RULES : GUARDING_RULES).schema.safeParse(rule);
  if (data?.length !== 1 || data[0]?.trim() !== rule.trim())
    throw refuse(`"${rule}" is not one plain rule; give --${effect} once for each.`);
  const flaw = flawInGuard(`approvals.${effect}`, data);
  if (flaw) throw refuse(`"${rule}" ${flaw}`);
  return rule;
}

function budgetOf(limit: number, runId: string | undefined, spentElsewhere: Record<string, number> = {}): Budget {
  if (!runId) return { limit, spent: 0 };
  const key = `${limit} ${runId}`;
  const budget = budgets.get(key) ?? { limit, runId, spent: 0 };
  if (Object.hasOwn(spentElsewhere, runId)) budget.spent = Math.max(budget.spent, spentElsewhere[runId] ?? 0);
  budgets.set(key, budget);
  const [oldest = ''] = budgets.keys();
  if (budgets.size > MOST_REMEMBERED_RUNS) budgets.delete(oldest);
  return budget;
}
