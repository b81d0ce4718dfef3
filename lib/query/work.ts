// The time of a piece of GPU work. A render pass holds draws and labels, so it has a rule of its own: a timed draw is
// work by itself, and all else in the pass is the pass's.

import { Kind } from '../format/records';
import type { KernelInfo, NameInfo, Track } from '../model/catalog';
import { isGpuWork, isInPass, isNamedScope } from '../model/kinds';
import { LazyMap } from '../util/lazy-map';
import { sum } from '../util/sum';
import type { UnsampledEstimate } from './unsampled-estimate';
import { visitZones, ZoneRow, type Zones } from './zone-row';

/** Sharing out the time of a pass may leave it this much. */
const ROUNDING_SHARE = 1e-6;

/** A zone or a label that has time of its own. In a render pass, that is the time of draws that were not timed singly. */
class InnerScope {
  name = '';
  startNs = NaN;
  selfNs = NaN;
}

/** A zone as {@link WorkScan} shows it. Its own fields hold only for GPU work. */
export class WorkRow extends ZoneRow {
  /** The sum of the `selfNs` of `innerScopes`. If it is 0, those are left over from an earlier zone. */
  innerScopesNs = 0;
  innerScopes: readonly InnerScope[] = [];
  /** Its busy time without its draws. */
  workNs = NaN;
  /** The part of `workNs` in which no earlier work still ran on its queue. These times add up to the queue's. */
  workSelfNs = NaN;
  /** True for a render pass whose draws are zones with its name or its kernel. They are the runs, and it is none. */
  repeatsDraws = false;
  /** True for a render pass that has no time but that of the work inside it. It is no run beside that work. */
  onlyHoldsWork = false;
  /** As in `Addend`. The table that takes the zone sets it. */
  peers: UnsampledEstimate | undefined;

  /** The kernel of which it is a run. */
  get kernel(): KernelInfo | undefined {
    return this.repeatsDraws ? undefined : this.name.kernel;
  }
}

/** What has finished on a queue in the current submission, since its last dispatch, copy or render pass. */
class Finished {
  submitNs = NaN;
  /** The first `scopeCount` are in use. They are reused, because most lie in no pass. */
  readonly scopes: InnerScope[] = [];
  scopeCount = 0;
  drawsNs = 0;
  lastDraw: NameInfo | undefined;

  clear(): void {
    this.scopeCount = this.drawsNs = 0;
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
    const { kind, submitNs } = zone;
    const finished = this.#finished.of(zone.track);
    if (submitNs !== finished.submitNs) finished.clear();
    finished.submitNs = submitNs;
    zone.workNs = zone.busyNs;
    zone.workSelfNs = zone.selfNs;
    zone.innerScopesNs = 0;
    zone.repeatsDraws = zone.onlyHoldsWork = false;
    if (kind === Kind.RenderPass) describePass(zone, finished);
    if (isNamedScope(kind)) {
      const scope = (finished.scopes[finished.scopeCount++] ??= new InnerScope());
      scope.name = zone.name.text;
      scope.startNs = zone.startNs;
      scope.selfNs = zone.selfNs;
    } else if (isInPass(kind, zone.flags)) {
      finished.drawsNs += zone.estimateNs ?? zone.busyNs;
      finished.lastDraw = zone.name;
    } else {
      finished.clear();
    }
  }
}

function describePass(pass: WorkRow, { scopes, scopeCount, drawsNs, lastDraw }: Finished): void {
  const { name, startNs } = pass;
  pass.innerScopes = scopes.slice(0, scopeCount).filter((scope) => scope.startNs >= startNs);
  pass.innerScopesNs = sum(pass.innerScopes.map(({ selfNs }) => selfNs));
  pass.workSelfNs += pass.innerScopesNs;
  pass.workNs = Math.max(pass.workSelfNs, pass.busyNs - drawsNs);
  pass.onlyHoldsWork =
    lastDraw !== undefined &&
    pass.track.device?.timesOnlyDurations === true &&
    pass.workNs <= ROUNDING_SHARE * pass.busyNs;
  pass.repeatsDraws = lastDraw !== undefined && (name.kernel !== undefined || name.text === lastDraw.text);
}
