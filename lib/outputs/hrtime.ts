/**
 * Formats `originNs + offsetNs` exactly. The sum does not fit in a double, and bigint arithmetic is too slow to do
 * for every zone.
 */
export class HrtimeText {
  readonly #seconds: number;
  readonly #restNs: number;

  constructor(readonly originNs: bigint) {
    this.#seconds = Number(originNs / 1_000_000_000n);
    this.#restNs = Number(originNs % 1_000_000_000n);
  }

  nanoseconds(offsetNs: number): string {
    const carry = Math.floor((this.#restNs + offsetNs) / 1e9);
    const restNs = this.#restNs + offsetNs - carry * 1e9;
    const seconds = this.#seconds + carry;
    if (seconds <= 0) return `${seconds * 1e9 + restNs}`;
    return `${seconds}${`${restNs | 0}`.padStart(9, '0')}`;
  }

  microseconds(offsetNs: number): string {
    const digits = this.nanoseconds(offsetNs);
    if (digits.length < 5) return `${Number(digits) / 1000}`;
    return `${digits.slice(0, -3)}.${digits.slice(-3)}`;
  }
}
