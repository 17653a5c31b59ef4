import type { Home } from '../../../config/home.js';
import type { Notify } from '../../agent/feed.js';
import { withHermesSessions } from '../../store/hermes/sessions.js';
import type { Header } from '../../store/sessions/records.js';

export async function compareWithOriginal(home: Home, copied: NonNullable<Header['hermes']>, notify: Notify) {
  const all = await withHermesSessions(home, (hermes) => hermes.all());
  const now = all.find(({ links }) => links[0] === copied.id);
  if (!now || now.isCopied || now.lastMessage === copied.last_message) return;
  const fix = `Resume ${now.id} for a copy as it stands there now`;
  notify(
    'warning',
    `This conversation has gone on in Hermes Agent since it was copied. ${fix}; this one stays as it is.`,
  );
}
