const CODES = {
  parse_error: -32700,
  invalid_request: -32600,
  unknown_method: -32601,
  internal_error: -32603,
  invalid_params: 4001,
  invalid_config: 4001,
  permission_denied: 4001,
  profile_mismatch: 4001,
  runtime_draining: 4001,
  command_unavailable: 4001,
  not_found: 4001,
  unsupported_command: 4001,
  cwd_unavailable: 4001,
  session_busy: 4001,
  stale_generation: 4001,
  revision_conflict: 4001,
  admission_conflict: 4001,
  storage_unavailable: 5001,
};

export type Reason = keyof typeof CODES;

interface Leads {
  /** With `session_busy`: where the engine that holds the session listens. */
  socket?: string;
  /** With `unsupported_command`: the client's own command that an alias stands for. */
  command?: string;
}

export interface WireError {
  code: number;
  message: string;
  data: { reason: Reason; detail: string; field?: string } & Leads;
}

/** A refusal. Programs branch on `reason`; `message` is one line for people, with the cause and the fix. */
export class RequestError extends Error {
  constructor(
    readonly reason: Reason,
    detail: string,
    readonly field?: string,
    readonly leads: Leads = {},
  ) {
    super(detail);
  }

  toWire(): WireError {
    const { reason, message: detail, field, leads } = this;
    return { code: CODES[reason], message: reason, data: { reason, detail, field, ...leads } };
  }
}

/** For arguments that make no sense. Say what is wrong, and show a form that is right. */
export function badArguments(message: string): RequestError {
  return new RequestError('invalid_params', message, 'arg');
}
