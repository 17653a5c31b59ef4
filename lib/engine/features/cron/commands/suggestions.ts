// Offers the blueprints that need no input, for the session's folder.
import { usageOf } from '../../../../base/grammar/describe.js';
import { badArguments } from '../../../../protocol/errors.js';
import { commandNamed } from '../../../../protocol/commands.js';
import { columns } from '../../../../base/columns.js';
import { type Blueprint, BLUEPRINTS, fillBlueprint } from '../blueprints.js';
import { addTo } from '../jobs.js';
import type { Content, Suggestion } from '../store.js';
import { addJob } from '../verbs.js';
import type { CommandHandler } from '../../../commands/command.js';
import { jobsFor } from './cron.js';

const MAX_PENDING = 5;

interface Offer {
  record: Suggestion;
  blueprint: Blueprint;
}

export const suggestions: CommandHandler<'suggestions'> = async ({ args, session }) => {
  const reference = 'suggestion' in args ? args.suggestion : '';
  const jobs = jobsFor(session);
  const { file, cwd } = jobs;
  const chosenIn = (content: Content) => choose(pendingIn(content, cwd), reference);
  if ('suggestion' in args) chosenIn(file.read());
  switch (args.verb) {
    case 'list':
      return list(pendingIn(file.read(), cwd));
    case 'accept':
      return addJob(jobs, () =>
        file.update((content) => {
          const { record, blueprint } = chosenIn(content);
          record.status = 'accepted';
          return addTo(content.jobs, jobs.draft(fillBlueprint(blueprint, [])));
        }),
      );
    case 'dismiss':
      return file.update((content) => {
        const { record, blueprint } = chosenIn(content);
        content.suggestions = content.suggestions.filter((each) => each.blueprint !== blueprint.name);
        content.suggestions.push({ ...record, status: 'dismissed' });
        return `Dismissed "${blueprint.title}"; it will not be suggested again.`;
      });
    case 'catalog':
      return file.update((content) => {
        const room = Math.max(0, MAX_PENDING - pendingIn(content, cwd).length);
        const fresh = BLUEPRINTS.filter((each) => isWorthOffering(each, content, cwd)).slice(0, room);
        for (const { name } of fresh) content.suggestions.push({ blueprint: name, cwd, status: 'pending' });
        const pending = pendingIn(content, cwd);
        return pending.length > 0 ? list(pending) : 'Every starter is scheduled or dismissed. /blueprint has more.';
      });
    case 'clear':
      return file.update((content) => {
        const { length } = content.suggestions;
        content.suggestions = content.suggestions.filter(({ status }) => status !== 'accepted');
        return `Accepted suggestions cleared: ${length - content.suggestions.length}. Their jobs stay.`;
      });
  }
};

function pendingIn(content: Content, cwd: string): Offer[] {
  return content.suggestions.flatMap((record) => {
    const blueprint = BLUEPRINTS.find(({ name }) => name === record.blueprint);
    return blueprint && record.status === 'pending' && record.cwd === cwd ? [{ record, blueprint }] : [];
  });
}

function isWorthOffering({ name, title, slots }: Blueprint, content: Content, cwd: string): boolean {
  return (
    Object.values(slots).every(({ fallback }) => fallback !== undefined) &&
    !content.jobs.some((job) => job.name === title && job.cwd === cwd) &&
    !content.suggestions.some((each) => each.blueprint === name && (each.status === 'dismissed' || each.cwd === cwd))
  );
}

function choose(pending: Offer[], reference: string): Offer {
  const wanted = reference.toLowerCase();
  const found = pending.find(({ blueprint: { name, title } }, index) =>
    [String(index + 1), name, title.toLowerCase()].includes(wanted),
  );
  if (found) return found;
  const hint =
    pending.length > 0
      ? 'Give its number, id or title, as in: /suggestions accept 1'
      : '/suggestions catalog adds some.';
  throw badArguments(`There is no suggestion "${wanted}". ${hint}`);
}

function list(pending: Offer[]): string {
  if (pending.length === 0) return 'No jobs are suggested for this folder. /suggestions catalog adds starters.';
  const rows = pending.map(({ blueprint }, index) => [
    `${index + 1}.`,
    blueprint.name,
    `${blueprint.title}, ${fillBlueprint(blueprint, []).schedule}: ${blueprint.summary}`,
  ]);
  return `${columns(rows)}\n\n/suggestions ${usageOf(commandNamed('suggestions'))}`;
}
