import { isDeepStrictEqual } from 'node:util';
import type {
  AvailableCommand,
  LoadSessionResponse,
  SessionConfigOption,
  SessionUpdate,
} from '@agentclientprotocol/sdk';
import { oneLine } from '../../base/sanitize.js';
import type { SessionLink } from '../../client/session-link.js';
import { parseArgs, parseInvocation } from '../../protocol/commands.js';
import { HABIT_FAMILY } from '../../protocol/commands/habits.js';
import { RequestError } from '../../protocol/errors.js';
import type { Mode, SessionInfo } from '../../protocol/shapes.js';
import type { Editor } from './editor.js';

const MODES: { id: Mode; name: string; description: string }[] = [
  { id: 'manual', name: 'Manual', description: 'Asks before anything that is not known to be read-only' },
  { id: 'smart', name: 'Smart', description: 'Edits and runs sandboxed commands unasked, where that can be undone' },
  { id: 'plan', name: 'Plan', description: 'Reads and plans, and changes nothing' },
];

interface ModelOption {
  value: string;
  name: string;
  description?: string;
  command?: string;
  current?: boolean;
}

/** What an editor shows around the conversation: mode, model, plan, commands, title and usage. */
export class Controls {
  private info: SessionInfo | undefined;
  private models: ModelOption[] = [];
  private readonly told = new Map<string, SessionUpdate>([['plan', { sessionUpdate: 'plan', entries: [] }]]);

  constructor(
    private readonly link: SessionLink,
    private readonly editor: Editor,
  ) {}

  async describe(): Promise<LoadSessionResponse> {
    await this.readModels();
    const { configOptions, mode } = this;
    this.told.set('config_option_update', { sessionUpdate: 'config_option_update', configOptions });
    return { modes: { currentModeId: mode, availableModes: MODES }, configOptions };
  }

  take(info: SessionInfo): void {
    const before = this.info;
    this.info = info;
    const { title, todos = [], mode, context_tokens: used, context_window: size, cost_usd: amount } = info;
    const entries = todos.flatMap(({ content, status }) =>
      status === 'cancelled' ? [] : { content: oneLine(content), status, priority: 'medium' as const },
    );
    this.tell({ sessionUpdate: 'plan', entries });
    this.tell({ sessionUpdate: 'usage_update', used, size, cost: amount ? { amount, currency: 'USD' } : undefined });
    if (title) this.tell({ sessionUpdate: 'session_info_update', title: oneLine(title) });
    if (!before) return;
    if (mode !== before.mode) this.tell({ sessionUpdate: 'current_mode_update', currentModeId: mode });
    if (mode !== before.mode || info.model !== before.model || info.provider !== before.provider) this.offerOptions();
    if (!isDeepStrictEqual(info.mcp, before.mcp)) this.offerCommands();
  }

  async set(configId: string, value: unknown): Promise<SessionConfigOption[]> {
    const mode = configId === 'mode' && MODES.find(({ id }) => id === value)?.id;
    const model = configId === 'model' && this.models.find((option) => option.value === value);
    if (mode) this.take((await this.link.request('session.mutate', { operation: 'mode', payload: { mode } })).info);
    else if (model) await this.chooseModel(model);
    else throw new RequestError('invalid_params', `${JSON.stringify(value)} is not offered for "${configId}".`);
    return this.configOptions;
  }

  /** Skills, plugins and MCP servers bring their own, so the list changes. */
  offerCommands(): void {
    this.readCommands().then(
      (availableCommands) => this.tell({ sessionUpdate: 'available_commands_update', availableCommands }),
      // The engine has gone, which the editor hears of otherwise.
      () => {},
    );
  }

  private offerOptions(): void {
    this.readModels().then(
      () => this.tell({ sessionUpdate: 'config_option_update', configOptions: this.configOptions }),
      () => {},
    );
  }

  private get mode(): Mode {
    return this.info?.mode ?? 'manual';
  }

  private get configOptions(): SessionConfigOption[] {
    const modes = MODES.map(({ id, ...words }) => ({ value: id, ...words }));
    const models = this.models.map(({ value, name, description }) => ({ value, name, description }));
    const model = this.models.find(({ current }) => current)?.value ?? '';
    return [
      { id: 'mode', name: 'Mode', category: 'mode', type: 'select', currentValue: this.mode, options: modes },
      { id: 'model', name: 'Model', category: 'model', type: 'select', currentValue: model, options: models },
    ];
  }

  private async chooseModel({ value, command }: ModelOption): Promise<void> {
    if (!command) return;
    const answer = await this.link.request('slash.exec', { command });
    await this.readModels();
    const isChosen = this.models.some((option) => option.value === value && option.current);
    if (!isChosen && answer.type === 'exec') throw new RequestError('command_unavailable', answer.output);
  }

  private async readModels(): Promise<void> {
    const answer = await this.link.request('slash.exec', { command: '/model' });
    const listed = (answer.type === 'exec' && answer.picker?.options) || [];
    this.models = listed.flatMap(({ label, detail, command, current }) => {
      const { name, provider } = parseArgs('model', parseInvocation(command).arg);
      if (!name) return [];
      return { value: provider ? `${provider}:${name}` : name, name: label, description: detail, command, current };
    });
    const name = this.info?.model || 'none';
    if (!this.models.some(({ current }) => current)) this.models.unshift({ value: name, name, current: true });
  }

  private async readCommands(): Promise<AvailableCommand[]> {
    const { categories, skills, usage } = await this.link.request('commands.catalog', {});
    const pairs = [...categories.flatMap(({ name, pairs: own }) => (name === HABIT_FAMILY ? [] : own)), ...skills];
    return pairs.flatMap(([line, description]) => {
      const { command } = parseInvocation(line);
      const hint = usage[line];
      if (command?.runsIn || command?.name === 'login') return [];
      return { name: line.slice(1), description, input: hint ? { hint } : undefined };
    });
  }

  private tell(update: SessionUpdate): void {
    if (isDeepStrictEqual(update, this.told.get(update.sessionUpdate))) return;
    this.told.set(update.sessionUpdate, update);
    this.editor.update(update);
  }
}
