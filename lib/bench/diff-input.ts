// Reduces a trace, or a file of measurements, to the form that `gpu-tracer diff` compares.

import type { Batch } from '../model/batch';
import type { Catalog, Track } from '../model/catalog';
import { type Columns, RowFlags } from '../model/columns';
import { byName, type GroupKey, type ZoneAccumulator, ZoneGroups } from '../model/grouping';
import { isGpuWork, kindNamed } from '../model/kinds';
import { SampledTimes } from '../model/sampled-times';
import { Random } from '../util/random';
import { median } from './estimate';
import { DETAILS, KINDS } from '../format/records';
import type { Measurement } from './types';

export interface DiffEntry {
  name: string;
  /** The kind of the zones, or "measurement". */
  kind: string;
  count: number;
  /** How many of those a limit on the overhead left untimed. */
  untimed?: number;
  /** The times, in the order in which the work executed. */
  samplesNs: number[];
  clockMhz?: [number, number];
}

export interface DiffInput {
  /** The key identifies an entry in both inputs: a measurement's name, or a zone's kind and name. */
  entries: Map<string, DiffEntry>;
  /** The conditions that should be the same in both inputs, such as the device and the driver. */
  conditions: Record<string, string>;
  warnings: string[];
  /** True for a trace with corrupt bytes, from which any part of the work may be missing. */
  damaged?: boolean;
}

const listOf = (values: string[]): string => [...new Set(values)].sort().join(', ');

export function inputOfMeasurements(measurements: Measurement[]): DiffInput {
  const entries = measurements.map(({ name, samplesNs, clockMhz }) => ({
    clockMhz,
    name,
    kind: 'measurement',
    count: samplesNs.length,
    samplesNs,
  }));
  return {
    entries: new Map(entries.map((entry) => [entry.name, entry])),
    conditions: {
      device: listOf(measurements.map(({ device }) => device)),
      driver: listOf(measurements.map(({ driver }) => driver)),
    },
    warnings: measurements.flatMap(({ name, warnings = [] }) => warnings.map((text) => `${name}: ${text}`)),
  };
}

/** An entry with more zones than this keeps between half this many and this many samples, from all over the trace. */
const MAX_SAMPLES = 4096;

/** Keeps a random subset of a long series. Keeping every nth sample could pick the same step of a loop each time. */
class SubsampledEntry implements DiffEntry, ZoneAccumulator {
  count = 0;
  untimed = 0;
  samplesNs: number[] = [];
  #sampled: SampledTimes | undefined;
  #chance = 1;
  readonly #random = new Random();

  constructor(
    readonly name: string,
    readonly kind: string,
  ) {}

  addZone(_track: Track, columns: Columns, row: number): void {
    this.count++;
    if (columns.flags[row] & RowFlags.Untimed) return void this.untimed++;
    if (columns.weight[row] !== 0)
      (this.#sampled ??= new SampledTimes()).add(columns.busyNs[row], columns, row);
    if (this.#random.fraction() >= this.#chance || this.samplesNs.push(columns.busyNs[row]) < MAX_SAMPLES)
      return;
    this.samplesNs = this.samplesNs.filter(() => this.#random.fraction() < 0.5);
    this.#chance /= 2;
  }

  /** Call it after the last zone. Runs that were timed for being rare need not be typical, so they count as only one. */
  finish(): void {
    if (this.untimed === 0 || !this.#sampled) return;
    const typicalNs = this.#sampled.typicalNs();
    this.samplesNs = typicalNs.length > 0 ? typicalNs : [median(this.samplesNs)];
  }
}

/** Leaves out windows that held no GPU work, which are on no queue. */
const byNameOnQueues: GroupKey = (track, columns, row) =>
  track.queue ? byName(track, columns, row) : undefined;

function samplingWarnings(entries: SubsampledEntry[]): string[] {
  if (entries.every(({ untimed }) => untimed === 0)) return [];
  const never = entries.filter(({ kind, samplesNs }) => samplesNs.length === 0 && isGpuWork(kindNamed(kind)));
  return [
    'It was traced with a limit on the overhead, so a median with a ~ is estimated from the runs that were timed.',
    ...never.map(({ name }) => `"${name}" ran but was never timed, so it cannot be compared.`),
  ];
}

/** Collects the busy times of the zones in a trace, by name and kind. */
export class TraceInputBuilder {
  readonly #groups = new ZoneGroups(byNameOnQueues, (name, kind) => new SubsampledEntry(name, KINDS[kind]));
  readonly #warnings: string[] = [];
  #catalog: Catalog | undefined;

  add(batch: Batch): void {
    this.#catalog = batch.catalog;
    this.#warnings.push(...batch.warnings);
    this.#groups.add(batch, batch.countedSlices);
  }

  build(): DiffInput {
    const groups = this.#groups.list();
    for (const group of groups) group.finish();
    const all = groups
      .filter(({ samplesNs }) => samplesNs.length > 0)
      .sort((a, b) => kindNamed(a.kind) - kindNamed(b.kind));
    const ofKind = (wanted: string): SubsampledEntry[] => all.filter(({ kind }) => kind === wanted);
    // Only the finest level that the trace has is compared. The zones around it would report each change again.
    const levels = [
      all.filter(({ kind }) => isGpuWork(kindNamed(kind))),
      ofKind('barrier'),
      ofKind('submit'),
    ];
    const entries = [...(levels.find((level) => level.length > 0) ?? []), ...ofKind('zone')];
    const processes = this.#catalog?.processes ?? [];
    const devices = processes.flatMap((process) => process.devices);
    return {
      entries: new Map(entries.map((entry) => [`${entry.kind} ${entry.name}`, entry])),
      conditions: {
        device: listOf(devices.map(({ name }) => name)),
        driver: listOf(devices.map(({ driver }) => driver)),
        detail: DETAILS.findLast((detail) => processes.some((process) => process.detail === detail)) ?? '',
      },
      warnings: [...this.#warnings, ...samplingWarnings(groups)],
      damaged: this.#catalog?.damaged,
    };
  }
}
