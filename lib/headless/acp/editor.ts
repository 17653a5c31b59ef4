import type {
  AgentConnection,
  ClientCapabilities,
  CreateElicitationResponse,
  ElicitationSchema,
  RequestPermissionOutcome,
  RequestPermissionRequest,
  SessionUpdate,
} from '@agentclientprotocol/sdk';

// An editor that is this far behind has stopped reading, and counts as gone.
const MOST_UNREAD_UPDATES = 200_000;

/** The editor, as one session speaks to it. */
export class Editor {
  private sessionId = '';
  private unread = 0;
  /** All waits for it, in order, since an editor drops what concerns a session that it has not heard of. */
  private readonly introduced: Promise<void>;
  private onIntroduced!: () => void;

  constructor(
    private readonly connection: AgentConnection,
    readonly capabilities: ClientCapabilities,
  ) {
    this.introduced = new Promise((resolve) => (this.onIntroduced = resolve));
  }

  get isGone(): boolean {
    return this.connection.signal.aborted;
  }

  introduce(sessionId: string): void {
    this.sessionId = sessionId;
    this.onIntroduced();
  }

  update(update: SessionUpdate): void {
    if (++this.unread > MOST_UNREAD_UPDATES) return this.connection.close();
    this.introduced
      .then(() => this.connection.client.notify('session/update', { sessionId: this.sessionId, update }))
      .then(
        () => this.unread--,
        () => this.connection.close(),
      );
  }

  async askPermission(
    request: Omit<RequestPermissionRequest, 'sessionId'>,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionOutcome> {
    await this.introduced;
    const params = { ...request, sessionId: this.sessionId };
    return (await this.connection.client.request('session/request_permission', params, until(withdrawn))).outcome;
  }

  async askForm(
    message: string,
    requestedSchema: ElicitationSchema,
    withdrawn: AbortSignal,
  ): Promise<CreateElicitationResponse> {
    await this.introduced;
    const params = { mode: 'form', sessionId: this.sessionId, message, requestedSchema } as const;
    return this.connection.client.request('elicitation/create', params, until(withdrawn));
  }
}

const until = (cancellationSignal: AbortSignal) => ({ cancellationSignal, stopWaitingOnCancel: true });
