// The clocks as they are before the program starts. Its tests may replace them by fake ones.

import { performance } from 'node:perf_hooks';

const { bigint } = process.hrtime;

export const nowNs = (): number => Number(bigint());

/** The time from which performance.now() counts. */
export const performanceOriginNs = ((sinceMs) => nowNs() - 1e6 * sinceMs)(performance.now());
