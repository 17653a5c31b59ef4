import { readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isWithin } from '../../base/paths.js';
import type { Home } from '../../config/home.js';
import { trustFile } from '../store/trust.js';
import { Arrivals } from '../store/arrivals.js';
import { isUnchecked } from '../workspace/sandbox/new-entries.js';
import type { ClaudeFolder } from './claude/folder.js';
import { type HookInForce, hooksIn, hooksInForce } from './claude/in-force.js';
import { offerToImport } from './claude/outside.js';
import type { ClaudePermissions } from './claude/permissions.js';
import { type Brought, type Found, foundIn, type Trust } from './found.js';
import { ProjectFiles } from './project-files.js';
import type { SubagentDefinition } from './subagent-files.js';

function areIdentical(one: string, other: string): boolean {
  try {
    return statSync(one).size === statSync(other).size && readFileSync(one).equals(readFileSync(other));
  } catch {
    return false;
  }
}

/** Whether the user has agreed to what a project brings, and so how much of it counts. */
export class Project extends ProjectFiles {
  /** Shown whenever the user decides about the folder, but never the cause of that question. */
  optionalOffers: () => string[] = () => [];
  readonly arrivals: Arrivals;
  /** Offers for what the instructions of a subfolder import from elsewhere. */
  private readonly laterImports = new Set<string>();
  private readonly answers: ReturnType<typeof trustFile>;
  private storing: Promise<unknown> | undefined;

  constructor(workspace: string, home: Home, warn: (message: string) => void) {
    super(workspace, home);
    this.answers = trustFile(home, warn);
    this.arrivals = new Arrivals(home, warn, isUnchecked);
  }

  override async readSettings(): Promise<void> {
    // What is typed right after an answer goes by that answer.
    await this.storing;
    await super.readSettings();
  }

  /** One line for each thing that would run code or loosen policy. */
  get offers(): string[] {
    const usersHooks = hooksIn(this.claude, 'user').filter(
      (hook) => hook.runsProjectCode && this.usersTrust === 'trusted',
    );
    const brought = [...this.ownFiles, ...this.broughtBy('project')].flatMap(({ offers }) => offers);
    return [...brought, ...usersHooks.map(({ offer }) => offer), ...this.imports];
  }

  /** All that the user is shown when they decide. */
  get allOffers(): string[] {
    return [...new Set([...this.offers, ...this.laterImports, ...this.optionalOffers()])];
  }

  /** Claude Code's settings, and whether what loosens in each counts. */
  get claudePermissions(): { file: ClaudePermissions; mayLoosen: boolean }[] {
    return this.claude.flatMap((folder) =>
      folder.permissions.map((file) => ({
        file,
        mayLoosen: file.offers.length > 0 && this.trustIn(folder) === 'trusted',
      })),
    );
  }

  /** The skills that count and outrank the user's, and the folders of those that come last. */
  get skills(): { files: string[]; roots: string[] } {
    const hasUsers = this.claude.some(({ skillFiles }) => skillFiles.length > 0) && this.usersTrust === 'trusted';
    return {
      files: this.skillFiles.length > 0 && this.trust === 'trusted' ? this.skillFiles : [],
      roots: hasUsers ? [join(this.usersFolder, 'skills')] : [],
    };
  }

  /** The definitions that count. Of two with one name the first wins. */
  get subagents(): SubagentDefinition[] {
    const ofClaude = (owner: 'user' | 'project') =>
      this.claude.toReversed().flatMap(({ place, subagents }) => (place.owner === owner ? subagents : []));
    const [ofProject, ofUser] = [[...this.ownSubagents.project, ...ofClaude('project')], ofClaude('user')];
    const denied = this.claude.flatMap(({ permissions }) => permissions).flatMap((file) => file.deniedSubagents);
    return [
      ...(ofProject.length > 0 && this.trust === 'trusted' ? ofProject : []),
      ...this.ownSubagents.user,
      ...(ofUser.length > 0 && this.usersTrust === 'trusted' ? ofUser : []),
    ].flatMap(({ definition }) => (definition && !denied.includes(definition.name) ? definition : []));
  }

