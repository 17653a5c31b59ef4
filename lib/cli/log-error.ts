/** Resolves with the path of the log. Loaded late, since a good run never needs it. */
export async function logError(error: unknown): Promise<string> {
  const [{ findHome }, { openLog }] = await Promise.all([import('../config/home.js'), import('../config/log.js')]);
  const { log } = findHome();
  openLog(log)('The client failed', error);
  return log;
}
