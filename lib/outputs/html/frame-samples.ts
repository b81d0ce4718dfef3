import { Thinned } from '../../stats/thinned';
import type { FramesData } from './data';

/** With more frames than this, only the slower of each two is kept. */
const MAX_FRAMES = 50_000;

export interface FrameSample {
  readonly number: number;
  readonly startNs: number;
  readonly intervalNs: number;
  readonly gpuNs: number;
}

function slowerOf(a: FrameSample, b: FrameSample): FrameSample {
  return Math.max(b.intervalNs, b.gpuNs) > Math.max(a.intervalNs, a.gpuNs) ? b : a;
}

/** The frames of one process, downsampled in a way that loses no peak. */
export class FrameSamples extends Thinned<FrameSample> {
  constructor() {
    super(MAX_FRAMES, slowerOf);
  }

  /** `offsetNs` is added to each start. */
  toData(process: number, offsetNs: number, knowsGpuTimes: boolean): FramesData {
    const frames = this.items;
    return {
      process,
      count: this.count,
      numbers: frames.map(({ number }) => number),
      startsNs: frames.map(({ startNs }) => startNs + offsetNs),
      intervalsNs: frames.map(({ intervalNs }) => intervalNs),
      gpuNs: knowsGpuTimes ? frames.map(({ gpuNs }) => gpuNs) : null,
    };
  }
}
