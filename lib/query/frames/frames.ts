import type { Batch } from '../batch';
import type { ProcessInfo } from '../../model/catalog';
import type { Visitor } from '../reading';
import type { ZoneRow } from '../zone-row';
import { type FrameListener, ProcessFrames } from './process-frames';

/** Gathers the frames of each process over any number of batches. */
export class Frames implements Visitor {
  /** Some zones were lost, so GPU times may be too low. */
  lacksWork = false;
  readonly #processes = new Map<ProcessInfo, ProcessFrames>();
  #current: ProcessFrames | undefined;

  /** Without a budget, the contents of frames are not kept. */
  constructor(
    readonly budgetNs = Infinity,
    private readonly onFrame?: FrameListener,
  ) {}

  beginBatch(batch: Batch): void {
    const { marks, catalog, dropped, evicted, untimable } = batch;
    const processes = this.#processes;
    for (const each of processes.values()) each.trim();
    this.lacksWork ||= dropped + evicted > untimable;
    for (const mark of marks) {
      if (mark.type !== 'frame') continue;
      const { process } = mark;
      if (!processes.has(process))
        processes.set(process, new ProcessFrames(catalog, process, this.budgetNs, this.onFrame));
      processes.get(process)!.addMark(mark);
    }
    if (processes.size === 0) return;
    for (const mark of marks) {
      if (mark.type === 'window') processes.get(mark.process)?.addWindow(mark.id, mark.timeNs, mark.endNs);
      if (mark.type === 'hostSpan') processes.get(mark.process)?.addHostSpan(mark);
      if (mark.type === 'unseen') processes.get(mark.track.process)?.addWork(mark.timeNs, mark.endNs);
    }
  }

  addZone(zone: ZoneRow): void {
    if (this.#processes.size === 0 || !zone.track.queue) return;
    if (zone.process !== this.#current?.process) this.#current = this.#processes.get(zone.process);
    this.#current?.addZone(zone);
  }

  /** Counts the last frames, and returns the processes that have any. */
  finish(): ProcessFrames[] {
    const all = [...this.#processes.values()];
    for (const frames of all) frames.finish();
    return all.filter(({ intervals }) => intervals.count > 0);
  }
}
