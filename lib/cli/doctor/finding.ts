/** One line of the doctor's report. Unless all is well, `text` ends with the fix. */
export interface Finding {
  level: 'ok' | 'warn' | 'FAIL';
  subject: string;
  text: string;
}

export const finding = (level: Finding['level'], subject: string, text: string): Finding => ({ level, subject, text });
