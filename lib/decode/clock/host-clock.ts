import { DropReason } from '../../format/records';
import type { QueueStats } from '../../model/types';
import type { Clock, RawTimes } from './queue-clock';

/**
 * The clock of a queue whose driver gives host times in place of ticks. They are taken as they are, so submissions may
 * overlap. The driver states no error, so `clockErrorNs` is the most by which its times contradict the host's own.
 */
export class HostClock implements Clock {
  startNs = 0;
  readonly nsPerTick = 1;
  maxTicks = 0;

  constructor(
    private readonly originNs: bigint,
    private readonly stats: QueueStats,
  ) {
    stats.clock = 'calibrated';
  }

  addSample(): void {}

  setRounding(): void {}

  place({ baseTicks, spanTicks, submitNs, completeNs }: RawTimes): DropReason {
    if (spanTicks < 0) return DropReason.Impossible;
    this.startNs = Number(baseTicks - this.originNs);
    this.maxTicks = spanTicks;
    const { stats, startNs } = this;
    stats.clockErrorNs = Math.max(stats.clockErrorNs, submitNs - startNs, startNs + spanTicks - completeNs);
    return DropReason.None;
  }
}
