// Carries what the sessions screen asks to whichever engine has the session, and reports what they all say.
import { messageOf } from '../../base/errors.js';
import type { EngineSource, SessionLink } from '../../client/session-link.js';
import { SessionList } from '../../client/session-list.js';
import type { AgentsRequest } from '../state/agents.js';
import type { AgentsEvent, AnswerEffect } from '../state/events.js';
import { isOnSessions, type State } from '../state/state.js';
import { sendAnswer } from './answers.js';

const UNREACHABLE = 'Other sessions cannot be reached from here.';

export class AgentsRequests {
  /** Resolves once all that changes something has been answered. */
  sent: Promise<void> = Promise.resolve();
  private readonly list: Promise<SessionList | undefined>;
  private opened: SessionList | undefined;
  private project: { of: string; name?: string } | undefined;
  private hasRows = false;
  private state: State | undefined;
  private awayFrom: string | undefined;
  private boardAsks = 0;
  private isClosed = false;

  constructor(
    private readonly link: SessionLink,
    engines: EngineSource,
    private readonly report: (event: AgentsEvent) => void,
  ) {
    this.list = SessionList.beside(link, engines, {
      onRows: () => {
        this.hasRows = true;
        this.reportRows();
      },
      onTail: (sessionId, event) => report({ type: 'tail', sessionId, event }),
    });
    this.list.then(
      (list) => {
        this.opened = list;
        if (this.isClosed) list?.close();
        else if (this.state) this.follow(this.state);
      },
      // Whoever asks for the list is told.
      () => {},
    );
  }

  follow(state: State): void {
    const earlier = this.state?.agents.followed;
    this.state = state;
    const { opened, link } = this;
    const { session, agents, engineLost } = state;
    const { followed, guest } = agents;
    // Keys that come together can take the choice away and back, which empties the tail.
    if (followed !== earlier && followed?.session_id === earlier?.session_id && !guest?.session) opened?.retell();
    opened?.choose(followed?.session_id);
    const awayFrom = isOnSessions(state) && !engineLost ? session?.id : undefined;
    if (awayFrom !== this.awayFrom) link.request('session.away', { away: awayFrom !== undefined }).catch(() => {});
    this.awayFrom = awayFrom;
    if (!opened || !session || session.info.cwd === this.project?.of) return;
    const project = (this.project = { of: session.info.cwd, name: this.project?.name });
    void opened
      .projectOf(project.of)
      .catch(() => project.of)
      .then((name) => {
        project.name = name;
        this.reportRows();
      });
  }

  perform(request: AgentsRequest): void {
    const sending = this.reach()
      .then((list) => this.send(list, request))
      .then(this.report, (error: unknown) => this.report({ type: 'refused', request, message: messageOf(error) }));
    if (request.what !== 'refresh' && request.what !== 'review') this.sent = this.sent.then(() => sending);
  }

  async answer(sessionId: string, effect: AnswerEffect): Promise<void> {
    try {
      const list = await this.reach();
      const read = await sendAnswer((method, params) => list.request(sessionId, method, params), effect);
      if (read) this.report(read);
    } catch (error) {
      this.report({ type: 'answer_refused', message: messageOf(error) });
    }
  }

  /** One at a time, and once more if it was asked for meanwhile. */
  async readBoard(line: string): Promise<void> {
    if (this.boardAsks++ > 0) return;
    for (let seen = 0; seen < this.boardAsks;) {
      seen = this.boardAsks;
      const directive = await this.link.request('slash.exec', { command: line }).catch(() => undefined);
      if (directive?.type === 'exec' && directive.board) this.report({ type: 'board', board: directive.board });
    }
    this.boardAsks = 0;
  }

  close(): void {
    this.isClosed = true;
    this.opened?.close();
  }

  private reportRows(): void {
    const { opened, project } = this;
    if (opened && this.hasRows && project?.name)
      this.report({ type: 'rows', rows: opened.rows, project: project.name });
  }

  private async reach(): Promise<SessionList> {
    const list = await this.list;
    if (!list) throw new Error(UNREACHABLE);
    return list;
  }

  private async send(list: SessionList, request: AgentsRequest): Promise<AgentsEvent> {
    const done = { type: 'done', request } as const;
    if (request.what === 'refresh') return list.refresh().then(() => done);
    if (request.what === 'card') {
      const directive = await this.link.request('slash.exec', { command: request.line });
      return { ...done, output: directive.type === 'exec' ? directive.output : undefined };
    }
    if (request.what === 'start') {
      const { text, cwd, mode } = request;
      const { unattended: _, ...choices } = this.link.viewerOptions();
      return { ...done, started: await list.start({ ...choices, text, cwd, mode }) };
    }
    const { target } = request;
    const { session_id: id } = target;
    switch (request.what) {
      case 'reply':
        return list.reply(id, request.text, request.inputId).then(() => done);
      case 'rename':
        return list.rename(id, request.title).then(() => done);
      case 'stop':
        return { ...done, isHalted: (await list.stop(target.id)).stopped };
      case 'review':
        return { type: 'reviewed', target, changes: await list.request(id, 'changes.get', {}) };
      case 'comment':
        return list.request(id, 'changes.comment', { comments: request.comments }).then(() => done);
      case 'merge': {
        const { outcome, output } = await list.request(id, 'changes.merge', { revision: request.revision });
        return { ...done, output, isHalted: outcome !== 'merged' };
      }
      case 'discard':
      case 'restore':
        return { ...done, output: (await list.request(id, `changes.${request.what}`, {})).output };
    }
  }
}
