import { shortPath } from '../../../base/paths.js';
import type { Action } from '../../policy/action.js';
import type { Verdict } from '../../policy/situation.js';
import type { KeepFiles } from '../toolbox/keep-files.js';
import type { ToolResult } from '../toolbox/tool.js';
import { nameSome, type TurnCheckpoints, type Watch } from './checkpoints.js';

/** Each is a mount. */
const MOST_READ_ONLY = 1000;
const REFUSED_WRITE = /read-only file system|resource busy|not permitted|EROFS|EBUSY/i;

/** Policy lets it through unasked only because it can be taken back. */
const countsOnUndo = (action: Action, { decision, sandboxed, rule }: Verdict) =>
  decision === 'allow' &&
  (sandboxed || rule === 'workspace-edit' || (rule === 'memory' && action.kind === 'remember' && action.forgets));

/** The paths that the sandbox must make read-only, or why it cannot. `unheld` are strings of bytes. */
export function guardFor(unheld: string[]): { paths: string[]; problem?: string } {
  const paths = unheld.map((path) => Buffer.from(path, 'latin1').toString());
  const canGuard = paths.length <= MOST_READ_ONLY && !paths.some((path) => path.includes('\ufffd'));
  return canGuard ? { paths } : { paths: [], problem: 'the files that no checkpoint holds cannot all be guarded' };
}

/** One call's part in the checkpoint. */
export class CallCover {
  /** What an unasked command must not change, since no checkpoint holds it. */
  readOnlyPaths: string[] = [];
  private watch: Watch | undefined;
  private isUnasked = false;
  private isFrozen = false;
  private isPlanning = false;

  constructor(
    private readonly checkpoints: TurnCheckpoints,
    private readonly signal: AbortSignal,
  ) {}

  readonly keep: KeepFiles = (replacements, write) => this.checkpoints.keep(replacements, write, this.isUnasked);

  /** Why a call that would run unasked could not be taken back, and so has to ask. */
  async obstacle(action: Action, verdict: Verdict): Promise<string | undefined> {
    if (verdict.frozen || !countsOnUndo(action, verdict)) return undefined;
    if (action.kind === 'write' || action.kind === 'remember') {
      const problem = await this.checkpoints.beforeEdit(this.signal, action.kind === 'write');
      this.isUnasked = !problem;
      return problem;
    }
    const watch = await this.checkpoints.beforeCommand(this.signal);
    // If the call is approved, it tries again.
    if (watch.problem) return watch.problem;
    this.watch = watch;
    const { paths, problem } = guardFor(watch.unheld);
    this.readOnlyPaths = paths;
    // What the user changes while the question is up is not the command's doing.
    if (problem) await this.end();
    return problem;
  }

  /** Tells the model why a write may have failed. */
  explain(result: ToolResult, workspace: string): ToolResult {
    if (this.readOnlyPaths.length === 0 || !REFUSED_WRITE.test(result.text)) return result;
    if (this.isPlanning)
      return { ...result, text: `${result.text}\n[In plan mode the project is read-only. Write to /tmp.]` };
    if (this.isFrozen) return result;
    const names = nameSome(this.readOnlyPaths.map((path) => shortPath(path, workspace)));
    const note = `No checkpoint holds ${names}, so the sandbox keeps that read-only. To change it, ask with leave_sandbox: true`;
    return { ...result, text: `${result.text}\n[${note}]` };
  }

  /** Call once it is granted, just before it runs. */
  async begin(action: Action, verdict: Verdict, label: string | undefined): Promise<void> {
    this.isFrozen = verdict.frozen !== undefined;
    this.isPlanning = verdict.rule === 'plan';
    if (verdict.frozen) this.readOnlyPaths = [verdict.frozen];
    if (verdict.readOnly || verdict.frozen) return;
    if (action.kind === 'write') await this.checkpoints.beforeEdit(this.signal, true);
    else this.watch ??= await this.checkpoints.beforeCommand(this.signal, label);
  }

  async end(outlasting?: Promise<unknown>): Promise<void> {
    const { watch } = this;
    this.watch = undefined;
    await watch?.end(outlasting);
  }
}
