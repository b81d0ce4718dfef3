// One side of a diff, from either kind of file.

import type { Batch } from '../model/batch';
import type { Catalog, Track } from '../model/catalog';
import type { Columns } from '../model/columns';
import { byName, type GroupKey, type ZoneAccumulator, ZoneGroups } from '../model/grouping';
import { isGpuWork, kindNamed } from '../model/kinds';
import { DETAILS, KINDS } from '../format/records';
import type { Measurement } from './types';

export interface Entry {
  name: string;
  /** Of the zone, or "measurement". */
  kind: string;
  count: number;
  /** In the order in which they ran. */
  samplesNs: number[];
  clockMhz?: [number, number];
}

export interface Side {
  /** By kind and name. */
  entries: Map<string, Entry>;
  /** What should be the same on both sides. */
  setting: Record<string, string>;
  warnings: string[];
  /** It is a trace with bytes that are wrong, so any part of its work may be missing. */
  damaged?: boolean;
}

const listOf = (values: string[]): string => [...new Set(values)].sort().join(', ');

export function sideOfMeasurements(measurements: Measurement[]): Side {
  const entries = measurements.map(({ name, samplesNs, clockMhz }) => ({
    clockMhz,
    name,
    kind: 'measurement',
    count: samplesNs.length,
    samplesNs,
  }));
  return {
    entries: new Map(entries.map((entry) => [entry.name, entry])),
    setting: {
      device: listOf(measurements.map(({ device }) => device)),
      driver: listOf(measurements.map(({ driver }) => driver)),
    },
    warnings: measurements.flatMap(({ name, warnings = [] }) => warnings.map((text) => `${name}: ${text}`)),
  };
}

/** A kernel keeps between half this many samples and this many, spread over the whole trace. */
const MAX_SAMPLES = 4096;

/** Keeps a random part of a long series. Every nth would pick the same step from a loop that repeats. */
class Thinned implements Entry, ZoneAccumulator {
  count = 0;
  samplesNs: number[] = [];
  #chance = 1;
  #seed = 1;

  constructor(
    readonly name: string,
    readonly kind: string,
  ) {}

  addZone(_track: Track, columns: Columns, row: number): void {
    this.count++;
    if (this.#random() >= this.#chance || this.samplesNs.push(columns.busyNs[row]) < MAX_SAMPLES) return;
    this.samplesNs = this.samplesNs.filter(() => this.#random() < 0.5);
    this.#chance /= 2;
  }

  /** Seeded, so that a diff gives the same answer each time. */
  #random(): number {
    this.#seed = (Math.imul(this.#seed, 1664525) + 1013904223) >>> 0;
    return this.#seed / 2 ** 32;
  }
}

/** Leaves out windows that held no GPU work, which are on no queue. */
const byNameOnQueues: GroupKey = (track, columns, row) =>
  track.queue ? byName(track, columns, row) : undefined;

/** Collects the busy times of the zones in a trace, by name and kind. */
export class TraceSide {
  readonly #groups = new ZoneGroups(byNameOnQueues, (name, kind) => new Thinned(name, KINDS[kind]));
  readonly #warnings: string[] = [];
  #catalog: Catalog | undefined;

  add(batch: Batch): void {
    this.#catalog = batch.catalog;
    this.#warnings.push(...batch.warnings);
    this.#groups.add(batch);
  }

  build(): Side {
    const all = this.#groups.list().sort((a, b) => kindNamed(a.kind) - kindNamed(b.kind));
    const ofKind = (wanted: string): Thinned[] => all.filter(({ kind }) => kind === wanted);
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
      setting: {
        device: listOf(devices.map(({ name }) => name)),
        driver: listOf(devices.map(({ driver }) => driver)),
        detail: DETAILS.findLast((detail) => processes.some((process) => process.detail === detail)) ?? '',
      },
      warnings: this.#warnings,
      damaged: this.#catalog?.damaged,
    };
  }
}
