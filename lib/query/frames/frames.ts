import type { Batch } from '../../model/batch';
import type { ProcessInfo } from '../../model/catalog';
import { forEachTimedZone } from '../zone-row';
import { type FrameListener, ProcessFrames } from './process-frames';

/** Gathers the frames of each process over any number of batches. */
export class Frames {
  /** Some zones were lost, so GPU times may be too low. */
  lacksWork = false;
  readonly #processes = new Map<ProcessInfo, ProcessFrames>();

  /** Without a budget, the contents of frames are not kept. */
  constructor(
    readonly budgetNs = Infinity,
    private readonly onFrame?: FrameListener,
  ) {}

  add(batch: Batch): void {
    const { marks, catalog, dropped, evicted, untimable } = batch;
    const processes = this.#processes;
    this.lacksWork ||= dropped + evicted > untimable;
    for (const mark of marks) {
      if (mark.type !== 'frame') continue;
      const { process } = mark;
      if (!processes.has(process))
        processes.set(process, new ProcessFrames(catalog, process, this.budgetNs, this.onFrame));
      processes.get(process)!.addMark(mark.timeNs);
    }
    if (processes.size === 0) return;
    for (const mark of marks) {
      if (mark.type === 'window') processes.get(mark.process)?.addWindow(mark.id, mark.timeNs, mark.endNs);
      if (mark.type === 'hostSpan') processes.get(mark.process)?.addHostSpan(mark);
      if (mark.type === 'unseen') processes.get(mark.track.process)?.addWork(mark.timeNs, mark.endNs);
    }
    let process: ProcessInfo | undefined;
    let frames: ProcessFrames | undefined;
    forEachTimedZone(batch, (zone) => {
      if (zone.process !== process) frames = processes.get((process = zone.process));
      if (zone.track.queue) frames?.addZone(zone);
    });
    for (const each of processes.values()) each.trim();
  }

  /** Counts the last frames, and returns the processes that have any. */
  finish(): ProcessFrames[] {
    const all = [...this.#processes.values()];
    for (const frames of all) frames.finish();
    return all.filter(({ intervals }) => intervals.count > 0);
  }
}
