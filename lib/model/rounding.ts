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

/** Marks a total as rounded and gives it an interval. If rounding leaves it untrue, it becomes 0. */
export function roundedTotal(
  { count, totalNs }: Pick<ZoneSummary, 'count' | 'totalNs'>,
  stepNs: number,
  hasWindows: boolean,
): Partial<ZoneSummary> {
  // A time that is a fraction f into a step has a variance of f(1 - f) steps squared. That is below both 1/4 and the
  // time itself. A window adds up any number of times, so only the second bound holds for it.
  const variance = Math.min(stepNs * (totalNs + stepNs), hasWindows ? Infinity : (count * stepNs ** 2) / 4);
  const marginNs = Math.round(Z_95 * Math.sqrt(variance));
  return marginNs <= MAX_MARGIN * totalNs
    ? { roundingNs: stepNs, intervalNs: [totalNs - marginNs, totalNs + marginNs] }
    : { roundingNs: stepNs, intervalNs: [0, Infinity], totalNs: 0, selfNs: 0 };
}
