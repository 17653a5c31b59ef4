import type { ZodType } from 'zod';
import { isRecord } from '../../base/json.js';
import { type Capability, requireCapabilities } from '../../protocol/capabilities.js';
import { RequestError } from '../../protocol/errors.js';
import { type Method, METHODS, type Params } from '../../protocol/methods.js';
import { NEEDS, STARTS_WORK } from './access.js';
import { type Handler, HANDLERS } from './handlers.js';
import { drainingError } from './host.js';
import type { Peer } from './peer.js';

type Needs = Capability[] | ((params: Params<Method>) => Capability[]);

const schemas: Partial<Record<Method, ZodType>> = {};

/** Checks a request's method, profile, parameters and permission, and hands it to its handler. */
export function route(name: string, given: unknown, peer: Peer, reply: (result: object) => void): void | Promise<void> {
  if (!Object.hasOwn(METHODS, name)) throw new RequestError('unknown_method', `There is no method "${name}".`);
  const method = name as Method;
  const params = parseParams(method, withoutCommonParams(given, peer.host.services.config.home.profile));
  const needs = NEEDS[method] as Needs;
  requireCapabilities(peer.capabilities, typeof needs === 'function' ? needs(params) : needs);
  if (peer.host.isDraining && STARTS_WORK.includes(method)) throw drainingError();
  return (HANDLERS[method] as Handler<Method>)(params, peer, reply);
}

/** Any request may name its profile, and may spell `input_id` as `submission_id`. */
function withoutCommonParams(given: unknown, ownProfile: string): unknown {
  if (!isRecord(given)) return given;
  const { profile = ownProfile, submission_id, ...params } = given;
  if (typeof profile !== 'string') throw new RequestError('invalid_params', 'profile: must be text', 'profile');
  if (profile !== ownProfile) {
    throw new RequestError('profile_mismatch', `This engine serves the profile "${ownProfile}".`, 'profile');
  }
  return submission_id === undefined ? params : { input_id: submission_id, ...params };
}

function parseParams(method: Method, given: unknown): Params<Method> {
  const parsed = (schemas[method] ??= METHODS[method]()).safeParse(given);
  const [issue] = parsed.error?.issues ?? [];
  if (!issue) return parsed.data as Params<Method>;
  const field = [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])].join('.');
  throw new RequestError('invalid_params', `${field || 'params'}: ${issue.message}`, field || undefined);
}
