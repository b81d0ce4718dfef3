import { survivesRounding } from '../../model/rounding';
import { NO_DEVICE, whyEmpty } from '../../analysis/empty-trace';
import { DETAILS, Kind, KINDS } from '../../format/records';
import type { Batch } from '../../model/batch';
import { Catalog } from '../../model/catalog';
import { byName, type GroupKey, ZoneGroups } from '../../model/grouping';
import { isGpuWork, isKernel } from '../../model/kinds';
import { isByName } from '../../model/summary';
import type { SummaryKey } from '../../model/types';
import { WorkRows } from '../../model/work-rows';
import { sum } from '../../util/sum';
import { GpuTime } from './gpu-time';
import { type DiffInput, type InputRow, listOf, type Scope, type ShapeRuns } from './input';
import { FirstRuns, RowBuilder } from './row-builder';
import { WholeFrames } from './whole-frames';

/** The rows of a diff, before it is known which of them are shown. */
interface Candidate {
  name: string;
  kind: string;
  builder: RowBuilder;
  inTotal: boolean;
}

/** Leaves out labels, and the windows that held no GPU work, which are on no queue. */
const byNameOnQueues: GroupKey = (track, columns, row) =>
  track.queue && columns.kind[row] !== (Kind.Label as number) ? byName(track, columns, row) : undefined;

/** Reduces a trace to the form that `gpu-tracer diff` compares. */
export class TraceInputBuilder {
  readonly #frames = new WholeFrames();
  readonly #firstRuns = new FirstRuns();
  readonly #time = new GpuTime(this.#frames);
  readonly #named: { name: string; kind: Kind; builder: RowBuilder }[] = [];
  readonly #groups = new ZoneGroups(byNameOnQueues, (name, kind) => {
    const builder = this.#createRow();
    this.#named.push({ name, kind, builder });
    return builder;
  });
  /** It takes the place of `#groups` if the rows are not by name. */
  readonly #work: WorkRows<RowBuilder> | undefined;
  readonly #warnings = new Set<string>();
  #catalog = new Catalog();

  constructor(by: readonly SummaryKey[]) {
    if (isByName(by)) return;
    this.#work = new WorkRows(
      by,
      () => this.#createRow(),
      (to, track, ns, columns, row) => to.addZone(track, columns, row, ns),
    );
  }

  add(batch: Batch): void {
    this.#catalog = batch.catalog;
    for (const warning of batch.warnings) this.#warnings.add(warning);
    this.#frames.addMarks(batch);
    this.#time.add(batch);
    if (this.#work) this.#work.add(batch);
    else this.#groups.add(batch, batch.countedSlices);
  }

  build(title: string): DiffInput {
    const candidates =
      this.#work?.list().map(({ contents, ...row }) => ({ ...row, builder: contents, inTotal: true })) ??
      this.#finestLevel();
    this.#frames.finish();
    const rows = candidates.map(({ name, kind, builder, inTotal }) => builder.build(name, kind, inTotal));
    const compilingNs = (scope: Scope): number =>
      sum(candidates.map(({ builder }) => builder.compilingNs(scope)));
    const { programNs, inFrames, timestampsNs, sampled } = this.#time;
    const { processes, damaged, partlyRead, reachedSizeLimit } = this.#catalog;
    const devices = processes.flatMap((process) => process.devices);
    const frames = this.#frames.count;
    return {
      title,
      rows: new Map(rows.map((row) => [this.#work ? row.name : `${row.kind} ${row.name}`, row])),
      conditions: {
        device: listOf(devices.map(({ name }) => name)),
        driver: listOf(devices.map(({ driver }) => driver)),
        detail: DETAILS.findLast((detail) => processes.some((process) => process.detail === detail)) ?? '',
      },
      warnings: [...this.#warnings, ...(this.#work?.advice() ?? []), ...samplingWarnings(rows)],
      trace: {
        totalNs: {
          program: programNs - compilingNs('program'),
          frame: (inFrames.ns - compilingNs('frame')) / (frames || 1),
        },
        partsOfTotal: this.#partsOfTotal(rows),
        compilingNs: compilingNs('program'),
        timestampsNs,
        frames,
        commands: [
          ...new Set(processes.flatMap(({ command, devices }) => (devices.length > 0 ? [command] : []))),
        ],
        software: devices.some(({ software }) => software),
        sampled,
        tooRounded: this.#catalog.tracks.some(
          ({ queue, cost }) => !survivesRounding(queue?.roundingNs, cost.busyNs / (cost.submissions || 1)),
        ),
        damaged,
        partlyRead,
        reachedSizeLimit,
        ended: processes.every(({ ended }) => ended),
        whyEmpty: programNs > 0 ? undefined : this.#whyEmpty(),
      },
    };
  }

  #createRow(): RowBuilder {
    return new RowBuilder(this.#frames, this.#firstRuns);
  }

  /**
   * The rows of the finest level that the trace has, and the program's own zones. The automatic zones around that level
   * would only report each change again.
   */
  #finestLevel(): Candidate[] {
    const levels = [isKernel, ...[Kind.Barrier, Kind.Submit].map((level) => (kind: Kind) => kind === level)];
    const isAdded = levels.find((isOfLevel) => this.#named.some(({ kind }) => isOfLevel(kind)));
    return this.#named
      .filter(({ kind }) => kind === Kind.Zone || isGpuWork(kind) || isAdded?.(kind))
      .map(({ name, kind, builder }) => ({
        name,
        kind: KINDS[kind],
        builder,
        inTotal: isAdded ? isAdded(kind) : builder.isOutermost,
      }));
  }

  #partsOfTotal(rows: InputRow[]): ShapeRuns[] {
    const { sampled, submissions, betweenKernels } = this.#time;
    // The times of untimed kernels are estimates, but every submission has a true one.
    if (sampled || rows.length === 0) return [submissions.summary()];
    const hasKernels = this.#work !== undefined || this.#named.some(({ kind }) => isKernel(kind));
    return [
      ...rows.flatMap(({ inTotal, shapes }) => (inTotal ? shapes : [])),
      ...(hasKernels ? [betweenKernels.summary()] : []),
    ];
  }

  #whyEmpty(): string {
    if (this.#warnings.size > 0) return [...this.#warnings].join(' ');
    const processes = this.#catalog.processes.filter(({ devices }) => devices.length > 0);
    return processes.length > 0 ? whyEmpty(processes) : NO_DEVICE;
  }
}

function samplingWarnings(rows: InputRow[]): string[] {
  if (rows.every(({ count, timed }) => timed === count)) return [];
  return [
    'It was traced with a limit on the overhead, so a time with a ~ is estimated from the runs that were timed.',
    ...rows
      .filter(({ timed }) => timed === 0)
      .map(({ name }) => `"${name}" ran but was never timed, so it cannot be compared.`),
  ];
}
