// What the end of a model's reply asks of the user.

/** Why it could not finish, if a line of it begins with "BLOCKED:". */
export function obstacleIn(reply: string): string | undefined {
  const reason = /^[*_#> ]*BLOCKED[*_]*:[*_]*([^]*)/m.exec(reply)?.[1];
  return reason === undefined ? undefined : reason.trim() || reply;
}

/** Its last sentence, if that is a question. */
export function closingQuestion(reply: string): string | undefined {
  const ending = reply.trimEnd();
  const lastLine = ending.slice(ending.lastIndexOf('\n') + 1);
  return /[?？؟][*_"')]{0,3}$/.test(lastLine) ? lastLine.split(/(?<=[.!]) /).at(-1) : undefined;
}
