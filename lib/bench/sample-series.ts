import { isGpuWork } from '../model/kinds';
import { forEachTimedZone } from '../query/zone-row';
import { devicesOf } from './devices-of';
import type { IterationResult } from './iteration-runner';

/** The samples of one measured function, in the order in which they were taken. */
export class SampleSeries {
  gpuNs: number[] = [];
  hostNs: number[] = [];
  /** When each iteration began, counted from the trace's origin. */
  startNs: number[] = [];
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
  /** True if some iteration had timestamps around single commands, which slow the work down. */
  hasInnerTimestamps = false;

  add({ batches, marks, coldDevices, gpuNs, hostNs, startNs, lost }: IterationResult): void {
    if (lost > 0) {
      this.incomplete++;
      return;
    }
    this.gpuNs.push(gpuNs);
    this.hostNs.push(hostNs);
    this.startNs.push(batches.length > 0 ? Number(startNs - batches[0].catalog.originNs) : NaN);
    for (const device of devicesOf(batches)) {
      this.devices.add(device);
      if (coldDevices && !coldDevices.has(device)) this.warmDevices.add(device);
    }
    for (const batch of batches)
      forEachTimedZone(batch, ({ kind }) => (this.hasInnerTimestamps ||= isGpuWork(kind)));
    for (const mark of marks) {
      if (
        mark.type !== 'counter' ||
        mark.counter.name !== 'clock' ||
        !this.devices.has(mark.counter.device.name)
      )
        continue;
      const [low, high] = this.clockMhz ?? [Infinity, 0];
      if (mark.value > 0) this.clockMhz = [Math.min(low, mark.value), Math.max(high, mark.value)];
    }
  }

  keep(wanted: readonly boolean[]): void {
    const kept = (_: number, index: number): boolean => wanted[index];
    this.gpuNs = this.gpuNs.filter(kept);
    this.hostNs = this.hostNs.filter(kept);
    this.startNs = this.startNs.filter(kept);
  }
}
