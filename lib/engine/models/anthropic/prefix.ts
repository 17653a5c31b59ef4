// Claude's thinking is bound to all that precedes it, and is refused once any of that has changed. Each thought is
// stored with a digest of its prefix, so a spoiled one is left out before it can cost a request, also after a resume.
import type { Hash } from 'node:crypto';
import { builtIn } from '../../../base/built-in.js';
import { isThought } from '../history.js';
import type { ReplyBlock } from '../../store/sessions/blocks.js';

/** A request as far as it has been built. Nothing is hashed until a thought needs it. */
export class Prefix {
  private hash: Hash | undefined;
  private readonly unhashed: unknown[];

  constructor(opening: unknown) {
    this.unhashed = [opening];
  }

  add(content: unknown): void {
    this.unhashed.push(content);
  }

  /** A thought that was stored without a digest is left for the API to judge. */
  admits(block: ReplyBlock): boolean {
    return !isThought(block) || block.prefix === undefined || block.prefix === this.digest();
  }

  bind(content: ReplyBlock[]): ReplyBlock[] {
    return content.map((block) => (isThought(block) ? { ...block, prefix: this.digest() } : block));
  }

  private digest(): string {
    this.hash ??= builtIn('node:crypto').createHash('sha256');
    for (const part of this.unhashed.splice(0)) this.hash.update(JSON.stringify(part));
    return this.hash.copy().digest('base64url').slice(0, 16);
  }
}
