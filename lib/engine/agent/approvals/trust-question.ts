import { messageOf } from '../../../base/errors.js';
import { shellQuote } from '../../../base/escape.js';
import type { Project } from '../../project/project.js';
import { newsOfAbandoned } from '../../workspace/sandbox/abandoned.js';
import { realPaths } from '../../workspace/sandbox/places.js';
import type { Prompts } from '../prompts.js';
import type { Notify } from '../feed.js';

const APPEARED = 'appeared while a sandboxed command ran';
const TO_CONFIRM = 'To confirm it, use /trust review.';

/** Asks at most once in a run about the same contents, and never holds up a turn. */
export class TrustOffer {
  private offered = '';
  private readonly offeredFiles = new Set<string>();
  private hasOfferedUsers = false;
  private reportedProblem: string | undefined;

  constructor(
    private readonly project: Project,
    private readonly prompts: Prompts,
    private readonly notify: Notify,
    private readonly lifetime: AbortSignal,
    private readonly listener: { onRead(): void; onTrusted(): void },
  ) {
    project.arrivals.onWithheld = () =>
      void this.offerArrivals().catch((error: unknown) => notify('warning', messageOf(error)));
  }

  wake(): void {
    this.offer().catch((error: unknown) => {
      const problem = messageOf(error);
      if (problem !== this.reportedProblem) this.notify('warning', problem);
      this.reportedProblem = problem;
    });
  }

  async beforeTurn(): Promise<void> {
    this.wake();
    const news = await newsOfAbandoned(this.project.arrivals).catch((error: unknown) => [messageOf(error)]);
    for (const text of news) this.notify('warning', text);
  }

  private async offerArrivals(): Promise<void> {
    const { arrivals } = this.project;
    for (const path of arrivals.withheld) {
      if (this.offeredFiles.has(path)) continue;
      this.offeredFiles.add(path);
      if (arrivals.answerFor(path) === 'refused') continue;
      if (this.prompts.isAttended) await askAboutArrival(path, this.project, this.prompts, this.lifetime, TO_CONFIRM);
      else this.notify('warning', `${path} ${APPEARED}, so it is not followed. ${TO_CONFIRM}`);
    }
  }

  private async offer(): Promise<void> {
    const { project } = this;
    await project.refresh();
    this.reportedProblem = undefined;
    this.listener.onRead();
    const offered = project.offers.join('\n');
    const isDue = offered && offered !== this.offered && project.trust === 'unasked';
    const isUsersDue = !this.hasOfferedUsers && project.usersOffers.length > 0 && project.usersTrust === 'unasked';
    if (isDue) this.offered = offered;
    this.hasOfferedUsers ||= isUsersDue;
    if (isDue) await this.ask(projectRequest(project));
    if (isUsersDue) await this.ask(usersRequest(project));
  }

  private async ask(request: TrustRequest): Promise<void> {
    const otherwise = `To answer, type /trust add ${shellQuote(request.folder)}`;
    if (await askForTrust(request, this.prompts, this.lifetime, otherwise)) this.listener.onTrusted();
  }
}

export async function askAboutArrival(
  path: string,
  project: Project,
  prompts: Prompts,
  signal: AbortSignal,
  otherwise?: string,
) {
  const question =
    `${path} ${APPEARED}, so the command may have written it.\n\n` +
    'Say yes if it is yours, or if you have read it. The file stays either way; /trust review asks again.';
  const settlement = await prompts.ask(
    { kind: 'confirm', title: 'Follow these instructions?', question, loosens: true, otherwise },
    signal,
  );
  const answer = settlement.outcome === 'answered' ? settlement.answer.text : null;
  if (answer !== null) await project.arrivals.record([path], answer === 'yes' ? 'trusted' : 'refused');
}

interface TrustRequest {
  folder: string;
  title: string;
  question: string;
  remember(trusted: boolean): Promise<void>;
}

const listing = (opening: string, offers: string[], closing: string) =>
  [opening, '', ...offers.map((offer) => `  ${offer}`), '', closing].join('\n');

function projectRequest(project: Project): TrustRequest {
  const { root, allOffers: offers } = project;
  // Claude Code's rules run into hundreds, and grow daily. What runs code, or is new, must not drown in them.
  const rules = project.claudePermissions.flatMap(({ file }) => file.offers);
  const agreed = project.trust === 'unasked' ? project.agreed : [];
  const fresh = offers.filter((offer) => !agreed.includes(offer));
  const lines = fresh.toSorted((a, b) => Number(rules.includes(a)) - Number(rules.includes(b)));
  if (fresh.length < offers.length) lines.push(`and ${offers.length - fresh.length} more that you trusted before`);
  const question = listing(
    `${root} brings things that would run code or let the agent do more without asking:`,
    lines,
    'Use them only if you trust whoever wrote them. /trust changes your answer later.',
  );
  return {
    folder: root,
    title: 'Trust this folder?',
    question,
    remember: (trusted) => project.remember(trusted, offers),
  };
}

function usersRequest(project: Project): TrustRequest {
  const { usersFolder: folder, usersOffers } = project;
  const question = listing(
    `${folder} can be used here too, in every project, with whatever you add to it later:`,
    usersOffers,
    `Its deny and ask rules hold either way. To be asked again: /trust revoke ${folder}`,
  );
  return {
    folder,
    title: 'Use your Claude Code set-up?',
    question,
    remember: (trusted) => project.rememberUsers(trusted),
  };
}

/** Missing if there is nothing to decide. `folder` may be the user's own Claude Code folder. */
export function trustRequestFor(project: Project, folder?: string): TrustRequest | undefined {
  if (folder && realPaths([project.usersFolder])[0] === folder && project.usersOffers.length > 0)
    return usersRequest(project);
  return project.allOffers.length > 0 ? projectRequest(project) : undefined;
}

/** Keeps a yes or a no. Closing the question keeps nothing. Resolves with whether it was a yes. */
export async function askForTrust(
  request: TrustRequest,
  prompts: Prompts,
  signal: AbortSignal,
  otherwise?: string,
): Promise<boolean> {
  const { title, question } = request;
  const settlement = await prompts.ask({ kind: 'confirm', title, question, loosens: true, otherwise }, signal);
  const answer = settlement.outcome === 'answered' ? settlement.answer.text : null;
  if (answer !== null) await request.remember(answer === 'yes');
  return answer === 'yes';
}
