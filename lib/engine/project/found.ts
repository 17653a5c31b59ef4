// What was found of a project's files and of Claude Code's, for the trust question, `doctor` and /context.

type FoundKind = 'instructions' | 'settings' | 'hooks' | 'servers' | 'skill' | 'command' | 'subagent';

export interface Problem {
  line?: number | undefined;
  reason: string;
  /** It is listed, but no session warns of it. */
  isMinor?: boolean;
}

/** A file, or the part of it that is of one kind. */
export interface Brought {
  path: string;
  kind: FoundKind;
  /**
   * A line of the trust question for each thing in it that would run code or loosen policy. A line that the user has not
   * seen asks again, so it must spell out all that would run.
   */
  offers: string[];
  /** What is not understood. The rest of the file still counts, unless it `isUnusable`. */
  problems: Problem[];
  isUnusable?: boolean;
}

export interface Found extends Partial<Problem> {
  path: string;
  kind: FoundKind;
  state: 'used' | 'waits' | 'refused' | 'unused' | 'not_understood';
}

export type Trust = 'trusted' | 'refused' | 'unasked';

export const STATE_UNDER = { trusted: 'used', unasked: 'waits', refused: 'refused' } as const;

/** One entry for the file, and one for each of its problems. */
export function foundIn({ path, kind, offers, problems, isUnusable }: Brought, trust: Trust): Found[] {
  const whole: Found = { path, kind, state: offers.length > 0 ? STATE_UNDER[trust] : 'used' };
  return [
    ...(isUnusable ? [] : [whole]),
    ...problems.map((problem): Found => ({ path, kind, state: 'not_understood', ...problem })),
  ];
}
