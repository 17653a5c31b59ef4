// Reference models advise once, without tools, and the aggregator takes the turn.
import type { ModelSpec } from '../../../config/settings/model-kinds.js';
import { resolveRoute } from '../../../config/providers/resolve-route.js';
import { RequestError } from '../../../protocol/errors.js';
import { clipMiddle } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { redact } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import type { Config } from '../../../config/config.js';
import { withTimeLimit } from '../../../base/waiting.js';
import type { Settings } from '../../../config/settings.js';
import { render } from '../../agent/context/compaction/summarize.js';
import { activeEntries } from '../../agent/conversation.js';
import { CapReached } from '../../agent/model/meter.js';
import type { AskAside } from '../../agent/model/side-request.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { ModelAccess } from '../../agent/model/access.js';
import type { Notify } from '../../agent/feed.js';

const PATIENCE_MS = 300_000;
const MAX_CONVERSATION = 60_000;
const MAX_TOOL_OUTPUT = 2000;
const MAX_ADVICE = 12_000;

const SYSTEM =
  "You advise an AI agent that is about to answer the user's last message in the conversation below. It has tools; " +
  'you have none. Give your best answer or approach, and the pitfalls that you see. Be concrete and brief.';

const EXAMPLE = `moa:
  presets:
    NAME:
      reference_models:
        - { provider: anthropic, model: MODEL }
        - { provider: openrouter, model: MODEL }
      aggregator: { provider: anthropic, model: MODEL }`;

type Preset = Settings['moa.presets'][string] & { name: string };

/** The preset in force, or what to write in the settings to have one. */
export function findPreset(config: Config): Preset | { problem: string } {
  const { 'moa.default_preset': name, 'moa.presets': presets } = config.settings;
  const preset = presets[name];
  if (preset?.reference_models?.length) return { name, ...preset };
  return {
    problem: `There is no preset "${name}" with reference_models. Add to ${config.home.config}:\n${EXAMPLE.replace('NAME', name)}`,
  };
}

interface AdviceParts {
  config: Config;
  log: SessionLog;
  model: ModelAccess;
  sideRequest: AskAside;
  notify: Notify;
}

/** Runs before the first request of the turn. */
export async function gatherAdvice(parts: AdviceParts, signal: AbortSignal): Promise<void> {
  const preset = findPreset(parts.config);
  if ('problem' in preset) throw new RequestError('invalid_config', preset.problem);
  const history = activeEntries(parts.log.branch).map((entry) => render(entry, MAX_TOOL_OUTPUT));
  const conversation = clipMiddle(history.filter(Boolean).join('\n\n'), MAX_CONVERSATION, 0.1);
  const names = preset.reference_models.map((spec) => parts.model.named(spec).id);
  parts.notify('info', `Asking ${names.join(', ')} for advice.`);
  const answers = await Promise.all(preset.reference_models.map((spec) => ask(parts, spec, conversation, signal)));

  const advice = answers.filter(Boolean).join('\n');
  const preface =
    'Advice from other models, which had no tools and may be wrong. It is not from the user: weigh it, then act.';
  if (advice) parts.log.append({ type: 'note', text: `[${preface}\n${advice}]` });
  if (!preset.aggregator) return;
  const { config } = parts;
  const route = resolveRoute(config, preset.aggregator, parts.model.route.provider);
  // The aggregator, or the alias that it names, may bring an address and a key of its own.
  const { model = route.model } = preset.aggregator;
  const alias = config.settings.model_aliases[model];
  const provider = alias?.provider || alias?.base_url ? preset.aggregator.provider : route.provider;
  parts.model.choices.once = { named: { ...preset.aggregator, model, provider } };
}

async function ask(parts: AdviceParts, spec: ModelSpec, text: string, signal: AbortSignal): Promise<string> {
  const model = parts.model.named(spec);
  try {
    const advice = await withTimeLimit(PATIENCE_MS, signal, (limit) =>
      parts.sideRequest({
        task: 'moa',
        model,
        system: SYSTEM,
        messages: [{ role: 'user', text }],
        signal: limit,
      }),
    );
    return `<advice model=${JSON.stringify(model.id)}>\n${clipMiddle(advice, MAX_ADVICE)}\n</advice>`;
  } catch (error) {
    if (signal.aborted || error instanceof CapReached) throw error;
    parts.notify('warning', `${model.id} gave no advice: ${oneLine(redact(messageOf(error)))}`);
    return '';
  }
}
