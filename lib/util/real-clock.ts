// Time as it really passes. A test may replace performance, Date, hrtime and every timer by fakes, even before this file
// is loaded. The fake timers of vitest, jest, sinon and node:test all leave process.uptime() alone.

/** The fakes of the first three keep the function that they replace. */
export const hrtime =
  (process.hrtime as { clock?: { _hrtime?: NodeJS.HRTime } }).clock?._hrtime ?? process.hrtime;

/** Milliseconds since the process started. */
export const realNowMs = (): number => 1000 * process.uptime();

const uptimeNs = (): bigint => BigInt(Math.round(1e9 * process.uptime()));
/** A delay between the two readings can only make it earlier. */
const startNs = Array.from({ length: 8 }, () => hrtime.bigint() - uptimeNs()).reduce((a, b) =>
  a > b ? a : b,
);

/** The clock of process.hrtime.bigint(), to within a microsecond. */
export const realHrtimeNs = (): bigint => startNs + uptimeNs();

/** Blocks the thread. */
export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
