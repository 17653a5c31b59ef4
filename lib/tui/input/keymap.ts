// The one table of keys. Dispatch, hints, /help and the man page derive from it.

export type KeyContext =
  | 'anywhere'
  | 'composer'
  | 'completion'
  | 'approval'
  | 'command'
  | 'secret'
  | 'question'
  | 'overlay'
  | 'picker'
  | 'sessions'
  | 'agents'
  | 'review'
  | 'board'
  | 'pager'
  | 'search'
  | 'tools';

export interface KeyRow<C extends KeyContext = KeyContext, A extends string = string> {
  /** The focused view's rows are looked at first, then those of `anywhere`. */
  context: C;
  /** As the decoder names them, which is also how people write them. */
  keys: readonly string[];
  action: A;
  description: string;
}

function row<const C extends KeyContext, const A extends string>(
  context: C,
  keys: readonly string[],
  action: A,
  description: string,
): KeyRow<C, A> {
  return { context, keys, action, description };
}

export const DEFAULT_KEYS = [
  row('anywhere', ['Esc'], 'interrupt', 'Stop the turn, and any request that waits'),
  row('anywhere', ['Ctrl+C'], 'cancel', 'Stop the turn; when idle, clear the draft'),
  row('anywhere', ['Ctrl+D'], 'quit', 'Quit if the draft is empty, else delete forward'),
  row('anywhere', ['Tab'], 'switch-focus', 'Move between the composer and a dialog'),
  row('anywhere', ['Shift+Tab'], 'next-mode', 'Go to the next mode: manual, smart, plan'),
  row('anywhere', ['Ctrl+O'], 'step-in', 'Hand the keyboard to a running command'),
  row('anywhere', ['Ctrl+P'], 'palette', 'Search commands, skills and actions'),
  row('anywhere', ['Alt+A'], 'list-sessions', 'List the sessions that run, to start, answer, review and merge'),
  row('anywhere', ['F1'], 'list-keys', 'List the keys that work here'),
  row('anywhere', ['Ctrl+T'], 'focus-tool-log', 'Go into the tool log, to open a call'),
  row('anywhere', ['Alt+T'], 'toggle-tool-log', 'Hide or show the tool log'),
  row('anywhere', ['PgUp'], 'page-up', 'Scroll the chat, or the dialog, a page up'),
  row('anywhere', ['PgDn'], 'page-down', 'Scroll the chat, or the dialog, a page down'),
  row('anywhere', ['Shift+Up'], 'chat-up', 'Scroll the chat a line up'),
  row('anywhere', ['Shift+Down'], 'chat-down', 'Scroll the chat a line down'),
  row('anywhere', ['Alt+Up', 'Alt+PgUp'], 'tools-up', 'Scroll the tool log up'),
  row('anywhere', ['Alt+Down', 'Alt+PgDn'], 'tools-down', 'Scroll the tool log down'),
  row('anywhere', ['Ctrl+Home'], 'scroll-start', 'Go to the start of both panes'),
  row('anywhere', ['Ctrl+End'], 'scroll-end', 'Go to the latest in both panes'),
  row('anywhere', ['Ctrl+S'], 'search', 'Search the chat'),
  row('anywhere', ['Alt+W'], 'copy', 'Copy the latest reply, or one of its code blocks'),
  row('anywhere', ['Alt+M'], 'toggle-mouse', 'Leave the mouse to the terminal, or take it back'),
  row('anywhere', ['Alt+R'], 'fold-thinking', "Fold the model's thinking, or unfold it"),
  row('anywhere', ['Alt+V'], 'dictate', 'Start or stop dictating, once /voice is on'),
  row('anywhere', ['Ctrl+L'], 'repaint', 'Draw the screen again'),
  row('anywhere', ['Ctrl+Z'], 'suspend', 'Suspend; fg comes back'),

  row('composer', ['Enter'], 'submit', 'Send; during a turn, queue; after a leading !, run in the shell'),
  row(
    'composer',
    ['Ctrl+J', 'Alt+Enter', 'Shift+Enter'],
    'newline',
    'Start a new line; so does sending after a backslash',
  ),
  row('composer', ['Left', 'Ctrl+B'], 'left', 'Back a character'),
  row('composer', ['Right', 'Ctrl+F'], 'right', 'Forward a character'),
  row('composer', ['Alt+B', 'Ctrl+Left', 'Alt+Left'], 'word-left', 'Back a word'),
  row('composer', ['Alt+F', 'Ctrl+Right', 'Alt+Right'], 'word-right', 'Forward a word'),
  row('composer', ['Up'], 'up', 'Up a row, then to a queued message or back through the history'),
  row('composer', ['Down', 'Ctrl+N'], 'down', 'Down a row, then forward through the history'),
  row('composer', ['Home', 'Ctrl+A'], 'line-start', 'To the start of the line'),
  row('composer', ['End', 'Ctrl+E'], 'line-end', 'To the end of the line'),
  row('composer', ['Backspace', 'Shift+Backspace'], 'delete-left', 'Delete back'),
  row('composer', ['Delete'], 'delete-right', 'Delete forward'),
  row('composer', ['Ctrl+W', 'Alt+Backspace'], 'cut-word-left', 'Cut the word before the cursor'),
  row('composer', ['Alt+D', 'Ctrl+Delete'], 'cut-word-right', 'Cut the word after the cursor'),
  row('composer', ['Ctrl+U'], 'cut-line-start', 'Cut to the start of the line'),
  row('composer', ['Ctrl+K'], 'cut-line-end', 'Cut to the end of the line'),
  row('composer', ['Ctrl+Y'], 'yank', 'Bring back what was last cut or cleared'),
  row('composer', ['Alt+Y'], 'yank-older', 'Swap what was just brought back for the cut before it'),
  row('composer', ['Alt+<'], 'draft-start', 'To the start of the draft'),
  row('composer', ['Alt+>'], 'draft-end', 'To the end of the draft'),
  row('composer', ['Alt+X'], 'transpose', 'Exchange the characters at the cursor'),
  row('composer', ['Alt+U'], 'upper-case', 'Put the next word in capitals'),
  row('composer', ['Alt+L'], 'lower-case', 'Put the next word in small letters'),
  row('composer', ['Alt+C'], 'capitalise', 'Give the next word a capital'),
  row('composer', ['Ctrl+_', 'Ctrl+-', 'Ctrl+Shift+-'], 'undo', 'Undo a change to the draft'),
  row('composer', ['Alt+_', 'Ctrl+Shift+Z'], 'redo', 'Redo it'),
  row('composer', ['Ctrl+R'], 'search-history', 'Search what you have sent'),
  row('composer', ['Ctrl+G'], 'open-editor', 'Write the draft in your editor'),
  row('composer', ['Alt+Q'], 'edit-queued', 'Take the last queued message back, to edit it'),

  row('completion', ['Tab'], 'complete', 'Take what is selected'),
  row('completion', ['Esc'], 'close-list', 'Close the list'),
  row('completion', ['Up', 'Shift+Tab'], 'list-up', 'Go up'),
  row('completion', ['Down', 'Ctrl+N'], 'list-down', 'Go down'),

  row('approval', ['y'], 'allow', 'Allow once, or say yes; a destructive command also needs Enter'),
  row('approval', ['n', 'd'], 'deny', 'Deny, or say no; the turn goes on'),
  row('approval', ['s'], 'allow-session', 'Show a rule for this session; Enter saves it'),
  row('approval', ['a'], 'allow-always', 'Show a rule for this project; Enter saves it'),
  row('approval', ['m'], 'offer-smart', 'Where it is offered, show what smart mode is; Enter switches to it'),
  row('approval', ['r'], 'give-reason', 'Deny with a reason, which the model gets'),
  row('approval', ['D'], 'deny-rest', 'Deny this call and the rest of the reply, with one reason'),
  row('approval', ['e'], 'edit-command', "Edit the command or the file's text, then decide again; or the rule on show"),
  row('approval', ['Left'], 'previous-hunk', 'Go to the hunk before; narrow a rule for reading to its file'),
  row('approval', ['Right'], 'next-hunk', 'Go to the next hunk; widen a rule for reading to its folder'),
  row('approval', ['Space'], 'toggle-hunk', 'Leave the hunk out, or keep it again; without one, page down'),
  row('approval', ['['], 'previous-file', 'Go to the file before'),
  row('approval', [']'], 'next-file', 'Go to the next file'),
  row('approval', ['x'], 'toggle-file', 'Leave the file out, or keep it again'),
  row('approval', ['/', 'Ctrl+F'], 'search-request', 'Search the diff or the command'),
  row('approval', ['<'], 'previous-call', 'Look at the call before'),
  row('approval', ['>'], 'next-call', 'Look at the next call, without answering'),
  row('approval', ['Esc'], 'back', 'Go back to the request; dismiss a question'),
  row('approval', ['Enter'], 'confirm', 'Confirm the answer just given; alone, nothing'),
  row('approval', ['Up', 'k'], 'dialog-up', 'Scroll a line up'),
  row('approval', ['Down', 'j'], 'dialog-down', 'Scroll a line down'),
  row('approval', ['b'], 'dialog-page-up', 'Scroll a page up'),
  row('approval', ['f'], 'dialog-page-down', 'Scroll a page down'),
  row('approval', ['Home', 'g'], 'dialog-start', 'Scroll to the start'),
  row('approval', ['End', 'G'], 'dialog-end', 'Scroll to the end'),

  row('question', ['Up'], 'previous-choice', 'Go to the choice before; a number goes straight to one'),
  row('question', ['Down'], 'next-choice', 'Go to the next choice'),
  row('question', ['Space'], 'tick', 'Tick the choice, where several may be given'),
  row('question', ['Enter'], 'answer', 'Give the answer, or open the field for your own words'),
  row('question', ['Esc'], 'dismiss', 'Close the field, or skip the question'),

  row('overlay', ['Esc', 'Ctrl+C', 'q'], 'close', 'Close it; in a field, letters are text'),
  row('overlay', ['Up', 'Ctrl+P', 'k'], 'move-up', 'Go up'),
  row('overlay', ['Down', 'Ctrl+N', 'j'], 'move-down', 'Go down'),
  row('overlay', ['PgUp', 'b'], 'move-page-up', 'Go a page up'),
  row('overlay', ['PgDn', 'Space'], 'move-page-down', 'Go a page down'),
  row('overlay', ['Home', 'g'], 'move-start', 'Go to the start'),
  row('overlay', ['End', 'G'], 'move-end', 'Go to the end'),

  row('picker', ['Enter'], 'choose', 'Take what is selected'),

  row('sessions', ['Ctrl+R'], 'rename', 'Rename the session'),
  row('sessions', ['Ctrl+X'], 'delete', 'Delete the session, after asking'),
  row('sessions', ['y'], 'really-delete', 'Confirm the deletion; any other key keeps the session'),

  row('agents', ['Up'], 'previous-session', 'Choose the session above'),
  row('agents', ['Down'], 'next-session', 'Choose the session below'),
  row('agents', ['Home'], 'first-session', 'Choose the first'),
  row('agents', ['End'], 'last-session', 'Choose the last'),
  row('agents', ['Enter'], 'open-session', 'Start the task that is typed; without one, open the session'),
  row(
    'agents',
    ['Tab'],
    'enlarge-request',
    'Give its request the whole screen; without one, go to the next that needs you',
  ),
  row('agents', ['Ctrl+T'], 'reply', 'Reply to it, or answer its question in your own words'),
  row('agents', ['Ctrl+X'], 'stop-session', 'Stop its work, or dismiss what it wants; when it is to review, discard'),
  row('agents', ['Ctrl+R'], 'rename-session', 'Rename it'),
  row('agents', ['Ctrl+S'], 'search-sessions', 'List only the sessions that have certain words'),
  row('agents', ['Ctrl+A'], 'all-projects', 'List all projects, or only this one'),
  row('agents', ['Ctrl+O'], 'review', 'Review its whole change'),
  row('agents', ['Ctrl+G'], 'merge', 'Merge its change, after asking'),
  row('agents', ['Alt+Z'], 'restore-work', 'Take the last discard back'),

  row(
    'review',
    ['c', 'Enter'],
    'comment',
    "Comment on the line, or edit its comment; on a file's heading, on the file",
  ),
  row('review', ['s'], 'send-comments', 'Send the comments to the session, as one message'),
  row('review', ['m'], 'merge-reviewed', 'Merge what is shown, after asking'),
  row('review', ['x'], 'discard-reviewed', 'Discard the change, after asking'),
  row('review', ['Left'], 'review-previous-change', 'Go to the change before'),
  row('review', ['Right'], 'review-next-change', 'Go to the next change'),
  row('review', ['['], 'review-previous-file', 'Go to the file before'),
  row('review', [']'], 'review-next-file', 'Go to the next file'),
  row('review', ['/'], 'review-search', 'Search the diff'),
  row('review', ['n'], 'review-next-match', 'Go to the next line that matches'),
  row('review', ['N'], 'review-previous-match', 'Go to the match before'),

  row('board', ['Tab'], 'next-card', 'Choose the next card'),
  row('board', ['Shift+Tab'], 'previous-card', 'Choose the card before'),
  row('board', ['Enter'], 'open-card', 'Show its session in the list, to answer, review or merge'),
  row('board', ['d'], 'dispatch-card', 'Start the card'),
  row('board', ['D'], 'dispatch-all', 'Start the ready cards, and more as they become ready'),
  row('board', ['o'], 'reopen-card', 'Reopen a card that is done'),

  row('search', ['Enter', 'Up', 'Ctrl+S', 'Ctrl+P'], 'search-older', 'Go to the match above'),
  row('search', ['Down', 'Shift+Enter', 'Ctrl+N'], 'search-newer', 'Go to the match below'),

  row('pager', ['/'], 'pager-search', 'Search; a capital letter makes case count'),
  row('pager', ['n'], 'pager-next', 'Go to the next line that matches'),
  row('pager', ['N'], 'pager-previous', 'Go to the match before'),
  row('pager', ['w'], 'toggle-wrap', 'Cut long lines off, or wrap them again'),
  row('pager', ['Left'], 'pan-left', 'Move left, while lines are cut off'),
  row('pager', ['Right'], 'pan-right', 'Move right, while lines are cut off'),

  row('tools', ['Enter'], 'open-call', "Open the call's full input, output and diff"),
  row('tools', ['f'], 'filter-calls', 'List only the calls that have certain words'),
  row('tools', ['/'], 'search-call', 'Open the call, and search it'),
  row('tools', ['n'], 'next-failure', 'Go to the next call that failed'),
  row('tools', ['N'], 'previous-failure', 'Go to the failure before'),
  row('tools', ['c'], 'copy-result', "Copy the call's output or diff"),
  row('tools', ['C'], 'copy-command', 'Copy its command or path'),
  row('tools', ['K', 'Shift+Up'], 'detail-up', 'Scroll the pane beside the list up'),
  row('tools', ['J', 'Shift+Down'], 'detail-down', 'Scroll it down'),
  row('tools', ['z'], 'zoom', 'Fill the screen with the tool log, or go back'),
  row('tools', ['h'], 'hide', 'Hide the tool log'),
  row('tools', ['Ctrl+T', 'Tab'], 'leave-tool-log', 'Go back to the composer'),

  row('command', ['Ctrl+O'], 'step-out', 'Take the keyboard back'),
  row('command', ['Alt+O'], 'next-command', 'Go to the next running command; it gets every other key'),

  row('secret', ['Enter'], 'save', 'Use what was typed or pasted'),
  row('secret', ['Esc'], 'decline', 'Go on without it'),
  row('secret', ['Backspace'], 'erase', 'Delete the last character'),
  row('secret', ['Ctrl+U'], 'erase-all', 'Empty the field'),
  row('secret', ['Ctrl+T'], 'demo', 'In place of an API key, try the demo'),
] as const;

