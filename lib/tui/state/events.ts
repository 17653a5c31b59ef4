// What the reducer is told, and what it asks to have done.
import type { HostState } from '../../client/all-sessions.js';
import type { Left, LinkEvent } from '../../client/session-link.js';
import type { TailEvent } from '../../client/session-list.js';
import type { Review } from '../../protocol/changes.js';
import type { ScreenSettings } from '../../config/screen-settings.js';
import type { Result } from '../../protocol/methods.js';
import type { ApprovalChoice, Attachment, BoardView, Directive, Mode } from '../../protocol/shapes.js';
import type { Args } from '../../protocol/commands.js';
import type { Keystroke } from '../input/decoder.js';
import type { ThemeName } from '../paint/palette.js';
import type { Size } from '../paint/pane.js';
import type { AgentsRequest, Target, Work } from './agents.js';
import type {
  CallDetail,
  CallPart,
  Catalog,
  Composer,
  FocusName,
  Point,
  Preview,
  Rewrite,
  WidgetName,
} from './widgets.js';

export type ComposerEvent =
  | { type: 'history_loaded'; entries: string[] }
  | { type: 'draft_restored'; text: string; pastes: Composer['pastes'] }
  | { type: 'catalog_loaded'; catalog: Catalog }
  | { type: 'files_found'; query: string; paths: string[]; truncated: boolean }
  | { type: 'editor_closed'; text: string }
  | { type: 'editor_failed'; message: string };

export type Lookup =
  | { what: 'catalog' }
  | { what: 'sessions'; withHermes?: boolean }
  | { what: 'call'; id: string; copies?: CallPart }
  | { what: 'preview' | 'delete'; id: string }
  | { what: 'said'; query: string; withHermes?: boolean }
  | { what: 'rename'; id: string; title: string };

export type Finding =
  | { what: 'catalog'; catalog: Result<'commands.catalog'> }
  | ({ what: 'sessions' } & Result<'session.list'>)
  | ({ what: 'said'; query: string } & Result<'session.search'>)
  | ({ what: 'preview' } & Preview)
  | { what: 'call'; id: string; copies?: CallPart; detail?: CallDetail; problem?: string }
  | { what: 'problem'; message: string };

export type AgentsEvent =
  | { type: 'rows'; rows: Work[]; project: string; hosts?: HostState[] }
  | { type: 'tail'; sessionId: string; event: TailEvent }
  | { type: 'board'; board: BoardView }
  | { type: 'reviewed'; target: Target; changes: Review }
  /** `isHalted`: work was stopped, or a merge or a discard was not made. */
  | { type: 'done'; request: AgentsRequest; output?: string; isHalted?: boolean; started?: Result<'rows.start'> }
  | { type: 'refused'; request: AgentsRequest; message: string }
  | { type: 'answer_refused'; message: string }
  | ({ type: 'proposal_read' } & Rewrite);

export type LocalCommand = 'export' | 'import' | 'snapshot' | 'voice';

/** What blessed delivered, under the name of the widget that got it. A drag goes on wherever the pointer is. */
export type WidgetEvent =
  | { type: 'keystroke'; widget: FocusName; stroke: Keystroke }
  | { type: 'wheel'; widget: WidgetName; direction: -1 | 1 }
  | { type: 'mouse_down'; widget: WidgetName; point: Point }
  | { type: 'mouse_moved'; point: Point }
  | { type: 'mouse_up' };

export type ScreenEvent =
  | WidgetEvent
  | { type: 'copied'; outcome: string }
  | LinkEvent
  | { type: 'tick' }
  | { type: 'library_loaded' }
  | { type: 'connecting'; readOnly?: boolean; remoteHost?: string }
  | { type: 'settings'; settings: ScreenSettings; problem?: string }
  | { type: 'detached' }
  | { type: 'agents'; event: AgentsEvent }
  | { type: 'left'; left: Left }
  | { type: 'switch_refused'; message: string }
  | { type: 'dictated'; text: string }
  | { type: 'dictation_failed'; message: string }
  | { type: 'resized'; size: Size }
  /** Back from being suspended. */
  | { type: 'continued' }
  | { type: 'dialog_painted'; promptId: string }
  | ({ type: 'proposal_read' } & Rewrite)
  | { type: 'composer'; event: ComposerEvent }
  | { type: 'initial_command'; line: string }
  | { type: 'initial_prompt'; text: string }
  | { type: 'attached'; attachments: Attachment[] }
  | { type: 'attachment_refused'; attachment: Attachment; line: string; message: string }
  | { type: 'submit_acknowledged'; inputId: string; finished: boolean }
  | { type: 'submit_refused'; inputId: string; message: string }
  | ({ type: 'command_output'; line: string } & Omit<Extract<Directive, { type: 'exec' }>, 'type'>)
  | { type: 'found'; finding: Finding }
  | { type: 'command_message'; message: string; display: string; notice?: string }
  | { type: 'command_refused'; line: string; message: string }
  | { type: 'alias_resolved'; line: string }
  | { type: 'shell_refused'; line: string }
  | { type: 'mode_settled'; mode: Mode }
  | { type: 'keys_refused'; message: string }
  | { type: 'answer_refused'; promptId: string; message: string }
  | { type: 'request_failed'; message: string };

export type AnswerEffect =
  | ({ type: 'read_proposal' } & Required<Omit<Rewrite, 'text'>>)
  | {
      type: 'answer_approval';
      promptId: string;
      choice: ApprovalChoice;
      rules?: string[] | undefined;
      reason?: string;
      hunks?: number[];
      rest?: boolean;
    }
  | { type: 'answer_with_smart'; promptId: string }
  | { type: 'answer_with_edit'; promptId: string; command: string }
  | ({ type: 'answer_with_text' } & Required<Rewrite>)
  | { type: 'answer_question'; promptId: string; answer: string | null };

export type Effect =
  | { type: 'submit'; text: string; inputId: string; display?: string; attachments?: Attachment[]; mentions?: string[] }
  | { type: 'unqueue'; admissionId: string }
  | { type: 'open_editor'; text: string; fileName?: string }
  | { type: 'check_attachment'; line: string; attachment: Attachment }
  | { type: 'observe'; name: string; arg: string }
  | { type: 'run_local'; line: string; name: LocalCommand; arg: string }
  | { type: 'dictate' }
  | { type: 'worktree'; line: string; arg: string }
  | { type: 'save'; line: string; args: Args<'save'> }
  | { type: 'interrupt' }
  | { type: 'stop'; line: string }
  | { type: 'detach'; line: string }
  | { type: 'run_command'; line: string }
  | { type: 'run_shell'; line: string; command: string }
  | { type: 'set_mode'; mode: Mode }
  | { type: 'send_keys'; id: string; data: string }
  | { type: 'new_session'; line: string; title?: string }
  | { type: 'resume'; line: string; idOrTitle: string }
  | { type: 'look_up'; lookup: Lookup }
  | { type: 'touch'; promptId: string }
  | AnswerEffect
  | { type: 'for_session'; sessionId: string; effect: AnswerEffect }
  | { type: 'agents'; request: AgentsRequest }
  | { type: 'switch'; sessionId: string }
  | { type: 'read_board'; line: string }
  | { type: 'start_demo' }
  | { type: 'copy'; what: string; text: string }
  | { type: 'repaint' }
  | { type: 'save_theme'; name: ThemeName }
  | { type: 'suspend' }
  | { type: 'quit' }
  | { type: 'fail'; message: string };
