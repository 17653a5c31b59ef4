import { messageOf, UsageError } from '../base/errors.js';
import { existingProfile } from '../config/profiles.js';

/** In other programs, -p gives a prompt. */
export const P_IS_PROFILE = '-p chooses a profile; to answer a prompt and exit, run hermes-tui -z "PROMPT".';

export function requireProfile(name: string): void {
  try {
    existingProfile(name);
  } catch (error) {
    throw new UsageError(/\s/.test(name) ? P_IS_PROFILE : `${messageOf(error)} For a prompt, use -z.`);
  }
}
