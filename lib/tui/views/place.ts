import { withTilde } from '../../base/paths.js';

interface Whereabouts {
  cwd: string;
  /** The host or container that the engine works in. */
  place?: string;
}

/** `host` is the engine's machine, if that is not this one. */
export function whereIs({ cwd, place }: Whereabouts, host: string | undefined, home: string): string {
  const way = [host, place].filter(Boolean).join(' › ');
  return way ? `${way}:${cwd}` : withTilde(cwd, home);
}
