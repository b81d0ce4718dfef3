// Which memory a kernel used in one dispatch, and in what pattern, from the tally of its counting copy.

import { LazyMap } from '../util/lazy-map';
import { memoize } from '../util/memoize';
import { sum } from '../util/sum';
import { type Kernel, LANES } from './kernel';
import { roundUp } from './memory-layout';
import { nameOf } from './module';
import type { Access } from './operations';
import { NOTED_RUNS, SECTOR_BYTES, type Site, type TallyLayout } from './tally-layout';

export interface AccessProfile {
  readonly line: number;
  readonly kind: Access['kind'];
  readonly space: Access['space'];
  readonly variable: string | undefined;
  readonly runs: number;
  readonly bytes: number;
  /** The bytes of the sectors that a warp touches at once, over those that it asks for. It is 1 where that is not known. */
  readonly spread: number;
  /** For an atomic: on how many different words it can have worked at most. */
  readonly words: number;
}

export interface AccessesProfile {
  /** In the order of the kernel's accesses. */
  readonly accesses: readonly AccessProfile[];
  /** The storage that was read or written at all, in whole sectors. No cache can spare the first use of that. */
  readonly touched: { readonly bytesRead: number; readonly bytesWritten: number };
  /** Those that went past the end of a buffer. */
  readonly overruns: readonly Access[];
  /** Some index into storage could not be followed, so there may be further overruns. */
  readonly hasUnknownAddresses: boolean;
}

function spreadOf(
  kernel: Kernel,
  { addresses, sites }: TallyLayout,
  tally: Uint32Array,
  number: number,
): number {
  const { bytes } = sites[number];
  let [touched, asked] = [0, 0];
  for (let warp = 0; warp < addresses.workgroups * kernel.warpsPerWorkgroup; warp++) {
    for (let run = 0; run < NOTED_RUNS; run++) {
      const at = addresses.start + ((warp * sites.length + number) * NOTED_RUNS + run) * LANES;
      const noted = tally.subarray(at, at + LANES).filter(Boolean);
      const sectors = new Set<number>();
      for (const first of noted.map((word) => word - 1)) {
        for (let sector = Math.floor(first / SECTOR_BYTES); sector * SECTOR_BYTES < first + bytes; sector++)
          sectors.add(sector);
      }
      touched += sectors.size * SECTOR_BYTES;
      asked += roundUp(noted.length * bytes, SECTOR_BYTES);
    }
  }
  return touched / asked || 1;
}

function bytesInBitmap(tally: Uint32Array, { start, words }: Site['bitmap']): number {
  let bits = 0;
  for (let word of tally.subarray(start, start + words)) for (; word !== 0; word &= word - 1) bits++;
  return bits * SECTOR_BYTES;
}

/** Adds up the parts of buffers that were used. A part that comes twice counts once, and no buffer for more than it holds. */
class Footprint {
  readonly #parts = new LazyMap((_: Access['variable']) => new Map<unknown, number>());

  add({ variable }: Access, part: unknown, bytes: number): void {
    this.#parts.of(variable).set(part, bytes);
  }

  bytes({ boundBytes }: TallyLayout): number {
    const all = sum([...boundBytes.values()]);
    const each = [...this.#parts].map(([variable, parts]) =>
      Math.min(boundBytes.get(variable) ?? all, sum([...parts.values()])),
    );
    return Math.min(all, sum(each));
  }
}

/** `regions` say how often each ran, in all and at most in one invocation. */
export function profileOfAccesses(
  kernel: Kernel,
  layout: TallyLayout,
  tally: Uint32Array,
  regions: readonly { runs: number; most: number }[],
): AccessesProfile {
  const { source, module } = kernel;
  const bytesOfBitmap = memoize((bitmap: Site['bitmap']) => bytesInBitmap(tally, bitmap));
  const numbers = new Map(layout.sites.map(({ node, kind }, number) => [`${node.start} ${kind}`, number]));
  const [read, written, overruns] = [new Footprint(), new Footprint(), [] as Access[]];
  let hasUnknownAddresses = false;

  const accesses = source.accesses.map((access): AccessProfile => {
    const { line, kind, space, variable, indices, offset, bytes, node } = access;
    const [{ runs, most }, number] = [regions[access.region], numbers.get(`${node.start} ${kind}`)];
    const boundBytes = layout.boundBytes.get(variable) || Infinity;
    const isFixed = variable !== undefined && indices.length === 0;
    const bitmap =
      number === undefined || (layout.isBrief && most > 1) ? undefined : layout.sites[number].bitmap;
    // Where its addresses are not all known, each run is taken to have used another.
    const [part, reach] = bitmap
      ? [bitmap, bytesOfBitmap(bitmap)]
      : isFixed
        ? [offset, bytes]
        : [access, runs * bytes];
    if (space === 'storage' && runs > 0) {
      if (kind !== 'write') read.add(access, part, reach);
      if (kind !== 'read') written.add(access, part, reach);
      if (offset + bytes > boundBytes || (number !== undefined && tally[layout.overruns + number]))
        overruns.push(access);
      hasUnknownAddresses ||= indices.length > 0 && number === undefined;
    }
    const inWorkgroup =
      !variable || isFixed ? reach : source.layout.sizeOf(module.typeOf(variable.name.decl));
    return {
      ...{ line, kind, space, runs, bytes },
      variable: variable && nameOf(variable.name.decl),
      spread: number === undefined ? 1 : spreadOf(kernel, layout, tally, number),
      words: Math.min(
        runs,
        (space === 'workgroup' ? kernel.workgroups * inWorkgroup : Math.min(reach, boundBytes)) / 4,
      ),
    };
  });
  return {
    accesses,
    touched: { bytesRead: read.bytes(layout), bytesWritten: written.bytes(layout) },
    overruns,
    hasUnknownAddresses,
  };
}
