import { DETAILS, Kind, KINDS } from '../../format/records';
import type { Catalog, Track } from '../../model/catalog';
import { isGpuWork, isKernel } from '../../model/kinds';
import { survivesRounding } from '../../model/rounding';
import { groupsBy, kindOf, type ZoneGroups } from '../../query/groups';
import { isByName } from '../../query/keys';
import { Lookahead } from '../../query/lookahead';
import { measuresFor } from '../../query/measures';
import type { Reading } from '../../query/reading';
import type { SummaryChoices } from '../../query/summary';
import { type WorkRow, WorkScan } from '../../query/work';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import { whyNoZonesIn } from '../warnings';
import { type DiffInput, type InputRow, listOf, type Basis, type ShapeRuns } from './input';
import { RowBuilder } from './row-builder';
import { RunSeries } from './run-series';
import { UntimedWork } from './untimed-work';
import { RunSum, WholeFrames } from './whole-frames';

/** The rows of a diff, before it is known which of them are shown. */
interface Candidate {
  name: string;
  kind: string;
  builder: RowBuilder;
  inTotal: boolean;
}

/** Reduces a trace to the form that `gpu-tracer diff` compares. */
export class TraceInputBuilder {
  readonly #frames = new WholeFrames();
  readonly #groups: ZoneGroups<RowBuilder>;
  readonly #isByName: boolean;
  readonly #inFrames = new RunSum();
  readonly #submissions = new RunSeries(this.#frames);
  /** For each submission, its time outside its work. */
  readonly #betweenWork = new RunSeries(this.#frames);
  /** The time of the work that has finished on a queue since its last submission did. */
  readonly #work = new LazyMap((_: Track) => ({ ns: 0 }));

  constructor(
    private readonly reading: Reading,
    { by = ['name'], measures = measuresFor() }: SummaryChoices,
  ) {
    this.#isByName = isByName(by);
    this.#groups = groupsBy(
      by,
      () => new RowBuilder(this.#frames, reading.firstRuns, measures),
      // A window that held no GPU work is on no queue.
      ({ track, kind }) => track.queue !== null && kind !== Kind.Label,
    );
  }

  /** Reads to the end. */
  async build(title: string): Promise<DiffInput> {
    const { reading } = this;
    const scan = new WorkScan();
    const untimed = new UntimedWork();
    const lookahead = new Lookahead(
      () => this.#groups.keys,
      (zones) => scan.forEach(zones, (zone) => this.#add(zone)),
    );
    for await (const batch of reading) {
      this.#frames.addMarks(batch);
      untimed.add(batch);
      lookahead.add(batch);
    }
    lookahead.flush();
    this.#frames.finish();

    const candidates = this.#candidates();
    const rows = candidates.map(({ name, kind, builder, inTotal }) => builder.build(name, kind, inTotal));
    const compilingNs = (per: Basis): number =>
      sum(candidates.map(({ builder }) => builder.compilingNs(per)));
    const { processes, warnings } = reading;
    const programNs = reading.busy.summedNs;
    const sampled = reading.shares.sampling().timed !== undefined;
    const anyCatalog = (holds: (catalog: Catalog) => boolean): boolean => [...reading.catalogs].some(holds);
    const devices = processes.flatMap((process) => process.devices);
    const frames = this.#frames.count;
    const whyEmpty = (): string =>
      reading.part?.whyEmpty() ?? [...warnings, ...whyNoZonesIn(reading)].join(' ');
    return {
      title,
      rows: new Map(rows.map((row) => [this.#isByName ? `${row.kind} ${row.name}` : row.name, row])),
      conditions: {
        device: listOf(devices.map(({ name }) => name)),
        driver: listOf(devices.map(({ driver }) => driver)),
        detail: DETAILS.findLast((detail) => processes.some((process) => process.detail === detail)) ?? '',
      },
      warnings: [...warnings, ...this.#groups.advice(), ...samplingWarnings(rows)],
      trace: {
        totalNs: {
          program: programNs - compilingNs('program'),
          frame: (this.#inFrames.ns - compilingNs('frame')) / (frames || 1),
        },
        partsOfTotal: this.#partsOfTotal(rows, sampled),
        compilingNs: compilingNs('program'),
        timestampsNs: reading.shares.timestampsNs,
        untimed,
        frames,
        commands: [
          ...new Set(processes.flatMap(({ command, devices }) => (devices.length > 0 ? [command] : []))),
        ],
        software: devices.some(({ software }) => software),
        sampled,
        tooRounded: anyCatalog(({ tracks }) =>
          tracks.some(
            ({ queue, cost }) => !survivesRounding(queue?.roundingNs, cost.busyNs / (cost.submissions || 1)),
          ),
        ),
        damaged: anyCatalog(({ damaged }) => damaged),
        partlyRead: anyCatalog(({ partlyRead }) => partlyRead),
        reachedSizeLimit: anyCatalog(({ reachedSizeLimit }) => reachedSizeLimit),
        ended: processes.every(({ ended }) => ended),
        whyEmpty: programNs > 0 ? undefined : whyEmpty(),
        part: reading.part?.finding(),
      },
    };
  }

  #add(zone: WorkRow): void {
    this.#groups.add(zone);
    this.#frames.add(this.#inFrames, zone.selfNs, zone);
    if (isKernel(zone.kind)) this.#work.of(zone.track).ns += zone.busyNs;
    if (zone.kind !== Kind.Submit) return;
    const work = this.#work.of(zone.track);
    this.#submissions.add(zone, zone.busyNs);
    this.#betweenWork.add(zone, Math.max(0, zone.busyNs - work.ns));
    work.ns = 0;
  }

  /**
   * By name, these are the rows of the finest level that the trace has, and the program's own zones. The automatic zones
   * around that level would only report each change again.
   */
  #candidates(): Candidate[] {
    const [groups, names] = [this.#groups.all, this.#groups.names()];
    if (!this.#isByName)
      return groups.map((group, i) => ({
        name: names[i],
        kind: kindOf(group),
        builder: group.contents,
        inTotal: true,
      }));
    const levels = [isKernel, ...[Kind.Barrier, Kind.Submit].map((level) => (kind: Kind) => kind === level)];
    const isAdded = levels.find((isOfLevel) => groups.some(({ kind }) => isOfLevel(kind!)));
    return groups
      .filter(({ kind }) => kind === Kind.Zone || isGpuWork(kind!) || isAdded?.(kind!))
      .map(({ index, kind, contents: builder }) => ({
        name: names[index],
        kind: KINDS[kind!],
        builder,
        inTotal: isAdded ? isAdded(kind!) : builder.isOutermost,
      }));
  }

  #partsOfTotal(rows: InputRow[], sampled: boolean): ShapeRuns[] {
    // The times of untimed work are estimates, but every submission has a true one.
    if (sampled || rows.length === 0) return [this.#submissions.summary()];
    const hasWork = !this.#isByName || this.#groups.all.some(({ kind }) => isKernel(kind!));
    return [
      ...rows.flatMap(({ inTotal, shapes }) => (inTotal ? shapes : [])),
      ...(hasWork ? [this.#betweenWork.summary()] : []),
    ];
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
