import { Activity, type Kind, KINDS } from '../../format/records';
import type { HostSpan, NameInfo } from '../../model/catalog';
import { isSampled } from '../../model/host-spans';
import { isGpuWork, kindNamed } from '../../model/kinds';
import { memoize } from '../../util/memoize';
import { UnsampledEstimate } from '../unsampled-estimate';
import type { ZoneRow } from '../zone-row';
import type { Contents, Ingredient } from './contents';

/** What contents take from a zone. */
export interface HeldZone {
  readonly name: NameInfo;
  readonly kind: Kind;
  readonly isTimed: boolean;
  readonly startNs: number;
  readonly selfNs: number;
  readonly timestampNs: number;
  readonly workgroups: number;
  /** These three are read only if it is not timed. */
  readonly shapeKey: number;
  readonly size: number;
  readonly estimateNs: number | undefined;
}

const netSelfNs = ({ selfNs, timestampNs }: HeldZone): number => Math.max(0, selfNs - timestampNs);

/** Puts zones and host spans into contents. Only those that one such object has filled can be compared. */
export class Ingredients {
  readonly of = memoize((kind: string) => {
    const isScope = (KINDS as readonly string[]).includes(kind) && !isGpuWork(kindNamed(kind));
    return memoize((name: string): Ingredient => ({ name, kind, isScope }));
  });
  readonly #unsampled = new UnsampledEstimate();

  /** Call it for every zone. The timed ones give the estimates for the others. */
  learn(zone: ZoneRow): void {
    if (zone.weight > 0 && zone.isTimed && isGpuWork(zone.kind))
      this.#unsampled.add(zone, netSelfNs(zone), 0);
  }

  addZone(contents: Contents, zone: HeldZone): void {
    const { startNs, selfNs, workgroups } = zone;
    const [ingredient, isWork] = [this.of(KINDS[zone.kind])(zone.name.text), isGpuWork(zone.kind)];
    if (!zone.isTimed) {
      contents.add(ingredient, Infinity, -Infinity, 0, 1, workgroups);
      if (isWork) contents.addGuess(ingredient, this.#unsampled.guessNs(zone));
      return;
    }
    // A zone around other zones has little time of its own, so it stands out only where the trace has no kernels.
    const ns = isWork ? netSelfNs(zone) : selfNs;
    contents.timestampsNs += selfNs - ns;
    contents.add(ingredient, startNs, startNs + selfNs, ns, 1, workgroups);
  }

  /** Undefined for a sample of garbage collection. Each collection also has a span of its own, with exact times. */
  ofSpan(span: HostSpan): Ingredient | undefined {
    if (!isSampled(span)) return this.of('hostSpan')(span.name.text);
    return span.activity === Activity.GarbageCollection ? undefined : this.of('samples')(span.name.text);
  }
}
