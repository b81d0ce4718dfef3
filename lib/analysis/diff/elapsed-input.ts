// The time that passed in one trace, divided among its causes.

import { type ProcessInfo, wholeOf } from '../../model/catalog';
import type { Batch } from '../../query/batch';
import { FrameSpan } from '../../query/frames/frame-span';
import { type Cause, CAUSES, zeroForEachCause } from '../../query/gaps/causes';
import { Gaps } from '../../query/gaps/gaps';
import type { Gap } from '../../query/gaps/process-gaps';
import type { Reading, Visitor } from '../../query/reading';
import type { ZoneRow } from '../../query/zone-row';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import type { Basis } from './input';

/** For the time from the first submit to the last completion, and for a mean frame. `gpu` is all but the gaps. */
export type ElapsedInput = Record<Basis, Record<Cause, number>>;

function withBusyTime(idleNs: Record<Cause, number>, spanNs: number, units: number): Record<Cause, number> {
  const timesNs = { ...idleNs, gpu: idleNs.gpu + Math.max(0, spanNs - sum(Object.values(idleNs))) };
  for (const cause of CAUSES) timesNs[cause] /= units;
  return timesNs;
}

export class ElapsedBuilder implements Visitor {
  readonly #gaps: Gaps;
  readonly #idleNs = { program: zeroForEachCause(), frame: zeroForEachCause() };
  readonly #frames = new LazyMap((_: ProcessInfo) => new FrameSpan());

  constructor(reading: Reading) {
    this.#gaps = new Gaps(reading, (gap) => this.#addGap(gap));
  }

  beginBatch(batch: Batch): void {
    for (const mark of batch.marks)
      if (mark.type === 'frame') this.#frames.of(wholeOf(mark.process)).add(mark);
    this.#gaps.beginBatch(batch);
  }

  addZone(zone: ZoneRow): void {
    if (zone.track.queue) this.#gaps.addZone(zone);
  }

  /** Call it after the last batch. */
  build(): ElapsedInput {
    this.#gaps.finish();
    const frames = [...this.#frames.values()];
    const framesNs = sum(frames.map(({ totalNs }) => totalNs));
    return {
      program: withBusyTime(
        this.#idleNs.program,
        sum([...this.#gaps.processes.values()].map(({ spanNs }) => spanNs)),
        1,
      ),
      frame: withBusyTime(this.#idleNs.frame, framesNs, sum(frames.map(({ count }) => count)) || 1),
    };
  }

  #addGap({ of, startNs, endNs, claims }: Gap): void {
    const shareInFrames = this.#frames.of(of.process).overlapNs(startNs, endNs) / (endNs - startNs || 1);
    for (const { cause, ns } of claims) {
      this.#idleNs.program[cause] += ns;
      this.#idleNs.frame[cause] += shareInFrames * ns;
    }
  }
}
