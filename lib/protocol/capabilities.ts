import { RequestError } from './errors.js';

export const CAPABILITIES = [
  'session:read',
  'session:create',
  'session:submit',
  'session:respond',
  'session:control',
  'session:approve',
] as const;

export type Capability = (typeof CAPABILITIES)[number];

export function requireCapabilities(held: ReadonlySet<Capability>, needed: readonly Capability[]): void {
  const missing = needed.filter((capability) => !held.has(capability));
  if (missing.length > 0)
    throw new RequestError('permission_denied', `This connection lacks ${missing.join(' and ')}.`);
}
