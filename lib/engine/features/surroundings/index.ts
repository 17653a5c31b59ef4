// What the model would otherwise spend its first calls on finding out.
import type { PromptSection } from '../../agent/context/system-prompt.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';
import { snapshotOf } from './snapshot.js';

const ATTENDED = 'The user is there to answer.';
const UNATTENDED =
  'Nobody is there to answer, so whatever needs approval is refused. Choose sensibly, say what you assumed, and finish the work in this turn.';

export function surroundings({ workspace, feed, permissions, services }: Session): Feature {
  const readSnapshot = async () => snapshotOf(workspace, services.config.shellEnv, await permissions.readGuard('deny'));
  const sections: PromptSection[] = [
    { name: 'Project', isFrozen: true, read: readSnapshot },
    { name: 'Who is there', isRestated: true, read: () => (feed.isAttended ? ATTENDED : UNATTENDED) },
  ];
  return { promptSections: () => sections };
}
