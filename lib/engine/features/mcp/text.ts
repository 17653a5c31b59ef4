/// <reference lib="es2024.string" />
import { clipEnd } from '../../../base/clip.js';
import { sanitize } from '../../../base/sanitize.js';

/** A server's words, fit for a request and for the screen. What is not text becomes empty. */
export function tidy(value: unknown, limit: number): string {
  return typeof value === 'string' ? clipEnd(sanitize(value).trim(), limit).toWellFormed() : '';
}
