import { MAX_DRIFT, type Placement, ticksBetween } from './ticks';

/**
 * Host time without calibration. Work starts after its submit and ends before it is seen complete, so each
 * submission narrows the range in which the GPU's clock can lie, and drift widens it again.
 *
 * The estimate is the early end of that range. It is close, since an idle GPU starts soon after a submit,
 * and it is never later than the truth, so no zone ends after the program saw it complete.
 */
export class Estimate {
  #ticks = 0n;
  #earliestNs = NaN;
  #latestNs = NaN;

  constructor(private readonly validBits: number) {}

  /** Places a reading that is known to lie between two host times. */
  place(ticks: bigint, period: number, earliestNs: number, latestNs: number): Placement {
    const expected = ((earliestNs + latestNs) / 2 - this.#earliestNs) / period;
    const elapsedNs = ticksBetween(this.#ticks, ticks, this.validBits, expected) * period;
    const slackNs = Math.abs(elapsedNs) * MAX_DRIFT + period;
    const from = Math.max(earliestNs, this.#earliestNs + elapsedNs - slackNs);
    const to = Math.min(latestNs, this.#latestNs + elapsedNs + slackNs);

    // The ranges fail to overlap for the first reading, where they are NaN, and after a jump of the GPU's clock.
    const agrees = from <= to;
    this.#ticks = ticks;
    this.#earliestNs = agrees ? from : earliestNs;
    this.#latestNs = agrees ? to : Math.max(earliestNs, latestNs);
    return { hostNs: this.#earliestNs, errorNs: this.#latestNs - this.#earliestNs };
  }
}
