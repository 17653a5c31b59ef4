import { choice, count, flag, integer, many, optional, phrase, toggle, word } from '../../base/grammar/parameters.js';
import type { Family } from './spec.js';

// No card enters the last two here, but scripts that were written for Hermes Agent ask for them.
const STATES = ['triage', 'todo', 'ready', 'running', 'blocked', 'done', 'archived', 'scheduled', 'review'] as const;

const id = word('ID');
const json = toggle('Print JSON');
const card = { args: { id }, example: 't1' };
const cards = { args: { ids: many(id) }, example: 't1' };
const pair = { args: { first: word('FIRST'), second: word('THEN') }, example: 't1 t2' };
const board = { args: { slug: word('SLUG') }, example: 'website' };

export const BOARD = {
  kanban: {
    summary: 'Keep a board of cards, and run them',
    verbs: {
      '': { summary: 'Show the board', reports: true, isHidden: true, example: 'list' },
      list: {
        summary: 'List the cards',
        aliases: ['ls'],
        flags: {
          mine: toggle("Only this profile's"),
          assignee: flag(word('NAME'), "Only this assignee's"),
          status: flag({ ...choice(STATES), label: 'STATE' }, 'Only those in this state'),
          archived: toggle('Also the archived ones'),
          json,
        },
        example: '--status ready',
        reports: true,
      },
      create: {
        summary: 'Add a card',
        args: { title: phrase('TITLE') },
        flags: {
          body: flag(word('TEXT'), 'What is to be done'),
          assignee: flag(word('NAME'), 'A profile or a person'),
          parent: flag(many(id), 'Wait for this card; may be repeated'),
          priority: flag(integer(), 'The highest starts first'),
          triage: toggle('Keep it from starting'),
          json,
        },
        example: '"Fix the login test" --body "It fails on Mondays" --priority 2',
      },
      dispatch: {
        summary: 'Start the ready cards, or these',
        args: { ids: optional(many(id)) },
        flags: {
          max: flag(count(), 'At most this many'),
          follow: toggle('Go on as more become ready, with at most --max running'),
          dryRun: toggle('Only name them'),
        },
        example: '--max 2',
      },
      show: { summary: 'Show a card', ...card, flags: { json }, reports: true },
      context: { summary: 'Show what its session will be told', ...card, reports: true },
      runs: { summary: 'List its runs', ...card, flags: { json }, reports: true },
      log: { summary: 'Outline what its runs did', ...card, reports: true },
      stats: { summary: 'Count the cards by state', flags: { json }, reports: true },
      assignees: { summary: 'Count them by assignee', flags: { json }, reports: true },
      diagnostics: {
        summary: 'List the cards that are stuck, and what frees each',
        aliases: ['diag'],
        flags: { json },
        reports: true,
      },
      assign: { summary: 'Give a card to someone', args: { id, assignee: word('NAME|none') }, example: 't1 default' },
      link: { summary: 'Make the second card wait for the first', ...pair },
      unlink: { summary: 'Stop it waiting', ...pair },
      comment: {
        summary: 'Leave a note for the next run',
        args: { id, text: phrase('TEXT') },
        example: 't1 See the log',
      },
      complete: {
        summary: 'Mark cards as done',
        ...cards,
        flags: { result: flag(word('TEXT'), 'What came of them') },
        example: 't1 --result "Fixed"',
      },
      block: {
        summary: 'Hold a card back, or stop its run',
        args: { id, reason: optional(phrase('REASON')) },
        example: 't1 Needs a decision',
      },
      unblock: { summary: 'Free cards, also from triage', ...cards },
      reopen: {
        summary: 'Make a done or archived card ready again',
        args: { id, text: optional(phrase('COMMENT')) },
        example: 't1 It still fails on Mondays',
      },
      archive: { summary: 'Put cards away', ...cards },
      'boards list': { summary: 'List the boards', aliases: ['boards'], reports: true },
      'boards create': { summary: 'Add a board', ...board },
      'boards switch': { summary: 'Make a board the current one', ...board },
      help: { summary: 'Show these forms', aliases: ['--help', '-h', '?'], reports: true },
    },
    lacks: {
      init: 'A board needs no setting up; /kanban create adds the first card.',
      reassign: '/kanban assign also changes the assignee.',
      'claim heartbeat reclaim':
        'Cards are not claimed by hand; /kanban dispatch runs them, and /kanban diagnostics finds those that are stuck.',
      'edit specify': 'A card is not rewritten; add to it with /kanban comment.',
      'tail watch': '/kanban alone follows the board, and /kanban log ID shows what a card did.',
      'notify-subscribe notify-list notify-unsubscribe':
        'There are no messaging platforms to notify; /kanban alone follows the board.',
      gc: '/kanban archive puts cards away, and /worktree prune removes their empty worktrees.',
    },
    flags: { board: flag(word('SLUG'), 'Use this board in place of the current one') },
    example: 'create "Fix the login test"',
    midTurn: true,
  },
  worktree: {
    summary: 'Go on in a git worktree, or list and prune them',
    verbs: {
      '': { summary: 'Show the one that you are in' },
      new: { summary: 'Make one, and go on there', args: { name: optional(word('NAME')) } },
      list: { summary: 'List them, with what each holds', aliases: ['ls'] },
      prune: { summary: 'Remove those that hold nothing', flags: { dryRun: toggle('Only name them') } },
    },
    runsIn: 'client',
    requests: 'session:control',
    hint: 'Call session.worktree, or start in a new one with "hermes-tui -w".',
  },
} satisfies Family;
