export interface Problem {
  /** Both from 1. */
  line: number;
  column?: number;
  message: string;
}
