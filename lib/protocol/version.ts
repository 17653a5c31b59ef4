/**
 * Raised only by a change that a client or an engine of the earlier number would get wrong. A new method, event or
 * field is no such change.
 */
export const PROTOCOL_VERSION = 1;
