// Work that a trace has no time for. A regression that lies in such work must not pass.

import { DropReason } from '../../format/records';
import type { Batch } from '../../query/batch';
import type { Basis, TraceFacts } from './input';
import type { Side } from './side';
import { noRuns, type WholeFrames } from './whole-frames';

export class UntimedWork {
  /** All zones, and those that have no time although their source times such zones. */
  zones = 0;
  lostZones = 0;
  /** The most GPU time that the total lacks because submissions were not timed, or only in part. */
  lostNs = 0;
  /** The most that the copies can take which WebGPU's timestamps do not time: all, and those in whole frames. */
  readonly copies = { program: noRuns(), frame: noRuns() };

  add({ length, dropped, untimable, marks }: Batch, frames: WholeFrames): void {
    this.zones += length + dropped;
    this.lostZones += dropped - untimable;
    for (const mark of marks) {
      if (mark.type !== 'unseen') continue;
      if (mark.reason === DropReason.OnlyPasses) {
        this.copies.program.ns += mark.mostNs;
        frames.add(this.copies.frame, mark.mostNs, { process: mark.track.process, submitNs: mark.timeNs });
      } else {
        this.lostNs += mark.endNs - mark.timeNs;
      }
    }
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
  if (grew(({ copies }) => copies[per].ns, before.totalNs))
    return refuse(
      "copying that WebGPU's timestamps cannot time",
      'Trace both through Vulkan, which times copies.',
    );
  return undefined;
}
