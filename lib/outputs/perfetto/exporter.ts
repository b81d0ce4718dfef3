import type { Batch } from '../../query/batch';
import type { CounterInfo, ProcessInfo, Track } from '../../model/catalog';
import { entryPointOf } from '../../model/launch';
import { KINDS } from '../../format/records';
import type { Exporter } from '../exporter';
import { memoize } from '../../util/memoize';
import type { Write } from '../../util/write';
import { type HostEvent, shiftEvents } from '../../importers/host-events';
import { counterLabel, displayRank, submitsLabel } from '../../model/display-names';
import type { Lane, Span } from '../lanes';
import { Timeline, type TimelineSink } from '../timeline';
import { ViewerPids } from '../viewer-pids';
import { mergeHostEvents } from './merge';
import { EventType, PacketWriter } from './packets';

/** Writes Perfetto's protobuf format, which is less than half the size of Chrome JSON and opens faster. */
export class PerfettoExporter implements Exporter, TimelineSink {
  readonly showsThreads = true;
  readonly #packets: PacketWriter;
  readonly #timeline = new Timeline(this);
  readonly #pids = new ViewerPids();
  readonly #processTracks = new Map<number, number>();
  /** Indexed by the lane's id. */
  readonly #laneTracks: number[] = [];
  #flows = 0;
  /** The id of the flow arrow that ends at the next span, or 0. */
  #flowIn = 0;

  readonly #groupTrack = memoize((processTrack: number) =>
    this.#packets.groupTrack(processTrack, 'gpu-tracer'),
  );
  readonly #submitTrack = memoize((track: Track) =>
    this.#track(track.process, submitsLabel(track), displayRank(track, -1)),
  );
  readonly #frameTrack = memoize((process: ProcessInfo) =>
    this.#track(process, 'frames', displayRank(undefined, -1)),
  );
  readonly #counterTrack = memoize((counter: CounterInfo) => {
    const { pid, name } = this.#pids.of(counter.process);
    return this.#out.counterTrack(this.#processTrack(pid, name), counterLabel(counter), counter.unit);
  });

  constructor(
    write: Write,
    private readonly hostEvents: readonly HostEvent[] = [],
  ) {
    this.#packets = new PacketWriter(write);
  }

  beginBatch(batch: Batch): void {
    this.#timeline.add(batch);
  }

  finish(): string[] {
    this.#timeline.finish();
    const events = shiftEvents(this.hostEvents, this.#timeline.firstShiftNs);
    const warnings = mergeHostEvents(events, this.#packets, (pid) => this.#processTrack(pid, 'node'));
    this.#packets.flush();
    return [...this.#timeline.warnings(), ...warnings];
  }

  lane({ id, process, name, track, rank }: Lane): void {
    this.#laneTracks[id] = this.#track(process, name, displayRank(track, rank));
  }

  submit({ submitNs }: Span, { track }: Lane): void {
    const flowOut = (this.#flowIn = ++this.#flows);
    this.#out.event(EventType.Instant, this.#submitTrack(track!), submitNs, 'host', 'submit', { flowOut });
  }

  begin(span: Span, lane: Lane): void {
    const { name, frame, groups, busyNs, shared, enclosing, caller, bytes, hostArgs } = span;
    const args = lane.track && {
      frame,
      groups,
      busyNs: busyNs === span.endNs - span.startNs ? undefined : busyNs,
      shared: shared || undefined,
      kernel: name.kernel?.identity,
      entryPoint: entryPointOf(name),
      enclosing: enclosing?.text,
      bytes,
      'GB/s': bytes && busyNs > 0 ? bytes / busyNs : undefined,
    };
    const category = lane.track ? KINDS[span.kind] : 'host';
    const details = {
      source: name.source ?? caller,
      flowIn: this.#flowIn,
      args: args ?? { ...hostArgs, kernel: name.kernel?.identity },
    };
    this.#out.event(EventType.Begin, this.#laneTracks[lane.id], span.startNs, category, name.text, details);
    this.#flowIn = 0;
  }

  end(span: Span, lane: Lane): void {
    this.#packets.end(this.#laneTracks[lane.id], span.endNs);
  }

  frame(process: ProcessInfo, timeNs: number): void {
    this.#out.event(EventType.Instant, this.#frameTrack(process), timeNs, 'host', 'frame');
  }

  counter(counter: CounterInfo, timeNs: number, value: number): void {
    this.#out.counter(this.#counterTrack(counter), timeNs, value);
  }

  /** The packet writer, with its origin set to the timeline's. */
  get #out(): PacketWriter {
    this.#packets.originNs = this.#timeline.originNs;
    return this.#packets;
  }

  #track(process: ProcessInfo, title: string, rank: number): number {
    const { pid, name } = this.#pids.of(process);
    return this.#packets.track(this.#groupTrack(this.#processTrack(pid, name)), title, rank);
  }

  #processTrack(pid: number, name: string): number {
    if (!this.#processTracks.has(pid)) this.#processTracks.set(pid, this.#packets.processTrack(pid, name));
    return this.#processTracks.get(pid)!;
  }
}
