import type { Project } from '../knowledge/project.js';
import type { Prompts } from './prompts.js';

/** Shows what the project brings, and keeps a yes or a no. Closing the question keeps nothing. */
export async function askForTrust(project: Project, prompts: Prompts, signal: AbortSignal): Promise<void> {
  const { offers, root } = project;
  const question = [
    `${root} brings things that would run code or let the agent do more without asking:`,
    '',
    ...offers.map((offer) => `  ${offer}`),
    '',
    'Use them only if you trust whoever wrote them. /trust changes your answer later.',
  ].join('\n');
  const settlement = await prompts.ask({ kind: 'confirm', title: 'Trust this folder?', question }, signal);
  const answer = settlement.outcome === 'answered' ? settlement.answer.text : null;
  if (answer !== null) await project.remember(answer === 'yes', offers);
}
