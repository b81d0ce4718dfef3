// Takes the place of real-clock.ts in a page.

export const realNowMs = (): number => performance.now();

export const realHrtimeNs = (): bigint => BigInt(Math.round(1e6 * performance.now()));

/** A page cannot block. Nor has it counters, whose readings are all that a benchmark would wait for. */
export function sleepSync(): void {}
