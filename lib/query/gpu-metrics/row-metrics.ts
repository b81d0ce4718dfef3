// Gives the rows of any table the figures of `run --gpu-metrics`, in memory that does not grow with the trace.
//
//   metrics.addMarks(batch);    // for each batch, and if it wants the catalog, for each of its zones:
//   metrics.add(zone, [row]);   // with no rows if it is in none
//   metrics.of(row);            // after the last batch

import { Kind } from '../../format/records';
import {
  type Catalog,
  type DeviceInfo,
  type GpuMetricsMark,
  lacksStart,
  type Track,
} from '../../model/catalog';
import { RowFlags } from '../../model/columns';
import { isOutermostWork } from '../../model/kinds';
import { LazyMap } from '../../util/lazy-map';
import { memoize } from '../../util/memoize';
import type { Batch } from '../batch';
import type { WorkRow } from '../work';
import { type RowGpuMetrics, RowSums } from './row-sums';
import { SampledGpu } from './sampled-gpu';
import type { Run } from './stretch';

/** A trace that has no samples after this many zones is taken to have none. */
const MAX_ZONES_BEFORE_SAMPLES = 100_000;

/** CUDA may start a kernel this long before the one ahead of it in its stream ends, and it then waits for that. */
const MAX_EARLY_START_NS = 10_000;

const NO_ROWS: readonly object[] = [];

/** WebGPU does not say which GPU it uses, nor does an old Vulkan loader. */
const mayBeSampled = ({ gpu, name, driver, software, timesOnlyDurations }: DeviceInfo): boolean =>
  gpu !== undefined || (!software && !timesOnlyDurations && /nvidia/i.test(`${name} ${driver}`));

class TraceState {
  /** By their UUIDs. */
  readonly gpus;
  /** The first samples. */
  first: GpuMetricsMark | undefined;
  zones = 0;
  /** Until there are samples, the runs on devices that do not say which GPU they are. */
  readonly #waiting: Run[] = [];

  constructor(sumsOf: (row: object) => RowSums) {
    this.gpus = new LazyMap((_: string) => new SampledGpu(sumsOf));
  }

  addSamples(mark: GpuMetricsMark, hasStart: boolean): void {
    this.first ??= mark;
    this.gpus.of(mark.gpu).addSamples(mark, hasStart);
    for (const run of this.#waiting.splice(0)) this.addRun(undefined, run);
  }

  addRun(uuid: string | undefined, run: Run): void {
    uuid ??= this.first?.gpus === 1 ? this.first.gpu : undefined;
    if (!(run.endNs > run.startNs)) return;
    if (uuid !== undefined) this.gpus.of(uuid).addRun(run);
    else if (!this.first) this.#waiting.push(run);
  }
}

export class RowMetrics {
  readonly #sums = new LazyMap((_: object) => new RowSums());
  readonly #traces = new LazyMap((_: Catalog) => new TraceState((row) => this.#sums.of(row)));
  readonly #mayBeSampled = memoize(({ device }: Track) => !!device && mayBeSampled(device));
  readonly #skipped = new Set<object>();
  readonly #lastEndsNs = new Map<Track, number>();

  /** `isPart`: the batches are those of a part of the traces. */
  constructor(private readonly isPart: boolean) {}

  /** Those that have samples. */
  get gpus(): SampledGpu[] {
    const all = [...this.#traces.values()].flatMap(({ gpus }) => [...gpus.values()]);
    for (const gpu of all) gpu.finish();
    return all.filter(({ first }) => first);
  }

  addMarks({ catalog, marks }: Batch): void {
    const trace = this.#traces.of(catalog);
    for (const mark of marks) {
      if (mark.type === 'unseen' && this.wants(catalog))
        this.#addRun(catalog, mark.track, {
          ...unknownRun(mark.track),
          startNs: mark.startNs,
          endNs: mark.endNs,
        });
      if (mark.type !== 'gpuMetrics') continue;
      const hasStart = !this.isPart && !catalog.processes.some((process) => lacksStart(catalog, process));
      trace.addSamples(mark, hasStart);
    }
  }

  /** If not, `skip()` takes the place of `add()` for its zones, and costs less. */
  wants(catalog: Catalog): boolean {
    const { first, zones } = this.#traces.of(catalog);
    return (
      first !== undefined || (zones < MAX_ZONES_BEFORE_SAMPLES && catalog.tracks.some(this.#mayBeSampled))
    );
  }

  /** The first of `rows` must be the narrowest. */
  add(zone: WorkRow, rows: readonly object[]): void {
    const { catalog, track, kind, startNs, endNs, name, shapeKey, direction } = zone;
    if (!zone.isTimed) return;
    this.#traces.of(catalog).zones++;
    if (kind === Kind.Submit && zone.holdsUnsampled)
      return this.#addRun(catalog, track, { ...unknownRun(track), startNs, endNs });
    if (!isOutermostWork(kind)) return;
    const role = direction === undefined ? 'kernel' : direction === 'device' ? 'copy' : 'transfer';
    const aheadNs = this.#lastEndsNs.get(track) ?? -Infinity;
    this.#lastEndsNs.set(track, endNs);
    const isEarly = startNs < aheadNs && aheadNs < endNs && aheadNs - startNs <= MAX_EARLY_START_NS;
    const fromNs = isEarly ? aheadNs : startNs;
    const weight = zone.flags & RowFlags.Rare ? 1 : zone.weight || 1;
    for (const row of rows) {
      const sums = this.#sums.of(row);
      sums.runs += weight;
      sums.ns += weight * (endNs - fromNs);
    }
    this.#addRun(catalog, track, {
      startNs: fromNs,
      endNs,
      role,
      rows,
      name,
      shapeKey,
      weight,
      clockErrorNs: clockErrorOf(track),
      hasEstimatedClock: hasEstimatedClock(track),
    });
  }

  /** The row holds work of a trace without samples, so no figures stand for it. */
  skip(row: object): void {
    this.#skipped.add(row);
  }

  /** It is empty for a row that has no timed work, and if no GPU was sampled. */
  of(row: object): RowGpuMetrics {
    if (this.gpus.length === 0) return {};
    return this.#skipped.has(row) ? { noGpuMetrics: 'unsampled' } : (this.#sums.get(row)?.figures() ?? {});
  }

  #addRun(catalog: Catalog, track: Track, run: Run): void {
    if (this.#mayBeSampled(track)) this.#traces.of(catalog).addRun(track.device!.gpu, run);
  }
}

const clockErrorOf = ({ queue }: Track): number => (queue?.clockErrorNs ?? 0) + (queue?.roundingNs ?? 0);

const hasEstimatedClock = ({ queue }: Track): boolean => queue?.clock === 'estimated';

const unknownRun = (track: Track): Omit<Run, 'startNs' | 'endNs'> => ({
  role: 'unknown',
  rows: NO_ROWS,
  name: undefined,
  shapeKey: 0,
  weight: 1,
  clockErrorNs: clockErrorOf(track),
  hasEstimatedClock: hasEstimatedClock(track),
});
