// Writes GPU time in pprof's format, which Pyroscope and speedscope also read. The schema is profile.proto of
// github.com/google/pprof.

import { gzipSync } from 'node:zlib';
import { FlameCollector } from '../query/flame/collector';
import type { FlameNode } from '../query/flame/flatten';
import type { Reading } from '../query/reading';
import { noMatch } from '../analysis/warnings';
import { isGpuWork, kindNamed } from '../model/kinds';
import type { ZoneRow } from '../query/zone-row';
import { memoize } from '../util/memoize';
import type { Write } from '../util/write';
import type { Exporter } from './exporter';
import { ProtobufWriter, SplitUint64 } from './perfetto/protobuf';

const PROFILE = {
  sampleType: 1,
  sample: 2,
  mapping: 3,
  location: 4,
  function: 5,
  string: 6,
  time: 9,
  duration: 10,
  periodType: 11,
  period: 12,
  comment: 13,
  defaultSampleType: 14,
};
const VALUE_TYPE = { type: 1, unit: 2 };
const SAMPLE = { location: 1, value: 2, label: 3 };
const LABEL = { key: 1, text: 2 };
const MAPPING = { id: 1, hasFunctions: 7 };
const LOCATION = { id: 1, mapping: 2, line: 4 };
const LINE = { function: 1, line: 2 };
const FUNCTION = { id: 1, name: 2, file: 4 };

/** Every location is in this one mapping, which tells pprof that it need not look for symbols. */
const MAPPING_ID = 1;

/** Each sample lists its whole path, so only this many of the innermost entries are kept. */
const MAX_DEPTH = 512;

const ESTIMATED = 'A limit on the overhead left some work untimed, so these times are estimates.';

/** Writes one sample for each path of zones, labels and JavaScript functions. It applies the filter itself. */
export class PprofExporter implements Exporter {
  readonly #flame = new FlameCollector();
  readonly #out = new ProtobufWriter();
  readonly #strings = new Map([['', 0]]);
  /** The id of each location, which is also that of its function. */
  readonly #locations = new Map<string, { id: number; node: FlameNode }>();

  constructor(
    private readonly write: Write,
    private readonly reading: Reading,
    private readonly filter = '',
  ) {}

  addZone(zone: ZoneRow): void {
    this.#flame.addZone(zone);
  }

  finish(): string[] {
    const out = this.#out;
    const { estimated } = this.#flame;
    const timeType = this.#string(estimated ? 'gpu_estimated' : 'gpu');
    for (const [field, type, unit] of [
      [PROFILE.sampleType, this.#string('runs'), this.#string('count')],
      [PROFILE.sampleType, timeType, this.#string('nanoseconds')],
      [PROFILE.periodType, timeType, this.#string('nanoseconds')],
    ])
      out.open(field).uint(VALUE_TYPE.type, type).uint(VALUE_TYPE.unit, unit).close();
    // Every nanosecond is counted, where a sampling profiler would give its interval.
    out.uint(PROFILE.period, 1).uint(PROFILE.defaultSampleType, timeType);
    const { catalogs, startNs, endNs } = this.reading.extent;
    const [first] = catalogs;
    if (startNs <= endNs) {
      const wallOriginNs = new SplitUint64(first.originNs + first.processes[0].wallOffsetNs);
      out.uintSum(PROFILE.time, wallOriginNs, startNs).uint(PROFILE.duration, endNs - startNs);
    }
    if (estimated) out.uint(PROFILE.comment, this.#string(ESTIMATED));

    const nodes = this.#flame.nodes({ zones: true, stacks: 'frames' }, this.filter);
    const cut = this.#writeSamples(nodes);
    this.#writeLocations();
    for (const text of this.#strings.keys()) out.string(PROFILE.string, text);
    this.write(gzipSync(out.take()));
    if (nodes.length > 0 && nodes.every(({ count }) => count === 0)) return [noMatch(this.filter)];
    return cut ? [`Some zones are nested more than ${MAX_DEPTH} deep, and lack their outermost zones.`] : [];
  }

  /** Returns whether some path was too long. */
  #writeSamples(nodes: readonly FlameNode[]): boolean {
    const out = this.#out;
    const locationOf = memoize((index: number) => this.#location(nodes[index]));
    let cut = false;
    nodes.forEach(({ kind, count, selfNs }, index) => {
      const runs = isGpuWork(kindNamed(kind)) ? count : 0;
      if (runs === 0 && selfNs === 0) return;
      out.open(PROFILE.sample);
      for (let depth = 0; index >= 0 && depth < MAX_DEPTH; depth++, index = nodes[index].parent)
        out.uint(SAMPLE.location, locationOf(index));
      cut ||= index >= 0;
      out.uint(SAMPLE.value, runs).uint(SAMPLE.value, selfNs);
      out
        .open(SAMPLE.label)
        .uint(LABEL.key, this.#string('kind'))
        .uint(LABEL.text, this.#string(kind))
        .close();
      out.close();
    });
    return cut;
  }

  #writeLocations(): void {
    const out = this.#out;
    out.open(PROFILE.mapping).uint(MAPPING.id, MAPPING_ID).uint(MAPPING.hasFunctions, 1).close();
    for (const { id, node } of this.#locations.values()) {
      const { file = '', line = 0 } = node.source ?? {};
      out.open(PROFILE.location).uint(LOCATION.id, id).uint(LOCATION.mapping, MAPPING_ID);
      out.open(LOCATION.line).uint(LINE.function, id).uint(LINE.line, line).close().close();
      out.open(PROFILE.function).uint(FUNCTION.id, id).uint(FUNCTION.name, this.#string(node.name));
      out.uint(FUNCTION.file, this.#string(file)).close();
    }
  }

  #location(node: FlameNode): number {
    const key = JSON.stringify([node.name, node.source?.file, node.source?.line]);
    if (!this.#locations.has(key)) this.#locations.set(key, { id: this.#locations.size + 1, node });
    return this.#locations.get(key)!.id;
  }

  #string(text: string): number {
    if (!this.#strings.has(text)) this.#strings.set(text, this.#strings.size);
    return this.#strings.get(text)!;
  }
}
