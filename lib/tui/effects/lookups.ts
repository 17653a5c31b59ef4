// What the overlays ask of the engine, and what they hear back.
import type { SessionLink } from '../../client/session-link.js';
import type { Result } from '../../protocol/methods.js';
import { messageOf } from '../../base/errors.js';

const MAX_SESSIONS = 2000;

export type Lookup =
  | { what: 'catalog' | 'sessions' }
  | { what: 'call' | 'preview' | 'delete'; id: string }
  | { what: 'rename'; id: string; title: string };

export type Finding =
  | { what: 'catalog'; catalog: Result<'commands.catalog'> }
  | ({ what: 'sessions' } & Result<'session.list'>)
  | ({ what: 'preview'; id: string; problem?: string } & Result<'session.preview'>)
  | { what: 'call'; id: string; detail: Result<'tool.detail'> }
  | { what: 'problem'; message: string };

async function ask(link: SessionLink, lookup: Lookup): Promise<Finding> {
  switch (lookup.what) {
    case 'catalog':
      return { what: 'catalog', catalog: await link.request('commands.catalog', {}) };
    case 'call':
      return { what: 'call', id: lookup.id, detail: await link.request('tool.detail', { id: lookup.id }) };
    case 'sessions':
      return { what: 'sessions', ...(await link.request('session.list', { limit: MAX_SESSIONS })) };
    case 'preview':
      return {
        what: 'preview',
        id: lookup.id,
        ...(await link.request('session.preview', { session_id: lookup.id })),
      };
    case 'rename':
      await link.request('session.rename', { session_id: lookup.id, title: lookup.title });
      return ask(link, { what: 'sessions' });
    case 'delete':
      await link.request('session.delete', { session_id: lookup.id });
      return ask(link, { what: 'sessions' });
  }
}

export function lookUp(link: SessionLink, lookup: Lookup): Promise<Finding> {
  return ask(link, lookup).catch((error: unknown): Finding => {
    const message = messageOf(error);
    if (lookup.what === 'preview') return { what: 'preview', id: lookup.id, messages: [], problem: message };
    return { what: 'problem', message };
  });
}
