// Notices in a stream of batches what is worth saving a trace for.

import { Kind } from '../format/records';
import type { ProcessInfo } from '../model/catalog';
import { isNamedScope } from '../model/kinds';
import type { Batch } from '../query/batch';
import { forEachTimedZone, type ZoneRow } from '../query/zone-row';
import { formatDuration, shortName } from '../util/text';

export interface TriggerLimits {
  /** For zones of any kind, by their name. */
  readonly namedZonesNs: ReadonlyMap<string, number>;
  /** For any other zone or label of the program's. This and the next are Infinity for no limit. */
  readonly zoneNs: number;
  readonly frameNs: number;
  readonly deviceLost: boolean;
  /** `zoneNs` also holds for submissions, because the program may have no zones. */
  readonly limitsSubmissions?: boolean;
}

export interface Trigger {
  readonly type: 'slow-zone' | 'slow-frame' | 'device-lost';
  /** A clause. */
  readonly why: string;
  /** The id of a zone that the program began. */
  readonly zoneId?: number;
  /** How long the zone or the frame took. */
  readonly ns?: number;
}

const overLimit = (what: string, ns: number, limitNs: number): string =>
  `${what} took ${formatDuration(ns)}, which is over the limit of ${formatDuration(limitNs)}`;

export class Triggers {
  /** Infinity if no zone has a limit. */
  readonly leastZoneNs: number;
  readonly #lastFrameNs = new WeakMap<ProcessInfo, number>();
  readonly #knownLosses = new WeakMap<ProcessInfo, number>();

  constructor(
    private readonly limits: TriggerLimits,
    private readonly fire: (trigger: Trigger) => void,
  ) {
    this.leastZoneNs = Math.min(limits.zoneNs, ...limits.namedZonesNs.values());
  }

  /** A window may fire twice: by its time on the host, and by the time from its first submit to the end of its work. */
  check(batch: Batch): void {
    for (const mark of batch.marks) {
      if (mark.type === 'window') this.#checkZone(mark.name.text, mark.endNs - mark.timeNs, true, mark.id);
      if (mark.type !== 'frame') continue;
      const ns = mark.timeNs - (this.#lastFrameNs.get(mark.process) ?? Infinity);
      this.#lastFrameNs.set(mark.process, mark.timeNs);
      if (ns > this.limits.frameNs && !mark.followsPause)
        this.fire({
          type: 'slow-frame',
          why: overLimit(`frame ${mark.frame - 1}`, ns, this.limits.frameNs),
          ns,
        });
    }
    if (this.leastZoneNs < Infinity) forEachTimedZone(batch, (zone) => this.#checkRow(zone));
    if (this.limits.deviceLost) for (const process of batch.catalog.processes) this.#checkLosses(process);
  }

  #checkRow(zone: ZoneRow): void {
    const ns = zone.isWindow ? zone.endNs - zone.submitNs : zone.durationNs;
    if (ns <= this.leastZoneNs) return;
    const { kind } = zone;
    const hasLimit = isNamedScope(kind) || (kind === Kind.Submit && this.limits.limitsSubmissions === true);
    this.#checkZone(zone.name.text, ns, hasLimit, kind === Kind.Zone ? zone.id : undefined);
  }

  #checkZone(name: string, ns: number, hasGeneralLimit: boolean, zoneId: number | undefined): void {
    if (ns <= this.leastZoneNs) return;
    const limitNs = this.limits.namedZonesNs.get(name) ?? (hasGeneralLimit ? this.limits.zoneNs : Infinity);
    if (ns > limitNs)
      this.fire({ type: 'slow-zone', why: overLimit(`"${shortName(name)}"`, ns, limitNs), zoneId, ns });
  }

  #checkLosses(process: ProcessInfo): void {
    const losses = process.lostDevices?.size;
    if (losses === this.#knownLosses.get(process)) return;
    this.#knownLosses.set(process, losses!);
    this.fire({ type: 'device-lost', why: 'a device was lost' });
  }
}
