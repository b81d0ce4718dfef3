import { formatPercent } from '../util/text';
import type { DevicePeak, Measurement, Rates } from './types';

export const RATES = ['gbPerSecond', 'gflops'] as const;

/** The probe loses a little to its own overhead, so a share gets a warning only above this. */
const MOST_PLAUSIBLE = 1.1;

const CAUSES = {
  gbPerSecond:
    'of the peak bandwidth. Either a cache held some of the data, or the option bytes counts more than the work ' +
    'moves, or the device was busy when its peak was measured. Use the option coldCache, and more data than fits ' +
    'the cache.',
  gflops:
    'of the peak rate of operations. Either the work uses 16-bit floats or matrix units, or the option flops counts ' +
    'more than the work does, or the device was busy when its peak was measured.',
};

/** Adds `peak` and `shareOfPeak` to a measurement, and warns of a share that cannot be taken at face value. */
export function withShareOfPeak(measurement: Measurement, peak: Partial<DevicePeak>): Measurement {
  // A measurement without GPU work has no rates, and already has a warning that says so.
  if (measurement.medianNs === 0) return measurement;
  const warnings = [...measurement.warnings];
  if (peak.device !== undefined && peak.device !== measurement.device) {
    warnings.push(
      `The peak is that of "${peak.device}", but the work ran on "${measurement.device}", so no share of it is ` +
        'given. Pass the device that does the work as the option peak.',
    );
    return { ...measurement, warnings };
  }

  const [used, shareOfPeak]: Rates[] = [{}, {}];
  for (const rate of RATES) {
    const [reached, highest] = [measurement[rate], peak[rate]];
    if (reached === undefined || highest === undefined) continue;
    const share = reached / highest;
    used[rate] = highest;
    shareOfPeak[rate] = share;
    if (share > MOST_PLAUSIBLE) warnings.push(`The work reached ${formatPercent(share)} ${CAUSES[rate]}`);
  }
  return { ...measurement, peak: used, shareOfPeak, warnings };
}
