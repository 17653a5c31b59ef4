// A server without a reasoning parser leaves the model's thinking in the answer, between tags. Only tags that open the
// answer count, since later ones are something that it speaks of.

const TAGS = [
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<thought>', '</thought>'],
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
] as const;

/** Sorts streamed content into thinking and text, wherever the chunks are cut. */
export class ThinkTags {
  private state: 'start' | 'inside' | 'after' | 'answer' = 'start';
  /** What may yet turn out to be a tag. */
  private held = '';
  /** All since the start, while the tag is open. */
  private raw = '';
  private closing = '';

  constructor(private readonly write: (type: 'text' | 'thinking', text: string) => void) {}

  get isPending(): boolean {
    return this.held !== '';
  }

  take(piece: string): void {
    if (this.state === 'answer') return this.write('text', piece);
    this.held += piece;
    this.raw += piece;
    if (this.state === 'start') this.findOpening();
    if (this.state === 'inside') this.findClosing();
    if (this.state !== 'after') return;
    this.held = this.held.trimStart();
    if (this.held) this.beginAnswer();
  }

  /** A whole answer whose tag never closed was no thought, and is given back. */
  finish(isWhole: boolean): string | undefined {
    if (this.state === 'inside' && isWhole) return this.raw;
    this.write(this.state === 'inside' ? 'thinking' : 'text', this.held);
    return undefined;
  }

  private findOpening(): void {
    const start = this.held.trimStart();
    const [opening, closing] = TAGS.find(([tag]) => start.startsWith(tag)) ?? [];
    if (opening && closing) [this.state, this.closing, this.held] = ['inside', closing, start.slice(opening.length)];
    else if (!TAGS.some(([tag]) => tag.startsWith(start))) this.beginAnswer();
  }

  private findClosing(): void {
    const { held, closing } = this;
    const end = held.indexOf(closing);
    const lastMark = held.lastIndexOf(closing.charAt(0));
    const mayClose = lastMark >= 0 && held.length - lastMark < closing.length;
    const certain = end >= 0 ? end : mayClose ? lastMark : held.length;
    this.write('thinking', held.slice(0, certain));
    this.held = held.slice(end >= 0 ? end + closing.length : certain);
    if (end >= 0) this.state = 'after';
  }

  private beginAnswer(): void {
    this.write('text', this.held);
    [this.state, this.held, this.raw] = ['answer', '', ''];
  }
}
