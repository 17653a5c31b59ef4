// The verbs of /agents, which do in a line what the keys of the sessions screen do. A string says why one is refused.
import { countOf } from '../../base/amounts.js';
import type { Args } from '../../protocol/commands.js';
import type { Work } from '../state/agents.js';
import { step, withAgents, type State, type Step } from '../state/state.js';
import { titleOf } from '../views/work.js';
import {
  ask,
  commentsFor,
  openList,
  openReview,
  openSession,
  perform,
  reply,
  sendComments,
  taskRequest,
  tell,
} from './acts.js';
import { addComment } from './comments.js';

type Verb = Exclude<Args<'agents'>, { verb: '' }>;

function named({ agents: { rows = [], numbers } }: State, name: string): Work | undefined {
  return rows.find(({ id }) => id === name || String(numbers.of[id]) === name);
}

function listing(state: State, showsAll: boolean, query?: string): Step {
  const opened = openList(state);
  return { ...opened, state: withAgents(opened.state, { showsAll, query }) };
}

function onRow(state: State, args: Extract<Verb, { number: string }>, target: Work): Step | string {
  const { review } = state.agents;
  switch (args.verb) {
    case 'open':
      return openSession(state, target);
    case 'reply':
      return reply(state, target, args.text);
    case 'stop':
      return ask(state, { what: 'stop', target });
    case 'rename':
      return ask(state, { what: 'rename', target, title: args.title });
    case 'review':
      return openReview(state, target);
    case 'comment': {
      const [, path = args.place, line] = /^(.+):([1-9]\d{0,8})$/.exec(args.place) ?? [];
      const added = addComment(state, target, { path, ...(line && { line: Number(line), side: 'new' }) }, args.text);
      return step(
        tell(added, `/agents send ${args.number} sends ${countOf(commentsFor(added, target).length, 'comment')}.`),
      );
    }
    case 'send':
      return sendComments(state, target);
    case 'merge': {
      // It is held to what was last reviewed.
      const revision = review?.target.session_id === target.session_id ? review.changes?.revision : undefined;
      return perform(state, { what: 'merge', target, revision });
    }
    case 'discard':
      if (!target.changes?.files) return 'It has no changes to discard.';
      if (args.yes) return ask(state, { what: 'discard', target });
      return step(
        tell(
          state,
          `To discard the changes of “${titleOf(target)}”, type /agents discard ${args.number} --yes.`,
          'warning',
        ),
      );
  }
}

export function runVerb(state: State, args: Verb): Step | string {
  if (args.verb === 'all') return listing(state, true, args.words);
  if (args.verb === 'start') {
    const request = taskRequest(state, args.task);
    return typeof request === 'string' ? request : perform(state, request);
  }
  if (args.verb === 'restore') {
    const target = state.agents.discarded.at(-1);
    return target
      ? ask(state, { what: 'restore', target })
      : 'Nothing has been discarded here; "hermes-tui agents restore ID" takes back any other discard.';
  }
  const target = named(state, args.number);
  return target ? onRow(state, args, target) : `No listed session is ${args.number}; /agents lists them.`;
}
