// What the overlays ask of the engine, and what they hear back.
import { messageOf } from '../../base/errors.js';
import type { SessionLink } from '../../client/session-link.js';
import type { Finding, Lookup } from '../state/events.js';

const MAX_SESSIONS = 2000;

async function ask(link: SessionLink, lookup: Lookup): Promise<Finding> {
  switch (lookup.what) {
    case 'catalog':
      return { what: 'catalog', catalog: await link.request('commands.catalog', {}) };
    case 'call':
      return { ...lookup, detail: await link.request('tool.detail', { id: lookup.id }) };
    case 'sessions':
      return {
        what: 'sessions',
        ...(await link.request('session.list', { limit: MAX_SESSIONS, runs: false, with_hermes: lookup.withHermes })),
      };
    case 'said':
      return {
        ...lookup,
        ...(await link.request('session.search', { query: lookup.query, with_hermes: lookup.withHermes })),
      };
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
    if (lookup.what === 'call') return { ...lookup, problem: message };
    return { what: 'problem', message };
  });
}
