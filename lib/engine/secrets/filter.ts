// The one filter through which text from outside reaches a model.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { builtIn } from '../../base/built-in.js';
import { isWithin } from '../../base/paths.js';
import { mayHoldSecrets } from '../../base/secrets/files.js';
import { findSecrets } from '../../base/secrets/find.js';
import type { Found } from '../../base/secrets/found.js';
import { MASK, maskOf, masksIn } from '../../base/secrets/masks.js';
import { quotesIn } from '../../base/secrets/quoted-files.js';
import { rememberedSecrets } from '../../base/secrets/redact.js';
import { abortable, waitAtMost } from '../../base/waiting.js';
import type { Config } from '../../config/config.js';
import type { Disclosure } from '../policy/situation.js';
import { foldersFromGitRoot } from '../project/project.js';
import { maskKey } from '../store/mask-key.js';
import { CredentialFiles, type Places } from './credential-files.js';
import { Credentials, type Source, textOf } from './credentials.js';

const LONGEST_WAIT_MS = 3000;
const MOST_MASKS = 20_000;
const LINE_OF_A_KEY = /[A-Za-z\d+/]{60}/;
const WITHHELD = '[withheld: a rule forbids reading this file]';

export interface Passage {
  /** The file that the text is from, which policy has judged. */
  path?: string;
  /** Where the relative paths in the text start. */
  cwd?: string;
  disclosure?: Disclosure;
  /** The user's own words, which may be repeated in the text. */
  typed?: string;
  /** Ends the wait for a large project's first search. Without it, there is no such wait. */
  signal?: AbortSignal;
}

export interface Filtered {
  text: string;
  /** How many different values were masked. */
  masked: number;
}

interface FilterParts {
  workspace: string;
  config: Pick<Config, 'home' | 'shellEnv'>;
  /** Resolves with the test for files that a rule forbids reading, if there is such a rule. */
  forbidden?: () => Promise<((path: string) => unknown) | undefined>;
}

interface Knowledge {
  credentials: Credentials;
  files: CredentialFiles;
}

/** The sessions of one project share what has been found in it, for as long as one of them lives. */
const shared = new Map<string, WeakRef<Knowledge>>();

function knowledgeOf(places: Places): Knowledge {
  const key = JSON.stringify(places);
  let knowledge = shared.get(key)?.deref();
  if (!knowledge) {
    const credentials = new Credentials();
    knowledge = { credentials, files: new CredentialFiles(places, credentials) };
    shared.set(key, new WeakRef(knowledge));
  }
  return knowledge;
}

export class SecretsFilter {
  private readonly knowledge: Knowledge;
  /** By mask. */
  private readonly values = new Map<string, string>();

  constructor(private readonly parts: FilterParts) {
    const { workspace, config } = parts;
    this.knowledge = knowledgeOf({ workspace, userHome: homedir(), hermesHome: config.home.root });
  }

  /** The texts of one result, such as what the model reads and what the user sees, are filtered alike. */
  async open(passage: Passage = {}): Promise<(text: string) => Filtered> {
    const { path, cwd = this.parts.workspace, disclosure, signal } = passage;
    if (signal) await abortable(waitAtMost(LONGEST_WAIT_MS, this.knowledge.files.complete), signal).catch(() => {});
    const isForbidden = path === undefined ? await this.parts.forbidden?.() : undefined;
    this.catchUp(path);
    const passes = this.passing(passage);
    return (given) => {
      const text = isForbidden ? this.withhold(given, cwd, isForbidden) : given;
      if (disclosure?.isWhole) return { text, masked: 0 };
      if (path && LINE_OF_A_KEY.test(text)) this.knowledge.credentials.learnKeysIn(path);
      const found = this.find(text).filter(({ start, end }) => !passes(text.slice(start, end)));
      return this.mask(text, found);
    };
  }

  async apply(text: string, passage?: Passage): Promise<Filtered> {
    return (await this.open(passage))(text);
  }

