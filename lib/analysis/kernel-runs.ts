// Gathers the runs of each kernel in a trace: by shape, by the zone around them and by the stack that launched them.

import { KINDS } from '../format/records';
import type { NameInfo } from '../model/catalog';
import { startsCompiling } from '../model/host-spans';
import { isGpuWork } from '../model/kinds';
import { entryPointOf } from '../model/launch';
import type { Batch } from '../query/batch';
import { Figures } from '../query/figures';
import { RowMetrics } from '../query/gpu-metrics/row-metrics';
import { ZoneGroups } from '../query/groups';
import { createKey } from '../query/keys';
import type { Visitor } from '../query/reading';
import { kernelRowNames } from '../query/row-names';
import { Totals } from '../query/totals';
import type { WorkRow } from '../query/work';
import { LazyMap } from '../util/lazy-map';

/** The runs of one kernel, in all processes. Work whose kernel the trace does not identify is gathered by its name. */
export class KernelRuns {
  readonly all = new Totals();
  readonly nameInfos = new Set<NameInfo>();
  /** By workgroup counts, or by kind for the runs that have none. */
  readonly shapes = new ZoneGroups(
    [{ of: (zone) => zone.groupsText ?? KINDS[zone.kind] }],
    'work',
    () => new Figures(),
  );
  readonly zones = new ZoneGroups([createKey('zone')], 'work', () => new Totals());
  readonly stacks = new ZoneGroups([{ of: (zone) => zone.stack }], 'work', () => new Totals());
  /** The calls that compiled it. */
  readonly compilations = { count: 0, totalNs: 0 };

  constructor(readonly identity: string | undefined) {}

  get names(): Set<string> {
    return new Set([...this.nameInfos].map(({ text }) => text));
  }

  get entryPoint(): string | undefined {
    return [...this.nameInfos].map(entryPointOf).find(Boolean);
  }

  /** Returns the figures of its shape. */
  add(zone: WorkRow): Figures | undefined {
    this.all.add(zone, zone.workNs, zone.workSelfNs);
    this.zones.add(zone);
    if (zone.stack) this.stacks.add(zone);
    return this.shapes.add(zone)?.contents;
  }
}

export interface NamedKernel {
  /** The name of its row in `report --by kernel`. Without an identity, it is just the name. */
  readonly rowName: string;
  readonly runs: KernelRuns;
  /** It has the figures of `runs`, and of the contents of each of their shapes. */
  readonly metrics: RowMetrics;
}

export class KernelCollector implements Visitor {
  readonly #byIdentity = new LazyMap((identity: string) => new KernelRuns(identity));
  readonly #byText = new LazyMap((_: string) => new KernelRuns(undefined));
  /** The kernel of the work that was added under each name. */
  readonly byName = new LazyMap((name: NameInfo) => {
    const runs = name.kernel ? this.#byIdentity.of(name.kernel.identity) : this.#byText.of(name.text);
    runs.nameInfos.add(name);
    return runs;
  });

  readonly #metrics: RowMetrics;
  #wantsMetrics = false;

  /** `isPart`: the batches are those of a part of the traces. */
  constructor(isPart = false) {
    this.#metrics = new RowMetrics(isPart);
  }

  beginBatch(batch: Batch): void {
    this.#metrics.addMarks(batch);
    this.#wantsMetrics = this.#metrics.wants(batch.catalog);
    for (const mark of batch.marks) {
      if (mark.type !== 'hostSpan' || !mark.compiled?.kernel) continue;
      const { compilations } = this.#byIdentity.of(mark.compiled.kernel.identity);
      if (startsCompiling(mark)) compilations.count++;
      compilations.totalNs += mark.endNs - mark.timeNs;
    }
  }

  addZone(zone: WorkRow): void {
    const runs = isGpuWork(zone.kind) && !zone.repeatsDraws ? this.byName.of(zone.name) : undefined;
    const shape = runs?.add(zone);
    if (this.#wantsMetrics) this.#metrics.add(zone, shape ? [shape, runs!] : []);
    else if (runs) this.#metrics.skip(runs);
  }

  /** Lists the kernels that ran, with the largest total first. */
  list(): NamedKernel[] {
    const rowNames = kernelRowNames(this.byName.keys());
    return [...this.#byIdentity, ...this.#byText]
      .filter(([, runs]) => runs.nameInfos.size > 0)
      .map(([key, runs]) => ({
        rowName: runs.identity === undefined ? key : rowNames.get(key)!,
        runs,
        metrics: this.#metrics,
        ...runs.all.rawTotals(),
      }))
      .sort((a, b) => b.totalNs - a.totalNs);
  }
}
