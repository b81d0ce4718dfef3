import { Kind } from '../../format/records';
import type { Batch } from '../../model/batch';
import type { Track } from '../../model/catalog';
import { RowFlags } from '../../model/columns';
import { isKernel } from '../../model/kinds';
import { RunSeries } from './run-series';
import { Tally, type WholeFrames } from './whole-frames';

/** Adds up all the GPU time of a trace, as a report does: the time in which a queue was inside some zone. */
export class GpuTime {
  programNs = 0;
  readonly inFrames = new Tally();
  timestampsNs = 0;
  sampled = false;
  readonly submissions: RunSeries;
  /** For each submission, its time outside its kernels. */
  readonly betweenKernels: RunSeries;
  /** The time of the kernels that have finished since the last submission did. */
  readonly #kernelsNs = new Map<Track, number>();

  constructor(private readonly frames: WholeFrames) {
    this.submissions = new RunSeries(frames);
    this.betweenKernels = new RunSeries(frames);
  }

  add({ countedSlices, catalog }: Batch): void {
    for (const { columns, from, to } of countedSlices) {
      this.sampled ||= (columns.flags[from] & RowFlags.Untimed) !== 0;
      for (let row = from; row < to; row++) {
        const track = catalog.tracks[columns.track[row]];
        const [kind, selfNs, busyNs]: [Kind, number, number] = [
          columns.kind[row],
          columns.selfNs[row],
          columns.busyNs[row],
        ];
        this.programNs += selfNs;
        this.frames.add(this.inFrames, selfNs, track.process, columns, row);
        if (isKernel(kind)) {
          this.timestampsNs += columns.timestampNs[row];
          this.#kernelsNs.set(track, (this.#kernelsNs.get(track) ?? 0) + busyNs);
        } else if (kind === Kind.Submit) {
          const betweenNs = Math.max(0, busyNs - (this.#kernelsNs.get(track) ?? 0));
          this.#kernelsNs.set(track, 0);
          this.submissions.add(busyNs, false, track.process, columns, row);
          this.betweenKernels.add(betweenNs, false, track.process, columns, row);
        }
      }
    }
  }
}
