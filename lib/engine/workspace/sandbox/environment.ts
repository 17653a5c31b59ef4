import { mayGiveSecret } from '../../../base/secrets/names.js';
import { holdsSecret } from '../../../base/secrets/redact.js';
import type { SandboxRequest } from './confinement.js';
import { REGISTRY_VARIABLE, withoutLogins } from './package-settings.js';

/** Addresses of services that cannot be reached from inside. */
const HOST_SERVICE = /^(TMUX|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|DISPLAY|WAYLAND_DISPLAY)$/;
const USERS_PROXY = /^((npm_config_)?(https?|all|ftp|no)_?proxy|npm_config_proxy)$/i;
/** The tools' own outrank a proxy in their files of settings. */
const PROXY_VARIABLES =
  'http_proxy https_proxy HTTP_PROXY HTTPS_PROXY npm_config_proxy npm_config_https_proxy PIP_PROXY CARGO_HTTP_PROXY YARN_HTTP_PROXY YARN_HTTPS_PROXY'.split(
    ' ',
  );
const DIRECT = 'localhost,127.0.0.1,::1,0.0.0.0';
/** Each of these requests would be a question about something that nobody wanted. */
const NO_CHATTER = {
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  DO_NOT_TRACK: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  CHECKPOINT_DISABLE: '1',
};

export function environmentInside(env: NodeJS.ProcessEnv, request: SandboxRequest, proxy: URL): NodeJS.ProcessEnv {
  const { tempFolder, passthrough } = request;
  const kept = Object.entries(env).flatMap(([name, given = '']) => {
    if (USERS_PROXY.test(name)) return [];
    if (passthrough.includes(name)) return [[name, given]];
    if (mayGiveSecret(name) || HOST_SERVICE.test(name)) return [];
    // Without the variable, a private package's name would be looked for in the public registry.
    const value = REGISTRY_VARIABLE.test(name) ? withoutLogins(given) : given;
    if (!holdsSecret(value) || name === 'PATH') return [[name, value]];
    return name.startsWith('GIT_CONFIG_VALUE_') ? [[name, '']] : [];
  });
  return {
    ...NO_CHATTER,
    ...Object.fromEntries([...kept, ...PROXY_VARIABLES.map((name) => [name, proxy.origin])]),

    no_proxy: DIRECT,
    NO_PROXY: DIRECT,
    TMPDIR: tempFolder,
    TMP: tempFolder,
    TEMP: tempFolder,
  } as NodeJS.ProcessEnv;
}
