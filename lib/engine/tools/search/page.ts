/** One page of results, bounded by count and by size. Lines of context stay with their match. */
export class ResultPage {
  readonly lines: string[] = [];
  /** Results on this page. */
  count = 0;
  /** Results before this page. */
  skipped = 0;
  hasMore = false;
  private bytes = 0;
  private waiting: { path: string; number: number; text: string }[] = [];
  private last: { path: string; number: number } | undefined;
  private lastMatch = 0;

  constructor(
    private readonly offset: number,
    private readonly limit: number,
    private readonly maxBytes: number,
    private readonly context: number,
    /** What one result is. */
    readonly unit: 'match' | 'file' = 'match',
  ) {}

  addEntry(text: string): void {
    if (this.admit(text)) this.write(text);
  }

  addMatch(path: string, number: number, text: string): void {
    const before = this.waiting.filter((line) => line.path === path && line.number >= number - this.context);
    this.waiting = [];
    if (!this.admit(path + text + before.map((line) => line.text).join(''))) return;
    for (const line of before) this.writeLine(path, line.number, `-${line.text}`);
    this.writeLine(path, number, `:${text}`);
    this.lastMatch = number;
  }

  addContext(path: string, number: number, text: string): void {
    const followsMatch = path === this.last?.path && number <= this.lastMatch + this.context;
    if (followsMatch && this.bytes < this.maxBytes) this.writeLine(path, number, `-${text}`);
    else this.waiting = [...this.waiting, { path, number, text }].slice(-this.context);
  }

  private admit(text: string): boolean {
    if (this.skipped < this.offset) {
      this.skipped++;
      return false;
    }
    const isTooLarge = this.count > 0 && this.bytes + Buffer.byteLength(text) > this.maxBytes;
    if (this.count === this.limit || isTooLarge) this.hasMore = true;
    else this.count++;
    return !this.hasMore;
  }

  private writeLine(path: string, number: number, text: string): void {
    if (path !== this.last?.path) this.write(this.last ? `\n${path}` : path);
    else if (this.context > 0 && number > this.last.number + 1) this.write('--');
    this.write(number + text);
    this.last = { path, number };
  }

  private write(line: string): void {
    this.lines.push(line);
    this.bytes += Buffer.byteLength(line) + 1;
  }
}
