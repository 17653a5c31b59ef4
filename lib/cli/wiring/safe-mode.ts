import type { Session } from '../../engine/agent/session/session.js';
import type { Feature } from '../../engine/features/feature.js';

const OFF = 'That is off in safe mode; start without --safe-mode to use it.';
const NOTICE =
  'Safe mode: plugins, hooks (guards too), MCP servers, your own commands, instructions and memory are off. Approval rules still hold.';

/** Under --safe-mode the feature takes no part. The flag arrives after the wiring, so it is read at each use. */
export function unlessSafeMode({ permissions }: Session, feature: Feature): Feature {
  const off: Feature = {
    handlers: Object.fromEntries(Object.keys(feature.handlers ?? {}).map((name) => [name, () => OFF])),
    close: () => feature.close?.(),
  };
  return new Proxy(feature, { get: (_, key): unknown => Reflect.get(permissions.isSafeMode ? off : feature, key) });
}

export function safeModeNotice({ permissions, notify }: Session): Feature {
  let isTold = false;
  return {
    wake() {
      if (permissions.isSafeMode && !isTold) notify('warning', NOTICE);
      isTold = permissions.isSafeMode;
    },
  };
}
