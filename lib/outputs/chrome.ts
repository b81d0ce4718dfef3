// The Trace Event Format, which Chrome's Performance panel and Perfetto read.

import type { Batch } from '../model/batch';
import type { CounterInfo, NameInfo, ProcessInfo, Track } from '../model/catalog';
import { entryPointOf } from '../model/launch';
import { formatLocation } from '../model/stacks';
import type { SourceLocation } from '../model/types';
import { KINDS } from '../format/records';
import type { Exporter } from './exporter';
import { memoize } from '../util/memoize';
import { TextBuffer, type Write } from '../util/write';
import { type HostEvent, shiftEvents } from './host-events';
import { HrtimeText } from './hrtime';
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

/**
 * Returns the `dur` for which `ts + dur` equals `endUs` exactly in floating point. Viewers compute that sum, and drop
 * an event that overlaps its neighbour by a rounding error. The result differs from the true duration by no more than
 * such an error.
 */
function fittedDuration(startUs: number, endUs: number, durationNs: number): number {
  let durationUs = durationNs / 1000;
  for (let scale = 1e4; startUs + durationUs !== endUs && scale < 1e16; scale *= 10) {
    durationUs = Math.round((endUs - startUs) * scale) / scale;
  }
  return durationUs;
}

export class ChromeExporter implements Exporter, TimelineSink {
  readonly showsThreads = true;
  readonly #out: TextBuffer;
  readonly #timeline = new Timeline(this);
  readonly #pids = new ViewerPids();
  #clock = new HrtimeText(0n);
  #separator = '';
  #otherTid = FIRST_OTHER_TID;
  #flows = 0;
  /** The JSON fields that connect the next span to its submit with an arrow. */
  #flowIn = '';

  readonly #name = memoize(({ text, source, kernel }: NameInfo) => ({
    text: quote(text),
    source: source ? `,"source":${quote(formatLocation(source))}` : '',
    kernel: kernel ? `,"kernel":${quote(kernel.identity)}` : '',
  }));
  readonly #entryPoint = memoize((entryPoint: string) => `,"entryPoint":${quote(entryPoint)}`);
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
    this.#out = new TextBuffer(write);
    this.#out.add('{"displayTimeUnit":"ns","traceEvents":[');
  }

  add(batch: Batch): void {
    this.#timeline.add(batch);
  }

  finish(): string[] {
    for (const event of shiftEvents(this.hostEvents, this.#timeline.firstShiftNs))
      this.#event(JSON.stringify(event).slice(1, -1));
    this.#out.add('\n]}\n');
    this.#out.flush();
    return this.#timeline.warnings();
  }

  lane(lane: Lane): void {
    this.#laneThread(lane);
  }

  submit(span: Span, { track }: Lane): void {
    const flow = `,"bind_id":${++this.#flows}`;
    const where = `${this.#submitThread(track!)},"ts":${this.#time(span.submitNs)}`;
    this.#event(`"ph":"X","name":"submit","cat":"host",${where},"dur":0${flow},"flow_out":true`);
    this.#flowIn = `${flow},"flow_in":true`;
  }

  begin(span: Span, lane: Lane): void {
    const name = this.#name(span.name);
    const durationNs = span.endNs - span.startNs;
    const start = this.#time(span.startNs);
    const durationUs = fittedDuration(Number(start), Number(this.#time(span.endNs)), durationNs);
    let args = (lane.track ? `,"frame":${span.frame}` : '') + name.source + name.kernel;
    const entryPoint = entryPointOf(span.name);
    if (entryPoint) args += this.#entryPoint(entryPoint);
    if (span.enclosing) args += `,"enclosing":${this.#name(span.enclosing).text}`;
    if (span.caller) args += this.#caller(span.caller);
    if (span.groups) args += `,"groups":"${span.groups}"`;
    if (span.bytes) args += `,"bytes":${span.bytes}`;
    if (span.bytes && durationNs > 0) args += `,"GB/s":${(span.bytes / durationNs).toPrecision(3)}`;
    const hostArgs = span.hostArgs && JSON.stringify(span.hostArgs).slice(1, -1);
    if (hostArgs) args += `,${hostArgs}`;
    if (span.busyNs !== durationNs) args += `,"busyNs":${span.busyNs}`;
    // After some weeks of uptime, a double's rounding error reaches a nanosecond, so the exact duration is added.
    if (Math.round(1000 * durationUs) !== durationNs) args += `,"durationNs":${durationNs}`;
    if (span.shared) args += ',"shared":true';
    this.#event(
      `"ph":"X","name":${name.text},"cat":"${lane.track ? KINDS[span.kind] : 'host'}",${this.#laneThread(lane)},` +
        `"ts":${start},"dur":${durationUs}${this.#flowIn},"args":{${args.slice(1)}}`,
    );
    this.#flowIn = '';
  }

  frame(process: ProcessInfo, timeNs: number): void {
    const where = `${this.#frameThread(process)},"ts":${this.#time(timeNs)}`;
    this.#event(`"ph":"I","s":"t","name":"frame","cat":"host",${where}`);
  }

  counter(counter: CounterInfo, timeNs: number, value: number): void {
    const where = `"pid":${this.#pid(counter.process)},"tid":0,"ts":${this.#time(timeNs)}`;
    const args = `{${quote(counter.unit || 'value')}:${value}}`;
    this.#event(`"ph":"C","name":${quote(counterLabel(counter))},"cat":"counter",${where},"args":${args}`);
  }

  /** Writes the metadata of a thread, and returns the JSON fields that put an event on it. */
  #thread(process: ProcessInfo, tid: number, name: string, rank: number): string {
    const where = `"pid":${this.#pid(process)},"tid":${tid}`;
    this.#event(`"ph":"M","name":"thread_name",${where},"args":{"name":${quote(name)}}`);
    this.#event(`"ph":"M","name":"thread_sort_index",${where},"args":{"sort_index":${rank}}`);
    return where;
  }

  #time(timeNs: number): string {
    const { originNs } = this.#timeline;
    if (this.#clock.originNs !== originNs) this.#clock = new HrtimeText(originNs);
    return this.#clock.microseconds(timeNs);
  }

  #event(fields: string): void {
    this.#out.add(`${this.#separator}\n{${fields}}`);
    this.#separator = ',';
  }
}
