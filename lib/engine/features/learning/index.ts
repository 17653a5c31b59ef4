// Learning from use: /refine, /learn and /init, and the curator of the skills that the agent made.
import { SYSTEM_CLOCK } from '../../../base/time.js';
import type { Session } from '../../agent/session/session.js';
import { lazyHandlers } from '../../commands/command.js';
import { skillsNamedByJobs } from '../cron/index.js';
import type { SkillsFeature } from '../skills/index.js';
import type { MemoryFeature } from '../memory/index.js';
import type { Feature } from '../feature.js';
import { Curation } from './curation.js';

export function learning(session: Session, skills: SkillsFeature, { memory }: MemoryFeature): Feature {
  const { services, log, permissions, tools, model, activity, notify, refreshConfig, checkpoints } = session;
  const { sideRequest } = session.agent;
  const curation = new Curation({
    skills: skills.skills,
    notify,
    clock: SYSTEM_CLOCK,
    namedByJobs: () => skillsNamedByJobs(services.config.home, (message) => notify('warning', message)),
    idleSince: () => (activity.current ? undefined : (log.entries.at(-1)?.at ?? 0)),
  });
  const proposer = { skills, sideRequest, windowFor: (task: string) => model.forTask(task).contextWindow };
  const refiner = { ...proposer, memory, config: services.config, log, permissions, tools, refreshConfig, checkpoints };
  return {
    handlers: {
      ...lazyHandlers(() => import('./commands.js'), ['refine'], refiner),
      ...lazyHandlers(() => import('./commands.js'), ['learn', 'init']),
      ...lazyHandlers(() => import('./curator-command.js'), ['curator'], { ...proposer, curation }),
    },
    beforeTurn: () => curation.noteActivity(),
    close: () => curation.close(),
  };
}