  get claudeHooks(): HookInForce[] {
    if (this.claude.every(({ hooks }) => hooks.length === 0)) return [];
    const { folders } = this.answers.read();
    const wasTrusted = (folders[this.root] ?? folders[this.mainCheckout])?.trusted === true;
    return hooksInForce(this.claude, { agreed: this.agreed, wasTrusted, acceptsOwn: this.usersTrust === 'trusted' });
  }

  /** The project's files that hooks run outside the sandbox, and that nothing may therefore change unasked. */
  get hookScripts(): string[] {
    return this.claudeHooks.flatMap(({ state, scripts }) => (state === 'agreed' ? scripts : []));
  }

  /** The offers that the user has said yes to. One that spells out all it runs holds even while another waits. */
  get agreed(): string[] {
    const answer = this.answers.read().folders[this.answersFor];
    return answer?.trusted ? answer.shown : [];
  }

  /** For a file outside the project that its instructions import. */
  trustInOutside(real: string): Trust {
    const offer = offerToImport(real);
    this.laterImports.add(offer);
    return this.allows(offer) ? 'trusted' : this.trust === 'refused' ? 'refused' : 'unasked';
  }

  /** What the user's own Claude Code folder would add. */
  get usersOffers(): string[] {
    return this.broughtBy('user').flatMap(({ offers }) => offers);
  }

  /** That folder is the user's own, so one answer also holds for what they add to it later. */
  get usersTrust(): Trust {
    const answer = this.answers.read().claude_folders?.[this.usersFolder];
    return answer === undefined ? 'unasked' : answer ? 'trusted' : 'refused';
  }

  async rememberUsers(trusted: boolean): Promise<void> {
    await this.store((content) => {
      content.claude_folders = { ...content.claude_folders, [this.usersFolder]: trusted };
    });
  }

  trustIn({ place }: ClaudeFolder): Trust {
    return place.owner === 'user' ? this.usersTrust : this.trust;
  }

  get found(): Found[] {
    const under = (files: Brought[], trust: () => Trust) => {
      const answer = files.some(({ offers }) => offers.length > 0) ? trust() : 'trusted';
      return files.flatMap((file) => foundIn(file, answer));
    };
    return [
      ...under([...this.ownFiles, ...this.broughtBy('project')], () => this.trust),
      ...under(this.broughtBy('user'), () => this.usersTrust),
      ...under([...this.broughtBy('managed'), ...this.ownSubagents.user], () => 'trusted'),
    ];
  }

  /** The folder whose answer counts. A worktree shares the main checkout's while it brings the very same files. */
  get answersFor(): string {
    const { root, mainCheckout: main } = this;
    if (main === root || Object.hasOwn(this.answers.read().folders, root)) return root;
    const offering = [...this.ownSubagents.project, ...this.broughtBy('project')].flatMap(({ path, offers }) =>
      offers.length > 0 && isWithin(root, path) ? path : [],
    );
    const files = [...(this.loadedText ? [this.configPath] : []), ...this.skillFiles, ...offering];
    return files.every((file) => areIdentical(file, join(main, relative(root, file)))) ? main : root;
  }

  get trust(): Trust {
    const { offers } = this;
    const answer = this.answers.read().folders[this.answersFor];
    if (answer?.trusted === false) return 'refused';
    return answer && offers.every((offer) => answer.shown.includes(offer)) ? 'trusted' : 'unasked';
  }

  /** Whether it is trusted, by an answer for which this optional offer was shown. */
  allows(offer: string): boolean {
    return this.trust === 'trusted' && this.agreed.includes(offer);
  }

  async remember(trusted: boolean, shown: string[]): Promise<void> {
    const { answersFor } = this;
    await this.store(({ folders }) => {
      // A worktree may bring less than the main checkout, and one subfolder than another. The rest stays agreed.
      const earlier =
        (answersFor !== this.root || this.folders.length > 1) && folders[answersFor]?.trusted
          ? folders[answersFor].shown
          : [];
      folders[answersFor] = { trusted, shown: [...new Set([...earlier, ...shown])], answered_at: Date.now() };
    });
  }

  private store(change: Parameters<Project['answers']['update']>[0]): Promise<unknown> {
    const stored = this.answers.update(change);
    this.storing = Promise.allSettled([this.storing, stored]);
    return stored;
  }
}
