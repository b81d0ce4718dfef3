// Estimates the time of the zones that a limit on overhead left untimed, from the timed zones that are most like them.
// A draw in a pass that has a time comes with its estimate, and the timed ones then give only the margin.

import type { Kind } from '../format/records';
import { criticalT } from '../stats/student-t';
import { LazyMap } from '../util/lazy-map';
import type { NameInfo } from '../model/catalog';
import { RowFlags } from '../model/columns';
import type { Addend } from './totals';

/** More degrees of freedom would narrow an interval by less than 5%. */
const MAX_DEGREES = 30;
/** Further workgroup counts or sizes of one name are estimated together with those of about their size. */
const MAX_SHAPES = 256;

type NameAndKind = Pick<Addend, 'name' | 'kind'>;
type Shape = Pick<Addend, 'size' | 'shapeKey'>;

const criticalValues: number[] = [];

/** Weighted sums over some timed zones. */
class Sample {
  #weight = 0;
  #weightSquares = 0;
  #ns = 0;
  #squares = 0;
  #selfNs = 0;
  #timestampNs = 0;
  #submits = 0;
  #lastSubmitNs = NaN;

  get empty(): boolean {
    return this.#weight === 0;
  }

  /** How many independent zones it is worth. The zones of one submit were chosen together, so they count as one. */
  get size(): number {
    return this.empty ? 0 : Math.min(this.#submits, Math.round(this.#weight ** 2 / this.#weightSquares));
  }

  get means(): { ns: number; selfNs: number; timestampNs: number } {
    const weight = this.#weight;
    return { ns: this.#ns / weight, selfNs: this.#selfNs / weight, timestampNs: this.#timestampNs / weight };
  }

  add(weight: number, ns: number, selfNs: number, { timestampNs, submitNs }: Addend): void {
    this.#weight += weight;
    this.#weightSquares += weight * weight;
    this.#ns += weight * ns;
    this.#squares += weight * ns * ns;
    this.#selfNs += weight * selfNs;
    this.#timestampNs += weight * timestampNs;
    if (submitNs !== this.#lastSubmitNs) this.#submits++;
    this.#lastSubmitNs = submitNs;
  }

  /** The standard deviation of one zone, times Student's t for 95%. The size must be 2 or more. */
  spreadNs(): number {
    const { size } = this;
    const variance = Math.max(0, this.#squares / this.#weight - this.means.ns ** 2) * (size / (size - 1));
    const degrees = Math.min(size - 1, MAX_DEGREES);
    return (criticalValues[degrees] ??= criticalT(0.05, degrees)) * Math.sqrt(variance);
  }
}

/** Zones that can be expected to take about the same time. */
class Stratum {
  untimed = 0;
  /** How many of those came with an estimate, and the sum of these. */
  estimated = 0;
  estimatedNs = 0;
  /** The zones whose command buffer was chosen at random. Only these are sure to be like the untimed ones. */
  readonly random = new Sample();
  /** The zones that were sure to be timed, because they were rare or because every buffer was chosen. */
  readonly certain = new Sample();

  /** These are of its first zone. `size` is the number of its workgroups or bytes. */
  constructor(
    readonly size = 0,
    readonly shapeKey = 0,
  ) {}
}

/** The zones of one name and kind, by their workgroup counts or bytes. A render pass often has the name of its draws. */
class NameStrata {
  readonly all = new Stratum();
  /** The first zone is apart, because it often includes a warm-up. */
  readonly first = new Sample();
  readonly byShape = new Map<number, Stratum>();
  /** The least and the greatest size in `all.random`. */
  leastSize = Infinity;
  mostSize = -Infinity;

  constructor(
    readonly name: NameInfo,
    readonly kind: Kind,
  ) {}

  of({ size, shapeKey }: Shape): Stratum {
    let shape = shapeKey;
    // These keys lie between the whole numbers of the others.
    if (this.byShape.size >= MAX_SHAPES && !this.byShape.has(shape))
      shape = Math.round(4 * Math.log2(1 + size)) + 0.5;
    let stratum = this.byShape.get(shape);
    if (!stratum) this.byShape.set(shape, (stratum = new Stratum(size, shapeKey)));
    return stratum;
  }

  /** The best sample to stand for a stratum's untimed zones. */
  sampleFor({ random, certain }: Stratum): Sample | undefined {
    return [random, certain, this.all.random, this.all.certain, this.first].find(({ empty }) => !empty);
  }

  /** Half the width of the 95% interval of the time of a stratum's untimed zones. */
  marginNs({ untimed, random, certain, size }: Stratum): number {
    if (random.size >= 2) return untimed * random.spreadNs() * Math.sqrt(1 / random.size + 1 / untimed);
    if (this.all.random.size < 2) return Infinity;
    // With no spread of its own, a shape may be off by as much as it is estimated at, or as the others differ.
    const own = [random, certain].find(({ empty }) => !empty);
    if (own) return untimed * own.means.ns;
    return size >= this.leastSize && size <= this.mostSize ? untimed * this.all.random.spreadNs() : Infinity;
  }
}

export interface UnsampledFigures {
  totalNs: number;
  selfNs: number;
  timestampNs: number;
  /** Half the width of the 95% interval of `totalNs`. It is Infinity if too few zones were timed to tell. */
  marginNs: number;
}

/** Takes the zones of one row of a summary, timed or not. It sorts them by name, kind and size. */
export class UnsampledEstimate {
  count = 0;
  /** Each array is indexed by kind. */
  readonly #names = new LazyMap<NameInfo, NameStrata[]>(() => []);
  #peers: UnsampledEstimate | undefined;

  add(zone: Addend, ns: number, selfNs: number): void {
    const { flags, weight } = zone;
    // A zone that was recorded without a limit stands only for itself.
    if (weight === 0 && !(flags & RowFlags.Unsampled)) return;
    const strata = this.#strataOf(zone);
    const stratum = strata.of(zone);
    if (flags & RowFlags.Unsampled) {
      this.count++;
      this.#peers = zone.peers;
      stratum.untimed++;
      const { estimateNs } = zone;
      if (estimateNs === undefined) return;
      stratum.estimated++;
      stratum.estimatedNs += estimateNs;
    } else if (strata.first.empty) {
      strata.first.add(1, ns, selfNs, zone);
    } else if (flags & RowFlags.Rare || weight === 1) {
      for (const { certain } of [stratum, strata.all]) certain.add(1, ns, selfNs, zone);
    } else {
      // It stands for itself, and for weight - 1 untimed zones.
      for (const { random } of [stratum, strata.all]) random.add(weight - 1, ns, selfNs, zone);
      strata.leastSize = Math.min(strata.leastSize, stratum.size);
      strata.mostSize = Math.max(strata.mostSize, stratum.size);
    }
  }

  /** The best guess so far at the time of an untimed zone. It is 0 if none of its name has been timed. */
  guessNs(zone: NameAndKind & Shape & Pick<Addend, 'estimateNs'>): number {
    return zone.estimateNs ?? this.#sampleFor(zone, zone)?.means.ns ?? 0;
  }

  #strataOf({ name, kind }: NameAndKind): NameStrata {
    return (this.#names.of(name)[kind] ??= new NameStrata(name, kind));
  }

  #sampleFor(zone: NameAndKind, shape: Shape): Sample | undefined {
    const strata = this.#strataOf(zone);
    return strata.sampleFor(strata.of(shape));
  }

  /** The figures of the untimed zones alone. */
  figures(): UnsampledFigures {
    const figures = { totalNs: 0, selfNs: 0, timestampNs: 0, marginNs: 0 };
    for (const strata of [...this.#names.values()].flat()) {
      for (const stratum of strata.byShape.values()) {
        if (stratum.untimed === 0) continue;
        // The margins are added, and not their squares, because strata that share submits err together.
        figures.marginNs += strata.marginNs(stratum);
        figures.totalNs += stratum.estimatedNs;
        figures.selfNs += stratum.estimatedNs;
        const untimed = stratum.untimed - stratum.estimated;
        const sample = strata.sampleFor(stratum) ?? (this.#peers && this.#peers.#sampleFor(strata, stratum));
        if (!sample) continue;
        const { ns, selfNs, timestampNs } = sample.means;
        figures.totalNs += untimed * ns;
        figures.selfNs += untimed * selfNs;
        figures.timestampNs += untimed * timestampNs;
      }
    }
    return figures;
  }
}
