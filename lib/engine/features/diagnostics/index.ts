import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';
import type { Review } from './review.js';
import { installedServers, offerOf } from './servers/installed.js';

/** Tells the model what an edit has broken. */
export function diagnostics({ services: { config }, permissions: { project }, notify }: Session): Feature {
  const lifetime = new AbortController();
  let review: Promise<Review> | undefined;
  project.optionalOffers = () => installedServers(config, project.root).map(offerOf);
  return {
    async reviewEdit(files, call) {
      review ??= import('./review.js').then(({ Review }) => new Review({ config, project, notify }, lifetime.signal));
      return (await review).of(files, call);
    },
    close: () => lifetime.abort(),
  };
}