  /** For a short text of ours that quotes a program, where nothing can be waited for. */
  applyNow(text: string): Filtered {
    this.catchUp();
    return this.mask(text, this.find(text));
  }

  /** Turns each mask in `written` back into its value, if `file` holds that value. Other masks stay. */
  restore(written: string, path: string, file: string): string {
    // After a resume, the masks of this file are known only once it has been filtered again.
    if (masksIn(written).some((mask) => !this.values.has(mask))) {
      this.catchUp(path);
      this.mask(file, this.find(file));
    }
    return written.replace(MASK, (mask) => {
      const value = this.valueBehind(mask);
      return value !== undefined && file.includes(value) && !file.includes(mask) ? value : mask;
    });
  }

  /** What a mask stands for, and where that is kept, as far as we know. */
  lookUp(mask: string): (Source & { value: string }) | undefined {
    this.catchUp();
    const value = this.valueBehind(mask);
    return value === undefined ? undefined : { ...this.knowledge.credentials.sources.get(value), value };
  }

  private valueBehind(mask: string): string | undefined {
    const { sources } = this.knowledge.credentials;
    return this.values.get(mask) ?? [...sources.keys()].find((value) => this.maskFor(value) === mask);
  }

  private catchUp(path?: string): void {
    const { credentials, files } = this.knowledge;
    files.refresh();
    if (path && mayHoldSecrets(basename(path))) credentials.learnFile(path);
    credentials.learnVariables(this.parts.config.shellEnv);
    for (const value of rememberedSecrets()) if (!value.includes('://')) credentials.learnValue(value);
  }

  /** What one place gives away is then known wherever else it stands, as an old password is in a log of commits. */
  private find(text: string): Found[] {
    const { credentials } = this.knowledge;
    const { size } = credentials.sources;
    const found = findSecrets(text, credentials.known);
    for (const { start, end } of found) if (end - start >= 12) credentials.learnValue(text.slice(start, end));
    return credentials.sources.size > size ? findSecrets(text, credentials.known) : found;
  }

  private passing({ disclosure, typed = '' }: Passage): (value: string) => boolean {
    const { paths = [], variables = [] } = disclosure ?? {};
    const texts = [typed, ...paths.map(textOf), ...variables.map((name) => this.parts.config.shellEnv[name] ?? '')];
    return (value) => {
      const source = this.knowledge.credentials.sources.get(value)?.path;
      return texts.some((text) => text.includes(value)) || paths.some((path) => source && isWithin(path, source));
    };
  }

  private mask(text: string, found: Found[]): Filtered {
    const masks = new Map<string, string>();
    let result = '';
    let done = 0;
    for (const { start, end } of found) {
      const value = text.slice(start, end);
      const mask = masks.get(value) ?? this.maskFor(value);
      masks.set(value, mask);
      this.values.set(mask, value);
      result += text.slice(done, start) + mask;
      done = end;
    }
    for (const oldest of this.values.keys()) if (this.values.size <= MOST_MASKS || !this.values.delete(oldest)) break;
    return { text: result + text.slice(done), masked: masks.size };
  }

  /** Policy keeps forbidden files out of what it can judge. This is for the rest, such as a server's own git diff. */
  private withhold(text: string, cwd: string, isForbidden: (path: string) => unknown): string {
    const bases = [...new Set([cwd, this.parts.workspace, foldersFromGitRoot(cwd)[0]])];
    const forbiddenAs = (name: string) => bases.map((base) => resolve(base, name)).filter(isForbidden);
    // Any line may begin as a search's does, but a diff may be of a file that is gone.
    const quotes = quotesIn(text, (name, isSure) => forbiddenAs(name).some((path) => isSure || existsSync(path)));
    let result = '';
    let done = 0;
    for (const { start, end } of quotes) {
      result += text.slice(done, start) + WITHHELD;
      done = end;
    }
    return result + text.slice(done);
  }

  private maskFor(value: string): string {
    const key = maskKey(this.parts.config.home);
    return maskOf(builtIn('node:crypto').createHmac('sha256', key).update(value).digest('hex').slice(0, 8));
  }
}
