// The Trace Event Format, which Chrome's Performance panel and Perfetto read.

import type { Batch } from '../query/batch';
import type { CounterInfo, NameInfo, ProcessInfo, Track } from '../model/catalog';
import { entryPointOf } from '../model/launch';
import { formatLocation } from '../model/stacks';
import type { SourceLocation } from '../model/types';
import { type Kind, KINDS } from '../format/records';
import type { Exporter } from './exporter';
import { memoize } from '../util/memoize';
import type { Write } from '../util/write';
import { ByteWriter, POWERS_OF_TEN } from './byte-writer';
import { type HostEvent, shiftEvents } from '../importers/host-events';
import type { Lane, Span } from './lanes';
import { counterLabel, displayRank, submitsLabel } from '../model/display-names';
import { Timeline, type TimelineSink } from './timeline';
import { ViewerPids } from './viewer-pids';

/**
 * Tracks are written as threads with made-up ids. Real thread ids, such as those of merged events, are lower than
 * these.
 */
const FIRST_LANE_TID = 1_000_000_000;
const FIRST_OTHER_TID = 2_000_000_000;

const quote = (text: string): string => JSON.stringify(text);

/** What a viewer makes of `ts` when it reads the moment `originNs + offsetNs`. */
function parsedUs(originNs: bigint, roughOriginNs: number, offsetNs: number): number {
  const ns = roughOriginNs + offsetNs;
  return Math.max(ns, roughOriginNs) <= Number.MAX_SAFE_INTEGER
    ? ns / 1000
    : Number(`${originNs + BigInt(offsetNs)}e-3`);
}

export class ChromeExporter implements Exporter, TimelineSink {
  readonly showsThreads = true;
  readonly #out: ByteWriter;
  readonly #timeline = new Timeline(this);
  readonly #pids = new ViewerPids();
  #originNs = 0n;
  #roughOriginNs = 0;
  #separator = '\n';
  #otherTid = FIRST_OTHER_TID;
  #flows = 0;
  /** The JSON fields that connect the next span to its submit with an arrow. */
  #flowIn = '';

