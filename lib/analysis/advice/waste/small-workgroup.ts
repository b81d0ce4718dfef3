// Kernels whose workgroups leave most lanes of the GPU empty.

import { invocationsPerWorkgroup } from '../../../model/launch';
import { ByName } from '../../../query/by-name';
import type { Reading } from '../../../query/reading';
import type { WorkRow } from '../../../query/work';
import { formatCounted, shortName } from '../../../util/text';
import { KernelTimes } from '../kernel-times';
import type { Advice, Context, Rule } from '../types';

/** Most GPUs run at least this many invocations of a workgroup in one step, whether or not it has them. */
const LANES = 32;
const MAX_SIZE = 8;
/** Native libraries fit their workgroups to the device, and a software driver has 8 lanes. */
const MAX_NATIVE_SIZE = 4;
/** With fewer workgroups there is too little to put together. */
const MIN_WORKGROUPS = 64;
/** Of the time in which the GPU is busy. */
const MIN_SHARE = 0.02;
const MIN_NS = 100e3;

export class SmallWorkgroup implements Rule {
  readonly #sizes = new ByName(({ kernel }) => invocationsPerWorkgroup(kernel) ?? Infinity);
  readonly #largest = new Map<string, number>();
  readonly #times: KernelTimes;

  constructor(reading: Reading) {
    this.#times = new KernelTimes(reading);
  }

  addDispatch(zone: WorkRow): void {
    if (zone.workgroups < MIN_WORKGROUPS || this.#sizes.of(zone) > MAX_SIZE) return;
    const { text } = zone.name;
    this.#largest.set(text, Math.max(this.#largest.get(text) ?? 0, this.#sizes.of(zone)));
    this.#times.add(zone);
  }

  advice({ reading, launches, timesNs }: Context): Advice[] {
    return this.#times.list().flatMap(({ kernel, totalNs, ownNs, isEstimate }): Advice[] => {
      if (totalNs < Math.max(MIN_NS, MIN_SHARE * reading.busy.summedNs)) return [];
      const [size, site] = [this.#largest.get(kernel)!, launches.of(kernel)];
      if (!site.file && size > MAX_NATIVE_SIZE) return [];
      return [
        {
          type: 'smallWorkgroup',
          message: `${shortName(kernel)} runs in workgroups of ${formatCounted(size, 'invocation')}`,
          remedy: site.library
            ? `${shortName(site.library)} chose that size. Try other shapes of input.`
            : 'Give each workgroup 64 invocations or more, and dispatch fewer of them.',
          gainNs: Math.min(ownNs, timesNs.gpu || Infinity) * (1 - size / LANES),
          atMost: true,
          ...(isEstimate && { estimated: true }),
          kernel,
          ...site,
        },
      ];
    });
  }
}
