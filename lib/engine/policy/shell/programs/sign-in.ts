// Programs that act under the user's accounts. In the sandbox they could only fail, so they ask before they run.
import { setOf, valuesOf, type Command, type Survey } from '../../survey.js';
import { splitGit } from './git-words.js';

const CLIENTS = setOf('gh glab ssh scp sftp aws gcloud az');
const PUBLISHERS = setOf('npm pnpm yarn bun cargo uv poetry');
const REACHES_REMOTE = /^(fetch|pull|push|ls-remote|remote (update|prune)|lfs (fetch|pull|push)) /;

export function checkSignIn(command: Command, survey: Survey): void {
  const what = signsIn(command);
  if (what) survey.flagCommand('sign-in', `Runs ${what} with your credentials.`, command);
}

function signsIn({ name, args }: Command): string | undefined {
  const values = valuesOf(args);
  if (values.includes('--help') || values[0] === '--version') return undefined;
  if (CLIENTS.has(name)) return name;
  if (PUBLISHERS.has(name))
    return values[0] === 'publish' && !values.includes('--dry-run') ? `${name} publish` : undefined;
  if (name !== 'git') return undefined;
  const { verb, rest } = splitGit(args);
  return REACHES_REMOTE.test(`${verb} ${rest[0]?.value} `) ? `git ${verb}` : undefined;
}
