import type { IterationResult } from './iteration-runner';

interface Sample {
  gpuNs: number;
  hostNs: number;
  /** When its iteration began, counted from the trace's origin. */
  startNs: number;
}

/** The samples of one measured function, in the order in which they were taken. */
export class SampleSeries {
  samples: Sample[] = [];
  readonly devices = new Set<string>();
  /** The devices that did work although the option `coldCache` had not evicted their caches. */
  readonly warmDevices = new Set<string>();
  clockMhz: [number, number] | undefined;
  /** How many iterations lost zones. They give no sample, because their GPU time would be too low. */
  incomplete = 0;
  /** How many iterations were discarded because the GPU was throttled. */
  throttled = 0;
  /** True if throttled iterations were kept, because too few samples would have been left without them. */
  alwaysThrottled = false;
  /** True if some iteration had timestamps around single commands. */
  hasInnerTimestamps = false;

  get gpuNs(): number[] {
    return this.samples.map(({ gpuNs }) => gpuNs);
  }

  add(result: IterationResult): void {
    const { batches, marks, coldDevices, gpuNs, hostNs } = result;
    if (result.lost > 0) return void this.incomplete++;
    const startNs = batches.length > 0 ? Number(result.startNs - batches[0].catalog.originNs) : NaN;
    this.samples.push({ gpuNs, hostNs, startNs });
    this.hasInnerTimestamps ||= result.hasInnerTimestamps;
    for (const device of result.devices) {
      this.devices.add(device);
      if (coldDevices && !coldDevices.has(device)) this.warmDevices.add(device);
    }
    for (const mark of marks) {
      if (mark.type !== 'counter' || mark.counter.name !== 'clock' || !(mark.value > 0)) continue;
      if (!this.devices.has(mark.counter.device.name)) continue;
      const [low, high] = this.clockMhz ?? [Infinity, 0];
      this.clockMhz = [Math.min(low, mark.value), Math.max(high, mark.value)];
    }
  }
}
