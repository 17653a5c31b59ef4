// Carries what the sessions screen asks to whichever engine has the session, and reports what they all say.
import { messageOf } from '../../base/errors.js';
import { AllSessions, type OtherHost } from '../../client/all-sessions.js';
import type { Left, SessionLink } from '../../client/session-link.js';
import { type ListListener, SessionList } from '../../client/session-list.js';
import type { AgentsRequest } from '../state/agents.js';
import type { AgentsEvent, AnswerEffect, ScreenEvent } from '../state/events.js';
import { isOnSessions, type State } from '../state/state.js';
import { sendAnswer } from './answers.js';
import { cross } from './crossing.js';

const UNREACHABLE = 'Other sessions cannot be reached from here.';

interface Chat {
  report(event: ScreenEvent): void;
  /** The chat has gone to another machine. */
  adopt(link: SessionLink): void;
}

export class AgentsRequests {
  /** Resolves once all that changes something has been answered. */
  sent: Promise<void> = Promise.resolve();
  private readonly list: Promise<AllSessions | undefined>;
  private link: SessionLink;
  private opened: AllSessions | undefined;
  private project: { of: string; name?: string } | undefined;
  private hasRows = false;
  private state: State | undefined;
  private awayFrom: string | undefined;
  private boardAsks = 0;
  private isClosed = false;

  constructor(
    private readonly home: SessionLink,
    private readonly hosts: OtherHost[],
    private readonly chat: Chat,
  ) {
    this.link = home;
    const onChange = () => this.reportRows();
    const onRows = () => {
      this.hasRows = true;
      onChange();
    };
    const onTail: ListListener['onTail'] = (sessionId, event) => this.report({ type: 'tail', sessionId, event });
    this.list = SessionList.beside(home, home.engines, { onRows, onTail }).then(
      (local) => local && new AllSessions(local, hosts, { onChange, onTail }),
    );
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
    if (!opened || !session || link.engines.remoteHost || session.info.cwd === this.project?.of) return;
    const project = (this.project = { of: session.info.cwd, name: this.project?.name });
    void opened.local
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
      .then(
        (event) => this.report(event),
        (error: unknown) => this.report({ type: 'refused', request, message: messageOf(error) }),
      );
    if (request.what !== 'refresh' && request.what !== 'review') this.sent = this.sent.then(() => sending);
  }

  async answer(sessionId: string, effect: AnswerEffect): Promise<void> {
    try {
      const list = (await this.reach()).listOf(sessionId);
      const read = await sendAnswer((method, params) => list.request(sessionId, method, params), effect);
      if (read) this.report(read);
    } catch (error) {
      this.report({ type: 'answer_refused', message: messageOf(error) });
    }
  }

  /** What waits for a host that is away would keep the chat from ever leaving it. */
  prepareSwitch(sessionId: string): void {
    const row = this.opened?.rowOf(sessionId);
    const { remoteHost } = this.link.engines;
    const isAway = this.opened?.hosts.some(({ name, state }) => name === remoteHost && state === 'away');
    if (isAway && row && !row.away) void this.link.close();
  }

  /** Undefined if the chat's own link can open the session. */
  crossTo(sessionId: string): Promise<Left | undefined> | undefined {
    const { opened, link: from, home, chat } = this;
    const row = opened?.rowOf(sessionId);
    if (!row) return undefined;
    opened?.listAt(row.host);
    if (row.host === from.engines.remoteHost && !from.isClosed) return undefined;
    const engines = this.hosts.find(({ name }) => name === row.host)?.engines ?? home.engines;
    return cross({
      from,
      home,
      engines,
      sessionId,
      onArrival: (link) => {
        this.link = link;
        chat.adopt(link);
        chat.report({ type: 'connecting', remoteHost: row.host });
      },
      onEvent: (link, event) => {
        if (link !== this.link) return;
        // Its work must not end if the connection does.
        if (row.host && event.type === 'snapshot' && !event.snapshot.info.kept)
          link.request('session.detach', { hang_up: 'ssh' }).catch(() => {});
        chat.report(event);
      },
    });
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

  private report(event: AgentsEvent): void {
    this.chat.report({ type: 'agents', event });
  }

  private reportRows(): void {
    const { opened, project } = this;
    if (opened && this.hasRows && project?.name)
      this.report({ type: 'rows', rows: opened.rows, project: project.name, hosts: opened.hosts });
  }

  private async reach(): Promise<AllSessions> {
    const list = await this.list;
    if (!list) throw new Error(UNREACHABLE);
    return list;
  }

  private async send(all: AllSessions, request: AgentsRequest): Promise<AgentsEvent> {
    const done = { type: 'done', request } as const;
    if (request.what === 'refresh') {
      void all.refreshHosts();
      return all.local.refresh().then(() => done);
    }
    if (request.what === 'card') {
      const directive = await this.link.request('slash.exec', { command: request.line });
      return { ...done, output: directive.type === 'exec' ? directive.output : undefined };
    }
    if (request.what === 'start') {
      const { text, cwd, mode } = request;
      const { unattended: _, ...choices } = this.link.viewerOptions();
      return {
        ...done,
        started: await all.listAt(this.link.engines.remoteHost).start({ ...choices, text, cwd, mode }),
      };
    }
    const { target } = request;
    const { session_id: id } = target;
    const list = all.listOf(id);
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
      case 'discard': {
        const { outcome, output } = await list.request(id, 'changes.discard', {});
        return { ...done, output, isHalted: outcome === 'nothing' };
      }
      case 'restore':
        return { ...done, output: (await list.request(id, 'changes.restore', {})).output };
    }
  }
}