/** The bindings in force. Read them when they are needed: config.yaml may change them after a module has loaded. */
export let KEYS = DEFAULT_KEYS;

export function useKeys(table: typeof DEFAULT_KEYS): void {
  KEYS = table;
}

export const KEY_CONTEXT_TITLES: Record<KeyContext, string> = {
  anywhere: 'Anywhere',
  composer: 'In the composer',
  completion: 'In the list above the composer',
  approval: 'In an approval or a confirmation',
  question: 'In a question from the model or a server',
  overlay: 'In a picker, the pager or the tool log',
  picker: 'In a picker',
  sessions: 'In the picker of stored sessions',
  agents: 'On the sessions screen',
  review: 'In a review',
  board: 'On the board',
  pager: 'In the pager',
  search: 'While searching the chat',
  tools: 'In the tool log',
  command: 'While a command has the keyboard',
  secret: 'When asked for an API key or another secret',
};

export type Action<C extends KeyContext = KeyContext> = Extract<(typeof KEYS)[number], { context: C }>['action'];

export function actionFor<C extends KeyContext>(context: C, key: string): Action<C> | undefined {
  return KEYS.find((entry) => entry.context === context && entry.keys.includes(key))?.action as Action<C> | undefined;
}

/** The key that hints name for an action. */
export function keyFor(action: Action): string {
  return KEYS.find((entry) => entry.action === action)?.keys[0] ?? '(no key)';
}

const ARROWS: Record<string, string> = { 'Up/Down': '↑↓', 'Left/Right': '←→', '[/]': '[ ]', '</>': '< >' };

/** The keys that hints name for two opposite moves. */
export function keyPairFor(back: Action, forth: Action): string {
  const pair = `${keyFor(back)}/${keyFor(forth)}`;
  return ARROWS[pair] ?? pair;
}

/** The table as text, in the two columns that command output has. */
export function describeKeys(): string {
  const sections = Object.entries(KEY_CONTEXT_TITLES).map(([context, title]) => {
    const rows = KEYS.filter((entry) => entry.context === context);
    return [title, ...rows.map(({ keys, description }) => `  ${keys.join(', ').padEnd(10)}  ${description}`)].join(
      '\n',
    );
  });
  return sections.join('\n\n');
}
