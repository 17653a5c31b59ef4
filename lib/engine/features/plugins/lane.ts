const MAX_PENDING = 32;

/** Deliveries to one observer, one at a time and in order. */
export class Lane {
  private pending = 0;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly onDrop: () => void) {}

  get isBusy(): boolean {
    return this.pending > 0;
  }

  /** Resolves once it has been delivered, or dropped because too many are pending. */
  async push(deliver: () => Promise<unknown>): Promise<void> {
    if (this.pending >= MAX_PENDING) return this.onDrop();
    this.pending++;
    this.last = this.last
      .then(deliver)
      .catch(() => {})
      .finally(() => this.pending--);
    await this.last;
  }
}
