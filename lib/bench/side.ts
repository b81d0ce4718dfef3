// One side of a diff, from either kind of file.

import type { Batch } from '../model/batch';
import type { Catalog } from '../model/catalog';
import { DETAILS, Kind, KINDS } from '../format/records';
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
class Thinned implements Entry {
  count = 0;
  samplesNs: number[] = [];
  #chance = 1;
  #seed = 1;

  constructor(
    readonly name: string,
    readonly kind: string,
  ) {}

  add(ns: number): void {
    this.count++;
    if (this.#random() >= this.#chance || this.samplesNs.push(ns) < MAX_SAMPLES) return;
    this.samplesNs = this.samplesNs.filter(() => this.#random() < 0.5);
    this.#chance /= 2;
  }

  /** Seeded, so that a diff gives the same answer each time. */
  #random(): number {
    this.#seed = (Math.imul(this.#seed, 1664525) + 1013904223) >>> 0;
    return this.#seed / 2 ** 32;
  }
}

/** Gathers the times of each kernel in a trace. */
export class TraceSide {
  readonly #byKind = KINDS.map(() => new Map<string, Thinned>());
  readonly #warnings: string[] = [];
  #catalog: Catalog | undefined;

  add({ slices, catalog, warnings }: Batch): void {
    this.#catalog = catalog;
    this.#warnings.push(...warnings);
    for (const { columns, from, to } of slices) {
      for (let row = from; row < to; row++) {
        const { process, queue } = catalog.tracks[columns.track[row]];
        if (!queue) continue;
        const [{ text }, kind] = [process.names[columns.name[row]], columns.kind[row]];
        let entry = this.#byKind[kind].get(text);
        if (!entry) this.#byKind[kind].set(text, (entry = new Thinned(text, KINDS[kind])));
        entry.add(columns.busyNs[row]);
      }
    }
  }

  side(): Side {
    const of = (...kinds: Kind[]): Thinned[] => kinds.flatMap((kind) => [...this.#byKind[kind].values()]);
    // What merely encloses kernels would count each change twice, so it serves only in a trace that has none.
    const work = [
      of(Kind.Dispatch, Kind.Copy, Kind.RenderPass, Kind.Draw),
      of(Kind.Barrier),
      of(Kind.Submit),
    ];
    const entries = [...(work.find((level) => level.length > 0) ?? []), ...of(Kind.Zone)];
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
