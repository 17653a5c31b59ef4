import type { Home } from '../../../config/home.js';
import { mainCheckoutOf } from '../../project/checkout.js';
import { grantsFile } from '../../store/grants.js';
import type { Grant } from './gather-rules.js';

/** What the user has allowed in a dialog, for the session or for good. */
export class Grants {
  private ofSession: string[] = [];
  /** A repository's worktrees keep their grants under its main checkout. Each host or container has its own. */
  private readonly folder: string;
  private readonly file: ReturnType<typeof grantsFile>;

  constructor(
    home: Home,
    private readonly launchFolder: string,
    private readonly farId: string | undefined,
    warn: (message: string) => void,
  ) {
    this.folder = mainCheckoutOf(launchFolder) + (farId ? ` (${farId})` : '');
    this.file = grantsFile(home, warn);
  }

  get all(): Grant[] {
    const saved = this.file.read().grants.filter(({ project }) => this.holdsHere(project));
    return [
      ...[...new Set(saved.map(({ rule }) => rule))].map((rule): Grant => ({ scope: 'always', rule })),
      ...this.ofSession.map((rule): Grant => ({ scope: 'session', rule })),
    ];
  }

  async add(scope: Grant['scope'], rules: string[]): Promise<void> {
    if (scope === 'session') {
      this.ofSession = [...new Set([...this.ofSession, ...rules])];
      return;
    }
    await this.file.update(({ grants }) => {
      const fresh = rules.filter(
        (rule) => !grants.some((grant) => grant.project === this.folder && grant.rule === rule),
      );
      grants.push(...fresh.map((rule) => ({ project: this.folder, rule, created_at: Date.now() })));
    });
  }

  async revoke({ scope, rule }: Grant): Promise<void> {
    if (scope === 'session') {
      this.ofSession = this.ofSession.filter((granted) => granted !== rule);
      return;
    }
    await this.file.update((content) => {
      content.grants = content.grants.filter((grant) => !this.holdsHere(grant.project) || grant.rule !== rule);
    });
  }

  /** One that was saved under a worktree's own path holds there alone, as it did when it was given. */
  private holdsHere(folder: string): boolean {
    return folder === this.folder || (folder === this.launchFolder && !this.farId);
  }
}
