import { countOf, dollars, grouped } from '../../../base/amounts.js';

const UNPRICED_REQUESTS_A_DOLLAR = 20;

/** What has been spent since a person last gave input, against what may be. */
export class Stretch {
  private usd = 0;
  private unpricedRequests = 0;

  constructor(
    private readonly setting: () => number,
    /** Dollars that the person allowed outright. */
    private readonly allowed = 0,
  ) {}

  /** In dollars; 0 is none. */
  get bound(): number {
    return this.setting() && Math.max(this.setting(), this.allowed);
  }

  get isSpent(): boolean {
    return this.bound > 0 && (this.usd >= this.bound || this.unpricedRequests >= this.mostRequests);
  }

  add(usd: number | undefined): void {
    if (usd === undefined) this.unpricedRequests++;
    else this.usd += usd;
  }

  describe(): string {
    if (!this.bound) return `${dollars(this.usd)}, with no bound`;
    const money = `${dollars(this.usd)} of ${dollars(this.bound)}`;
    if (this.unpricedRequests === 0) return money;
    const requests = `${grouped(this.unpricedRequests)} of ${countOf(this.mostRequests, 'request')} at an unknown price`;
    return this.usd > 0 ? `${money}, and ${requests}` : requests;
  }

  private get mostRequests(): number {
    return Math.ceil(this.bound * UNPRICED_REQUESTS_A_DOLLAR);
  }
}
