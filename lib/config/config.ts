import { messageOf } from '../base/errors.js';
import { rememberSecretVariables } from '../base/secrets/redact.js';
import { variablesIn } from './env-file.js';
import type { Home } from './home.js';
import { Overrides } from './overrides.js';
import { type Proxies, proxiesIn } from './proxies.js';
import { readConfigText } from './config-file.js';
import { DEFAULT_SETTINGS, type Setting, SETTINGS, type Settings } from './settings.js';
import { describeUnheeded, type UnheededLimit, unheededLimits } from './settings/unheeded.js';

const SETTING_VARIABLES = Object.values<Setting>(SETTINGS).flatMap(({ variable }) => variable?.name ?? []);

/** A home's `config.yaml` and `.env`, as last read without error. */
export class Config {
  settings: Settings = DEFAULT_SETTINGS;
  /** What `.env` sets. */
  fileEnv: Record<string, string> = {};
  /** Why the files on disk are not the ones in force. */
  problem: string | undefined;
  /** What is wrong but does not stop the start, such as a value for which the default stands in. */
  oddValues: string[] = [];
  unheeded: UnheededLimit[] = [];
  /** What `config.yaml` holds, from which `settings` were read. */
  written: unknown;
  /** Only a session's own view has any. */
  readonly overrides = new Overrides();
  private loadedTexts: string | undefined;

  constructor(
    readonly home: Home,
    readonly shellEnv: NodeJS.ProcessEnv,
    /** Throws for what only a higher layer can tell is wrong. */
    readonly check?: (settings: Settings, path: string, text: string) => void,
  ) {}

  /** Without what holds for one run. Whatever is to be saved starts from this. */
  get saved(): Config {
    return this;
  }

  /** A view that follows these files, and has overrides of its own. */
  forSession(): Config {
    const overrides = new Overrides();
    return Object.create(this, {
      saved: { value: this },
      overrides: { value: overrides },
      settings: { get: () => overrides.over(this.settings) },
      refresh: { value: () => this.refresh() },
    }) as Config;
  }

  /** As in Hermes, `.env` overrides the shell. An empty line left from a template does not. */
  get env(): NodeJS.ProcessEnv {
    return { ...this.shellEnv, ...Object.fromEntries(Object.entries(this.fileEnv).filter(([, value]) => value)) };
  }

  /** What the user is told of these files at every start. */
  get warnings(): string[] {
    return [...this.oddValues, ...this.unheeded.map(describeUnheeded)];
  }

  get proxies(): Proxies {
    return proxiesIn(this.env);
  }

  /** Picks up edits. A broken file throws the first time; later it sets `problem`, and the last good values stay. */
  async refresh(): Promise<void> {
    try {
      await this.load();
      this.problem = undefined;
    } catch (error) {
      if (this.loadedTexts === undefined) throw error;
      this.problem = messageOf(error);
    }
  }

  private async load(): Promise<void> {
    const { text: envText, warning: envWarning } = readConfigText(this.home.env);
    const { text: yamlText, warning: yamlWarning } = readConfigText(this.home.config);
    const texts = `${envText}\0${yamlText}`;
    if (texts === this.loadedTexts) return;

    // `.env` takes effect even if the settings fail, so what is in force may match neither state of the files.
    this.loadedTexts &&= '';
    this.fileEnv = variablesIn(envText, this.shellEnv);
    const { env } = this;
    rememberSecretVariables(env);
    const odd = new Set([envWarning, yamlWarning].filter((warning) => warning !== undefined));
    const onOddValue = (_: string, error: unknown) => odd.add(`${messageOf(error)} The default is used.`);
    let settings = DEFAULT_SETTINGS;
    let written: unknown;
    if (yamlText || SETTING_VARIABLES.some((name) => env[name])) {
      const [{ settingsIn }, { parsedConfig }] = await Promise.all([
        import('./settings/read.js'),
        import('./settings/kept-parse.js'),
      ]);
      const parsed = await parsedConfig(this.home, yamlText);
      written = parsed.root;
      settings = settingsIn(this.home.config, parsed, env, onOddValue);
    }
    if (yamlText) (await import('./settings/secrets.js')).rememberSecretsIn(settings);
    this.check?.(settings, this.home.config, yamlText);
    this.settings = settings;
    this.written = written;
    this.oddValues = [...odd];
    this.unheeded = unheededLimits(written, env, this.home);
    this.loadedTexts = texts;
  }
}
