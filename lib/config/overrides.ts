// What runs have given one session, over and above the settings. None of it is ever stored.
import type { Mode } from '../protocol/values.js';
import type { Settings } from './settings.js';

/** What the sessions of one run may spend together. */
export interface Budget {
  readonly limit: number;
  readonly runId?: string;
  spent: number;
  /** A model whose requests could not be counted. */
  unpriced?: string;
}

export interface Change {
  /** The setting that `names` leads to, or into. */
  key: keyof Settings;
  names: string[];
  value: unknown;
}

/** What one client gave. */
export interface Layer {
  giver: { readonly hasGone: boolean };
  /** Tells the same options, given again, from new ones. */
  asGiven: string;
  mode: Mode | 'off' | undefined;
  allow: string[];
  deny: string[];
  budget: Budget | undefined;
  systemPrompt: string;
  servers: Record<string, unknown>;
  changes: Change[];
  /** The settings that changes touch, read as if they were in the file. It comes along so that its code loads late. */
  read: (changes: Change[]) => Partial<Settings>;
}

export class Overrides {
  layers: readonly Layer[] = [];
  private merged:
    { from: Settings; layers: readonly Layer[]; changed: Partial<Settings>; settings: Settings } | undefined;

  get mode(): Layer['mode'] {
    return this.layers.findLast(({ mode }) => mode)?.mode;
  }

  get budgets(): Budget[] {
    return [...new Set(this.layers.flatMap(({ budget }) => budget ?? []))];
  }

  get spentByRun(): Record<string, number> | undefined {
    const sums = this.budgets.flatMap(({ runId, spent }) => (runId ? [[runId, spent] as const] : []));
    return sums.length > 0 ? Object.fromEntries(sums) : undefined;
  }

  get changesSettings(): boolean {
    return this.layers.some(({ changes, servers }) => changes.length + Object.keys(servers).length > 0);
  }

  /** It replaces what the same client gave before. False if that was the same. */
  add(layer: Layer): boolean {
    if (this.layers.some(({ giver, asGiven }) => giver === layer.giver && asGiven === layer.asGiven)) return false;
    this.layers = [...this.layers.filter(({ giver }) => giver !== layer.giver), layer];
    return true;
  }

  /** Drops those of clients that have gone. True if there were any. */
  expire(): boolean {
    if (!this.layers.some(({ giver }) => giver.hasGone)) return false;
    this.layers = this.layers.filter(({ giver }) => !giver.hasGone);
    return true;
  }

  /** The user has since chosen otherwise for this key. */
  forget(key: string): void {
    this.layers = this.layers.map((layer) => ({
      ...layer,
      mode: key === 'approvals.mode' ? undefined : layer.mode,
      changes: layer.changes.filter(({ names }) => names.join('.') !== key),
    }));
  }

  /** The same object for as long as nothing changes. */
  over(from: Settings): Settings {
    const { layers } = this;
    if (!this.changesSettings) return from;
    if (this.merged?.from === from && this.merged.layers === layers) return this.merged.settings;
    let changed = this.merged?.changed ?? {};
    try {
      changed = layers[0]?.read(layers.flatMap(({ changes }) => changes)) ?? {};
    } catch {
      // They were checked when given. If the file has become one that they do not fit, the last good values stay.
    }
    const settings = { ...from, ...changed };
    settings.mcp_servers = layers.reduce((all, { servers }) => ({ ...all, ...servers }), settings.mcp_servers);
    this.merged = { from, layers, changed, settings };
    return settings;
  }
}
