// What the model is told of the sandbox. The kernel's refusals leave no trace outside, so these go by the output.

const CONFINED =
  'It ran in the sandbox: no credentials, the internet only through $HTTPS_PROXY, and writes only to the workspace ' +
  '(not instruction files, and .git only by plain local git commands) and /tmp. If that is why it failed, ask to run it outside with leave_sandbox: true';
const OWN_LOOPBACK =
  "The sandbox has a localhost of its own. To reach a port of the user's machine, repeat with host_ports: [PORT]";

const REFUSED_BY_KERNEL =
  /Read-only file system|EROFS|Network is unreachable|ENETUNREACH|EAI_AGAIN|Temporary failure in name resolution|Could not resolve host|connect (EACCES|EPERM)/i;
const NOBODY_LISTENS = /ECONNREFUSED|Connection refused|(Failed to|Couldn't|Can't|Could not) connect to/i;

/** A pipe may have hidden that it failed. */
export function sandboxNotes(output: string, hasFailed: boolean): string[] {
  return [
    ...(NOBODY_LISTENS.test(output) ? [OWN_LOOPBACK] : []),
    ...(hasFailed || REFUSED_BY_KERNEL.test(output) ? [CONFINED] : []),
  ];
}
