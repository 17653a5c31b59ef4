// Runs a trusted project's set-up command in a new worktree, once.
import { tail } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { reveal } from '../../../base/sanitize.js';
import { redact } from '../../../base/secrets/redact.js';
import type { Config } from '../../../config/config.js';
import type { Notify } from '../../agent/feed.js';
import { linkedGitFolder } from '../../project/checkout.js';
import { Project } from '../../project/project.js';
import { captureShell } from '../../workspace/capture.js';
import { recordIn } from './record.js';
import { Repository } from './repository.js';

const MAX_OUTPUT = 2000;

export interface SetUpParts {
  config: Config;
  environment: () => Promise<NodeJS.ProcessEnv>;
  notify: Notify;
}

/** Resolves with what the model should know, if the worktree is not as the project wants it. */
export async function setUp(path: string, parts: SetUpParts, signal: AbortSignal): Promise<string | undefined> {
  const { config, notify } = parts;
  const gitFolder = linkedGitFolder(path);
  const record = gitFolder && recordIn(gitFolder);
  if (!record || !record.read().is_new || !(await record.update((each) => each.is_new && delete each.is_new)))
    return undefined;
  let command: string | undefined;
  const warn = (problem: string) => {
    const text = `The worktree's set-up command${command ? `, ${reveal(command)},` : ''} ${problem}`;
    notify('warning', text);
    return text;
  };
  try {
    // The command comes from the main checkout, which the worktree's session does not write to.
    const project = new Project(Repository.rootOf(path), config.home, (text) => notify('warning', text));
    await project.refresh();
    command = project.settings['worktree.setup'];
    if (!command) return undefined;
    if (project.trust !== 'trusted') return warn(`did not run: ${project.root} is not trusted. /trust review asks.`);
    const { repository, ...tree } = await Repository.open(path, signal);
    const { changed, unpushed } = await repository.holdings(tree);
    // It would run the scripts that a session wrote, outside any sandbox.
    if (changed + unpushed > 0) return warn('did not run: this worktree holds work that has not been merged.');
    const hasOwnIgnored = await repository.hasOwnIgnored(tree);
    notify('info', `Setting up the worktree: ${reveal(command)}`);
    const seconds = config.settings['worktree.setup_timeout'];
    const place = { cwd: path, env: await parts.environment(), signal, seconds };
    const { stdout, stderr, exitCode } = await captureShell(command, place);
    if (!hasOwnIgnored) await record.update((each) => void (each.prepared_at = Date.now()));
    if (exitCode === 0) return undefined;
    if (exitCode === undefined) return warn(signal.aborted ? 'was stopped.' : `was ended after ${seconds} s.`);
    return warn(`failed with exit code ${exitCode}.\n${tail(redact(stdout + stderr).trimEnd(), MAX_OUTPUT)}`.trimEnd());
  } catch (error) {
    return warn(`did not run: ${messageOf(error)}`);
  }
}