  /** The fields of a span up to its `ts`. */
  readonly #head = memoize((lane: Lane) =>
    memoize((name: NameInfo) =>
      memoize((kind: Kind) =>
        Buffer.from(
          `{"ph":"X","name":${quote(name.text)},"cat":"${lane.track ? KINDS[kind] : 'host'}",${this.#laneThread(lane)},"ts":`,
        ),
      ),
    ),
  );
  readonly #nameArgs = memoize(
    ({ source, kernel }: NameInfo) =>
      (source ? `,"source":${quote(formatLocation(source))}` : '') +
      (kernel ? `,"kernel":${quote(kernel.identity)}` : ''),
  );
  readonly #entryPoint = memoize((entryPoint: string) => `,"entryPoint":${quote(entryPoint)}`);
  readonly #enclosing = memoize(({ text }: NameInfo) => Buffer.from(`,"enclosing":${quote(text)}`));
  readonly #caller = memoize((caller: SourceLocation) => `,"caller":${quote(formatLocation(caller))}`);
  readonly #pid = memoize((process: ProcessInfo) => {
    const { pid, name } = this.#pids.of(process);
    this.#event(`"ph":"M","name":"process_name","pid":${pid},"tid":0,"args":{"name":${quote(name)}}`);
    return pid;
  });
  readonly #submitThread = memoize((track: Track) =>
    this.#thread(track.process, this.#otherTid++, submitsLabel(track), displayRank(track, -1)),
  );
  readonly #frameThread = memoize((process: ProcessInfo) =>
    this.#thread(process, this.#otherTid++, 'frames', displayRank(undefined, -1)),
  );
  readonly #laneThread = memoize(({ process, id, name, track, rank }: Lane) =>
    this.#thread(process, FIRST_LANE_TID + id, name, displayRank(track, rank)),
  );

  constructor(
    write: Write,
    private readonly hostEvents: readonly HostEvent[] = [],
  ) {
    this.#out = new ByteWriter(write);
    this.#out.text('{"displayTimeUnit":"ns","traceEvents":[');
  }

  beginBatch(batch: Batch): void {
    this.#timeline.add(batch);
  }

  finish(): string[] {
    this.#timeline.finish();
    for (const event of shiftEvents(this.hostEvents, this.#timeline.firstShiftNs))
      this.#event(JSON.stringify(event).slice(1, -1));
    this.#out.text('\n]}\n');
    this.#out.flush();
    return this.#timeline.warnings();
  }

  lane(lane: Lane): void {
    this.#laneThread(lane);
  }

  submit(span: Span, { track }: Lane): void {
    const flow = `,"bind_id":${++this.#flows}`;
    this.#event(
      `"ph":"X","name":"submit","cat":"host",${this.#submitThread(track!)},"ts":`,
      span.submitNs,
      `,"dur":0${flow},"flow_out":true`,
    );
    this.#flowIn = `${flow},"flow_in":true`;
  }

  begin(span: Span, lane: Lane): void {
    const out = this.#out;
    const { name, bytes } = span;
    const durationNs = span.endNs - span.startNs;
    const head = this.#head(lane)(name)(span.kind);
    out.text(this.#separator);
    out.bytes(head);
    this.#time(span.startNs);
    out.text(',"dur":');
    const durationUs = this.#duration(span);
    out.text(this.#flowIn);
    this.#flowIn = '';

    let rest = '';
    if (bytes) rest += `,"bytes":${bytes}`;
    if (bytes && durationNs > 0) rest += `,"GB/s":${(bytes / durationNs).toPrecision(3)}`;
    const hostArgs = span.hostArgs && JSON.stringify(span.hostArgs).slice(1, -1);
    if (hostArgs) rest += `,${hostArgs}`;
    if (span.busyNs !== durationNs) rest += `,"busyNs":${span.busyNs}`;
    // After some weeks of uptime, a double's rounding error reaches a nanosecond, so the exact duration is added.
    if (Math.round(1000 * durationUs) !== durationNs) rest += `,"durationNs":${durationNs}`;
    if (span.shared) rest += ',"shared":true';
    const entryPoint = entryPointOf(name);
    const launch =
      this.#nameArgs(name) +
      (entryPoint ? this.#entryPoint(entryPoint) : '') +
      (span.caller ? this.#caller(span.caller) : '');
    if (!lane.track) return out.text(`,"args":{${(launch + rest).slice(1)}}}`);
    out.text(',"args":{"frame":');
    out.number(span.frame);
    out.text(launch);
    if (span.enclosing) out.bytes(this.#enclosing(span.enclosing));
    if (span.groups) {
      out.text(',"groups":"');
      out.text(span.groups);
      out.text('"');
    }
    out.text(rest);
    out.text('}}');
  }

  frame(process: ProcessInfo, timeNs: number): void {
    this.#event(`"ph":"I","s":"t","name":"frame","cat":"host",${this.#frameThread(process)},"ts":`, timeNs);
  }

  counter(counter: CounterInfo, timeNs: number, value: number): void {
    const fields = `"ph":"C","name":${quote(counterLabel(counter))},"cat":"counter","pid":${this.#pid(counter.process)},"tid":0,"ts":`;
    this.#event(fields, timeNs, `,"args":{${quote(counter.unit || 'value')}:${value}}`);
  }

  /**
   * Writes and returns the `dur` for which `ts + dur` is exactly the span's end in floating point. Viewers compute that
   * sum, and drop an event that overlaps its neighbour by a rounding error. The result differs from the true duration by
   * no more than such an error.
   */
  #duration({ startNs, endNs }: Span): number {
    const startUs = parsedUs(this.#originNs, this.#roughOriginNs, startNs);
    const endUs = parsedUs(this.#originNs, this.#roughOriginNs, endNs);
    let units = endNs - startNs;
    let places = 3;
    while (startUs + units / POWERS_OF_TEN[places] !== endUs && places < POWERS_OF_TEN.length - 1)
      units = Math.round((endUs - startUs) * POWERS_OF_TEN[++places]);
    this.#out.decimal(units, places);
    return units / POWERS_OF_TEN[places];
  }

  /** Writes the metadata of a thread, and returns the JSON fields that put an event on it. */
  #thread(process: ProcessInfo, tid: number, name: string, rank: number): string {
    const where = `"pid":${this.#pid(process)},"tid":${tid}`;
    this.#event(`"ph":"M","name":"thread_name",${where},"args":{"name":${quote(name)}}`);
    this.#event(`"ph":"M","name":"thread_sort_index",${where},"args":{"sort_index":${rank}}`);
    return where;
  }

  #time(timeNs: number): void {
    const { originNs } = this.#timeline;
    if (originNs !== this.#originNs)
      this.#roughOriginNs = Number((this.#out.originNs = this.#originNs = originNs));
    this.#out.nanoseconds(timeNs, true);
  }

  /** Writes some fields, then a time if there is one, and then more fields. */
  #event(fields: string, timeNs?: number, more = ''): void {
    this.#out.text(`${this.#separator}{${fields}`);
    if (timeNs !== undefined) this.#time(timeNs);
    this.#out.text(`${more}}`);
    this.#separator = ',\n';
  }
}
