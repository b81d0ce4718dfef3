// The time of a piece of GPU work. A render pass holds draws and labels, so it has a rule of its own: a timed draw is
// work by itself, and all else in the pass is the pass's.

import { Kind } from '../format/records';
import type { KernelInfo, NameInfo, Track } from '../model/catalog';
import { isGpuWork, isNamedScope } from '../model/kinds';
import { LazyMap } from '../util/lazy-map';
import { visitZones, ZoneRow, type Zones } from './zone-row';

/** A zone or a label that has time of its own. In a render pass, that is the time of draws that were not timed singly. */
export interface InnerScope {
  readonly name: string;
  readonly startNs: number;
  readonly selfNs: number;
}

const NO_SCOPES: readonly InnerScope[] = [];

/** A zone as {@link WorkScan} shows it. Its own fields hold only for GPU work. */
export class WorkRow extends ZoneRow {
  innerScopes = NO_SCOPES;
  /** The sum of the `selfNs` of `innerScopes`. */
  innerScopesNs = 0;
  drawsNs = 0;
  /** It is a render pass whose draws are zones with its name or its kernel. They are the runs, and it is none. */
  repeatsDraws = false;

  /** Its busy time without its draws. */
  get workNs(): number {
    return Math.max(this.workSelfNs, this.busyNs - this.drawsNs);
  }
  /** The part of `workNs` in which no earlier work still ran on its queue. These times add up to the queue's. */
  get workSelfNs(): number {
    return this.selfNs + this.innerScopesNs;
  }
  /** The kernel of which it is a run. */
  get kernel(): KernelInfo | undefined {
    return this.repeatsDraws ? undefined : this.name.kernel;
  }
}

/** What has finished on a queue in the current submission, since its last dispatch, copy or render pass. */
class Finished {
  submitNs = NaN;
  scopes: InnerScope[] = [];
  drawsNs = 0;
  lastDraw: NameInfo | undefined;

  clear(): void {
    if (this.scopes.length > 0) this.scopes = [];
    this.drawsNs = 0;
    this.lastDraw = undefined;
  }
}

/** Visits the zones of consecutive batches, and knows for each render pass what lay inside it. */
export class WorkScan {
  readonly #zone = new WorkRow();
  readonly #finished = new LazyMap<Track, Finished>(() => new Finished());

  forEach(zones: Zones, visit: (zone: WorkRow) => void): void {
    visitZones(zones, this.#zone, (zone) => {
      if (isGpuWork(zone.kind) || (zone.selfNs > 0 && isNamedScope(zone.kind))) this.#note(zone);
      visit(zone);
    });
  }

  #note(zone: WorkRow): void {
    const { kind, name, submitNs } = zone;
    const finished = this.#finished.of(zone.track);
    if (submitNs !== finished.submitNs) finished.clear();
    finished.submitNs = submitNs;
    if (isNamedScope(kind)) {
      finished.scopes.push({ name: name.text, startNs: zone.startNs, selfNs: zone.selfNs });
      return;
    }
    const isPass = kind === Kind.RenderPass;
    zone.innerScopes = isPass ? finished.scopes.filter(({ startNs }) => startNs >= zone.startNs) : NO_SCOPES;
    zone.innerScopesNs = isPass ? zone.innerScopes.reduce((sum, { selfNs }) => sum + selfNs, 0) : 0;
    zone.drawsNs = isPass ? finished.drawsNs : 0;
    const { lastDraw } = finished;
    zone.repeatsDraws = isPass && !!lastDraw && (name.kernel !== undefined || name.text === lastDraw.text);
    if (kind !== Kind.Draw) return finished.clear();
    finished.drawsNs += zone.busyNs;
    finished.lastDraw = name;
  }
}
