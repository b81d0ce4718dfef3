// What can be said of times whose timestamps were rounded down to a step, as browsers round them. One zone is off by
// up to a step either way. Its start falls anywhere within a step, so the errors of many zones mostly cancel.

import { formatDuration } from '../util/text';
import type { ZoneSummary } from './types';

/** A time of this many steps is off by 5% at most. */
const TRUE_FROM_STEPS = 20;
/** A total is given only if its margin is within this share of it. */
const MAX_MARGIN = 0.25;
const Z_95 = 1.96;

export const TO_STOP_ROUNDING =
  'To turn it off, start Chromium with --enable-webgpu-developer-features, or pass ' +
  '"disable-dawn-features=timestamp_quantization" to create().';

export function explainRounding(device: string, stepNs: number): string {
  return (
    `WebGPU rounds the timestamps of ${device} to ${formatDuration(stepNs)}, so each single zone is off by up to that much. ` +
    `A summary gives only the totals that this leaves true, with their margins. ${TO_STOP_ROUNDING}`
  );
}

/** Whether rounding to this step leaves one time of this length nearly true. */
export function survivesRounding(stepNs: number | undefined, ns: number): boolean {
  return ns >= TRUE_FROM_STEPS * (stepNs ?? 0);
}

/** Marks a row as an estimate, and takes out the figures that rounding has made untrue. */
export function afterRounding(row: ZoneSummary, stepNs: number): ZoneSummary {
  const { count, totalNs, kind } = row;
  // A time that is a fraction f into a step has a variance of f(1 - f) steps squared. That is below both 1/4 and the
  // time itself. A window adds up any number of times, so only the second bound holds for it.
  const variance = Math.min(
    stepNs * (totalNs + stepNs),
    kind === 'zone' ? Infinity : (count * stepNs ** 2) / 4,
  );
  const marginNs = Math.round(Z_95 * Math.sqrt(variance));
  const single = !survivesRounding(stepNs, row.medianNs) && { medianNs: 0, p95Ns: 0, minNs: 0, maxNs: 0 };
  if (marginNs <= MAX_MARGIN * totalNs)
    return { ...row, ...single, timed: count, intervalNs: [totalNs - marginNs, totalNs + marginNs] };
  return { ...row, ...single, timed: 0, totalNs: 0, selfNs: 0, meanNs: 0, intervalNs: [0, Infinity] };
}
