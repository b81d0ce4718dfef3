// Work that a trace has no time for. A regression that lies in such work must not pass.

import { DropReason } from '../../format/records';
import type { Batch } from '../../model/batch';
import type { Basis, TraceFacts } from './input';
import type { Side } from './side';

export class UntimedWork {
  /** All zones, and those that have no time although their source times such zones. */
  zones = 0;
  lostZones = 0;
  /** The most GPU time that the total lacks because submissions were not timed, or only in part. */
  lostNs = 0;
  /** The most that the copies can take which WebGPU's timestamps do not time: all, and those in whole frames. */
  readonly copiesNs: Record<Basis, number> = { program: 0, frame: 0 };
  #firstFrameNs = Infinity;
  #lastFrameNs = -Infinity;
  #copiesSinceFrameNs = 0;

  add({ length, dropped, untimable, marks }: Batch): void {
    this.zones += length + dropped;
    this.lostZones += dropped - untimable;
    for (const mark of marks) {
      if (mark.type === 'frame') this.#addFrame(mark.timeNs);
      if (mark.type !== 'unseen') continue;
      if (mark.reason === DropReason.OnlyPasses) this.#addCopies(mark.timeNs, mark.mostNs);
      else this.lostNs += mark.endNs - mark.timeNs;
    }
  }

  #addFrame(timeNs: number): void {
    this.#firstFrameNs = Math.min(this.#firstFrameNs, timeNs);
    this.#lastFrameNs = Math.max(this.#lastFrameNs, timeNs);
    this.copiesNs.frame += this.#copiesSinceFrameNs;
    this.#copiesSinceFrameNs = 0;
  }

  #addCopies(submitNs: number, ns: number): void {
    this.copiesNs.program += ns;
    if (submitNs < this.#firstFrameNs) return;
    if (submitNs < this.#lastFrameNs) this.copiesNs.frame += ns;
    else this.#copiesSinceFrameNs += ns;
  }
}

/** For a total that was not found to be slower: refuses it if "after" has more untimed work than "before". */
export function whyUntimedGrew(
  before: Side,
  after: Side,
  per: Basis,
  thresholdPercent: number,
): string | undefined {
  if (!before.inputs[0].trace) return undefined;
  const units = ({ frames }: TraceFacts): number => (per === 'frame' ? frames : 1);
  const amounts = ({ inputs }: Side, amountOf: (work: UntimedWork) => number): number[] =>
    inputs.map(({ trace }) => amountOf(trace!.untimed) / units(trace!));
  /** Whether every input of "after" exceeds those of "before", by more than the threshold of `whole` and of those. */
  const grew = (amountOf: (work: UntimedWork) => number, whole: number): boolean => {
    const most = Math.max(...amounts(before, amountOf));
    return Math.min(...amounts(after, amountOf)) - most > (Math.max(most, whole) * thresholdPercent) / 100;
  };
  const refuse = (work: string, advice: string): string =>
    `${after.facts.title} has more ${work} than ${before.facts.title}, so it may be slower than its times show. ${advice}`;
  const [zones] = amounts(before, (work) => work.zones);
  if (grew(({ lostZones }) => lostZones, zones))
    return refuse('zones that were not timed', 'The warnings say how to time them.');
  if (grew(({ copiesNs }) => copiesNs[per], before.totalNs))
    return refuse(
      "copying that WebGPU's timestamps cannot time",
      'Trace both through Vulkan, which times copies.',
    );
  return undefined;
}
