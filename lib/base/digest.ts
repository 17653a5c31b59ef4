import { builtIn } from './built-in.js';

/** SHA-256 in hexadecimal, or its first `length` digits. Stored files are named by it, so it must not change. */
export function digest(content: string | Buffer, length?: number): string {
  return builtIn('node:crypto').createHash('sha256').update(content).digest('hex').slice(0, length);
}
