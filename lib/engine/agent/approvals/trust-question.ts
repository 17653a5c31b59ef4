import { messageOf } from '../../../base/errors.js';
import type { Project } from '../../project/project.js';
import { newsOfAbandoned } from '../../workspace/sandbox/abandoned.js';
import type { Prompts } from '../prompts.js';
import type { Notify } from '../feed.js';

const APPEARED = 'appeared while a sandboxed command ran';

/** Asks at most once in a run about the same contents, and never holds up a turn. */
export class TrustOffer {
  private offered = '';
  private readonly offeredFiles = new Set<string>();
  private reportedProblem: string | undefined;

  constructor(
    private readonly project: Project,
    private readonly prompts: Prompts,
    private readonly notify: Notify,
    private readonly lifetime: AbortSignal,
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
      if (this.prompts.isAttended) await askAboutArrival(path, this.project, this.prompts, this.lifetime);
      else this.notify('warning', `${path} ${APPEARED}, so it is not followed. To confirm it, use /trust review.`);
    }
  }

  private async offer(): Promise<void> {
    const { project } = this;
    await project.refresh();
    this.reportedProblem = undefined;
    const offered = project.offers.join('\n');
    if (!offered || offered === this.offered || project.trust !== 'unasked') return;
    this.offered = offered;
    await askForTrust(project, this.prompts, this.lifetime);
  }
}

export async function askAboutArrival(path: string, project: Project, prompts: Prompts, signal: AbortSignal) {
  const question =
    `${path} ${APPEARED}, so the command may have written it.\n\n` +
    'Say yes if it is yours, or if you have read it. The file stays either way; /trust review asks again.';
  const settlement = await prompts.ask(
    { kind: 'confirm', title: 'Follow these instructions?', question, loosens: true },
    signal,
  );
  const answer = settlement.outcome === 'answered' ? settlement.answer.text : null;
  if (answer !== null) await project.arrivals.record([path], answer === 'yes' ? 'trusted' : 'refused');
}

/** Shows what the project brings, and keeps a yes or a no. Closing the question keeps nothing. */
export async function askForTrust(project: Project, prompts: Prompts, signal: AbortSignal): Promise<void> {
  const { root } = project;
  const offers = [...project.offers, ...project.optionalOffers()];
  const question = [
    `${root} brings things that would run code or let the agent do more without asking:`,
    '',
    ...offers.map((offer) => `  ${offer}`),
    '',
    'Use them only if you trust whoever wrote them. /trust changes your answer later.',
  ].join('\n');
  const settlement = await prompts.ask(
    { kind: 'confirm', title: 'Trust this folder?', question, loosens: true },
    signal,
  );
  const answer = settlement.outcome === 'answered' ? settlement.answer.text : null;
  if (answer !== null) await project.remember(answer === 'yes', offers);
}
