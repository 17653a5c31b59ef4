// The little that a link needs of an SDK. There is one for the revisions that begin with a handshake, and one for those
// from 2026-07-28 on, which are stateless.
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { ElicitRequest, ElicitResult, Progress, Root } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { ServerContext } from '../entry.js';

export const CLIENT_INFO = { name: 'hermes-tui', version: PACKAGE_VERSION };
/** Callers keep the time themselves, and this is the longest that a timer takes. */
export const NO_TIMEOUT = 2 ** 31 - 1;

export const AnyResult = z.looseObject({});
export type Result = z.infer<typeof AnyResult>;

export interface RequestOptions {
  timeout?: number;
  signal?: AbortSignal;
  onprogress?: (progress: Progress) => void;
}

/** The way to a server. It outlasts a client, so that a second one can take over from the first. */
export type Wire = { transport(): Transport } | { url: URL; fetch: FetchLike };

/** What a client needs of its link. */
export interface Host {
  context: ServerContext;
  wire: Wire;
  /** Each is missing if the server is not offered it. */
  roots: Root[] | undefined;
  elicit: ((params: ElicitRequest['params'], signal: AbortSignal) => Promise<ElicitResult>) | undefined;
  onNotification(method: string, params?: unknown): void;
  onTrouble(error: Error): void;
  onLost(reason: string): void;
}

/** Fails with the errors of failures.ts, where one fits. */
export interface Client {
  /** Resolves with what the server has. */
  connect(): Promise<{ tools?: object; prompts?: object; resources?: object }>;
  request(method: string, params: Result, options: RequestOptions): Promise<Result>;
  /** Only where the server holds a session for us, which it can forget. */
  ping?(): Promise<unknown>;
  /** Lets the server free that session. */
  leave?(): Promise<void>;
  close(): Promise<void>;
}

export function capabilitiesOf({ roots, elicit }: Host) {
  return { ...(elicit && { elicitation: { form: {} } }), ...(roots && { roots: {} }) };
}
