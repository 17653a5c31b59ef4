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
import { abortable, timeLimit, waitAtMost } from '../../base/waiting.js';
import type { Config } from '../../config/config.js';
import type { Disclosure } from '../policy/situation.js';
import { foldersFromGitRoot } from '../project/git-root.js';
import { maskKey } from '../store/mask-key.js';
import type { Workspace } from '../workspace/workspace.js';
import { CredentialFiles, type Places } from './credential-files.js';
import { Credentials, type Source, textOf } from './credentials.js';
import { FarCredentialFiles } from './far-credential-files.js';

const LONGEST_WAIT_MS = 3000;
const CANCELLED_WAIT_MS = 300;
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
  /** The session's folder on this machine. */
  workspace: string;
  /** If that is on the far side, its secrets are known as well. */
  place?: Workspace;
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
  private readonly far: FarCredentialFiles | undefined;
  /** By mask. */
  private readonly values = new Map<string, string>();

  constructor(private readonly parts: FilterParts) {
    const { workspace, place, config } = parts;
    this.knowledge = knowledgeOf({ workspace, userHome: homedir(), hermesHome: config.home.root });
    this.far = place?.far && new FarCredentialFiles(place, place.far, this.knowledge.credentials);
  }

  /** The texts of one result, such as what the model reads and what the user sees, are filtered alike. */
  async open(passage: Passage = {}): Promise<(text: string) => Filtered> {
    const { path, cwd = this.parts.workspace, disclosure, signal } = passage;
    if (signal) await abortable(waitAtMost(LONGEST_WAIT_MS, this.knowledge.files.complete), signal).catch(() => {});
    const isForbidden = path === undefined ? await this.parts.forbidden?.() : undefined;
    const textAt = this.far ? await this.catchUpFar(this.far, passage) : textOf;
    this.catchUp(path, textAt);
    const passes = this.passing(passage, textAt);
    return (given) => {
      const text = isForbidden ? this.withhold(given, cwd, isForbidden) : given;
      if (disclosure?.isWhole) return { text, masked: 0 };
      if (path && LINE_OF_A_KEY.test(text)) this.knowledge.credentials.learnKeysIn(path, textAt(path));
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
      this.catchUp(path, () => file);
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

  /** Resolves with the texts of the passage's files. */
  private async catchUpFar(far: FarCredentialFiles, { path, disclosure, signal }: Passage): Promise<typeof textOf> {
    let texts = new Map<string, string>();
    const paths = [...new Set([...(path ? [path] : []), ...(disclosure?.paths ?? [])])];
    const reading = far.textsOf(paths).then(
      (found) => (texts = found),
      () => {},
    );
    const near = Promise.all([far.refresh(), reading]);
    const all = near.then(() => signal && waitAtMost(LONGEST_WAIT_MS, far.complete));
    // A cancelled call may have printed a secret, so it too gets a moment.
    await abortable(all, signal ?? timeLimit(LONGEST_WAIT_MS), CANCELLED_WAIT_MS).catch(() => {});
    return (each) => texts.get(each) ?? '';
  }

  private catchUp(path?: string, textAt = textOf): void {
    const { credentials, files } = this.knowledge;
    files.refresh();
    if (path && mayHoldSecrets(basename(path))) credentials.learnText(path, textAt(path));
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

  private passing({ disclosure, typed = '' }: Passage, textAt: typeof textOf): (value: string) => boolean {
    const { paths = [], variables = [] } = disclosure ?? {};
    const texts = [
      typed,
      ...paths.map(textAt),
      ...variables.map((name) => (this.far?.variables ?? this.parts.config.shellEnv)[name] ?? ''),
    ];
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
    const bases = [...new Set([cwd, this.parts.workspace, foldersFromGitRoot(cwd)[0], ...(this.far?.top ?? [])])];
    const forbiddenAs = (name: string) => bases.map((base) => resolve(base, name)).filter(isForbidden);
    // Any line may begin as a search's does, but a diff may be of a file that is gone.
    const quotes = quotesIn(text, (name, isSure) =>
      forbiddenAs(name).some((path) => isSure || this.far || existsSync(path)),
    );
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
