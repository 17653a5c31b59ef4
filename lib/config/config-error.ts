// Apart from config-file.ts, since the first frame needs this and not what reads the files.

/** A file of the user's that cannot be used as it stands. The message names the file, the line and the fix. */
export class ConfigError extends Error {
  constructor(path: string, line: number | undefined, problem: string) {
    super(`${path}${line === undefined ? '' : `, line ${line}`}: ${problem}`);
  }
}
