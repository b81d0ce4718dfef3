// Many dispatches that are each too small to fill a GPU, so that their time is mostly that of starting them.

import { invocationsPerWorkgroup } from '../../../model/launch';
import { ByName } from '../../../query/by-name';
import type { Reading } from '../../../query/reading';
import type { WorkRow } from '../../../query/work';
import { sum } from '../../../util/sum';
import { formatCount, shortName } from '../../../util/text';
import { KernelTimes } from '../kernel-times';
import { type Advice, type Context, NOTABLE_SHARE, type Rule } from '../types';

const MAX_INVOCATIONS = 1024;
const MIN_DISPATCHES = 200;
/** Where they are most of the GPU's work, this share of the time is enough, since the host pays for each too. */
const MIN_SHARE = 0.01;
/** A kernel whose runs take longer on average does real work, however few its invocations are. */
const MAX_MEAN_NS = 20e3;
const MAX_MEAN_ON_SOFTWARE_NS = 500e3;

export class TinyDispatches implements Rule {
  readonly #sizes = new ByName(({ kernel }) => invocationsPerWorkgroup(kernel) ?? Infinity);
  readonly #times: KernelTimes;

  constructor(reading: Reading) {
    this.#times = new KernelTimes(reading);
  }

  addDispatch(zone: WorkRow): void {
    if (zone.workgroups > 0 && zone.workgroups * this.#sizes.of(zone) <= MAX_INVOCATIONS)
      this.#times.add(zone);
  }

  advice({ reading, launches, spanNs, timesNs }: Context): Advice[] {
    const isSoftware = reading.processes.some(({ devices }) => devices.some(({ software }) => software));
    const tiny = this.#times
      .list()
      .filter(({ count, ownNs }) => ownNs <= count * (isSoftware ? MAX_MEAN_ON_SOFTWARE_NS : MAX_MEAN_NS))
      .sort((a, b) => b.count - a.count);
    const count = sum(tiny.map((each) => each.count));
    const gainNs = Math.min(sum(tiny.map(({ ownNs }) => ownNs)), timesNs.gpu);
    const isNotable =
      gainNs > NOTABLE_SHARE * spanNs || gainNs > Math.max(timesNs.gpu / 2, MIN_SHARE * spanNs);
    if (count < MIN_DISPATCHES || !isNotable) return [];
    const { kernel } = tiny[0];
    const which = shortName(kernel) + (tiny.length > 1 ? ` and ${formatCount(tiny.length - 1)} more` : '');
    return [
      {
        type: 'tinyDispatches',
        message: `${formatCount(count)} dispatches too small to fill a GPU: ${which}`,
        remedy: 'Do the work of many in one: batch the inputs, or merge the kernels.',
        gainNs,
        atMost: true,
        ...(tiny.some(({ isEstimate }) => isEstimate) && { estimated: true }),
        kernel,
        ...launches.of(kernel),
      },
    ];
  }
}
