// The part of Perfetto's trace format that we write. Field numbers are those of perfetto_trace.proto.

import type { SourceLocation } from '../../model/types';
import { memoize } from '../../util/memoize';
import type { Write } from '../../util/write';
import { ProtobufWriter, SplitUint64 } from './protobuf';

const TRACE_PACKET = 1;
const CLOCK_MONOTONIC = 3;
const CHILD_ORDER_EXPLICIT = 3;

const enum Packet {
  ClockSnapshot = 6,
  Timestamp = 8,
  SequenceId = 10,
  TrackEvent = 11,
  InternedData = 12,
  SequenceFlags = 13,
  TimestampClockId = 58,
  Defaults = 59,
  TrackDescriptor = 60,
}

const enum SequenceFlags {
  StateCleared = 1,
  NeedsState = 2,
}

const enum Descriptor {
  Uuid = 1,
  Name = 2,
  Process = 3,
  ParentUuid = 5,
  Counter = 8,
  ChildOrdering = 11,
  SiblingOrderRank = 12,
}

const enum Event {
  CategoryIid = 3,
  Annotation = 4,
  Type = 9,
  NameIid = 10,
  TrackUuid = 11,
  SourceLocationIid = 34,
  DoubleCounterValue = 44,
  FlowId = 47,
  TerminatingFlowId = 48,
}

const enum Annotation {
  NameIid = 1,
  Bool = 2,
  Uint = 3,
  Double = 5,
  String = 6,
}

const enum Interned {
  Category = 1,
  EventName = 2,
  AnnotationName = 3,
  SourceLocation = 4,
}

export const enum EventType {
  Begin = 1,
  End = 2,
  Instant = 3,
  Counter = 4,
}

/** An event's optional parts. */
export interface EventDetails {
  source?: SourceLocation | undefined;
  /** The id of a flow arrow that starts at this event. `flowIn` is that of one that ends here. 0 means none. */
  flowOut?: number;
  flowIn?: number;
  /** Debug annotations. Those whose value is undefined are left out. */
  args?: Record<string, unknown> | undefined;
}

/**
 * Writes one sequence of packets. Strings are interned: each is written once, in a packet before the first that
 * refers to it.
 */
export class PacketWriter {
  #origin = new SplitUint64(0n);
  readonly #out = new ProtobufWriter();
  #uuids = 0;
  #iids = 0;
  /** The iid of the name of each annotation of the current event, and its value. */
  readonly #annotations: unknown[] = [];

  readonly #category = this.#interner(Interned.Category);
  readonly #eventName = this.#interner(Interned.EventName);
  readonly #annotationName = this.#interner(Interned.AnnotationName);
  readonly #source = memoize((source: SourceLocation) => {
    const out = this.#intern(Interned.SourceLocation).string(2, source.file);
    if (source.function) out.string(3, source.function);
    out.uint(4, source.line).close().close().close();
    return this.#iids;
  });

  constructor(private readonly write: Write) {
    // Declares that times are on CLOCK_MONOTONIC, as hrtime is. Perfetto would otherwise assume CLOCK_BOOTTIME, which
    // also counts time spent suspended.
    this.#packet(SequenceFlags.StateCleared)
      .open(Packet.Defaults)
      .uint(Packet.TimestampClockId, CLOCK_MONOTONIC)
      .close()
      .open(Packet.ClockSnapshot);
    this.#out.open(1).uint(1, CLOCK_MONOTONIC).uint(2, 0).close().uint(2, CLOCK_MONOTONIC).close().close();
  }

  /** The hrtime from which the times of later events count. */
  set originNs(value: bigint) {
    if (value !== this.#origin.value) this.#origin = new SplitUint64(value);
  }

  /** This method and the next three each define a track, and return its uuid. */
  processTrack(pid: number, name: string): number {
    this.#descriptor().open(Descriptor.Process).uint(1, pid).string(6, name).close().close().close();
    return this.#uuids;
  }

  /**
   * A track whose children are shown in the order of their ranks. Perfetto ignores ranks directly under a process's
   * track.
   */
  groupTrack(parent: number, name: string): number {
    const out = this.#descriptor().uint(Descriptor.ParentUuid, parent).string(Descriptor.Name, name);
    out.uint(Descriptor.ChildOrdering, CHILD_ORDER_EXPLICIT).close().close();
    return this.#uuids;
  }

  track(parent: number, name: string, rank: number): number {
    const out = this.#descriptor().uint(Descriptor.ParentUuid, parent).string(Descriptor.Name, name);
    out.uint(Descriptor.SiblingOrderRank, rank).close().close();
    return this.#uuids;
  }

  counterTrack(parent: number, name: string, unit: string): number {
    const out = this.#descriptor().uint(Descriptor.ParentUuid, parent).string(Descriptor.Name, name);
    out.open(Descriptor.Counter).string(6, unit).close().close().close();
    return this.#uuids;
  }

  event(
    type: EventType,
    track: number,
    timeNs: number,
    category: string,
    name: string,
    details: EventDetails = {},
  ): void {
    const { source, flowOut, flowIn, args } = details;
    const categoryIid = this.#category(category);
    const nameIid = this.#eventName(name);
    const sourceIid = source && this.#source(source);
    const annotations = this.#annotations;
    let used = 0;
    for (const key in args) {
      if (args[key] === undefined) continue;
      annotations[used++] = this.#annotationName(key);
      annotations[used++] = args[key];
    }

    const out = this.#event(type, track, timeNs)
      .uint(Event.CategoryIid, categoryIid)
      .uint(Event.NameIid, nameIid);
    if (sourceIid) out.uint(Event.SourceLocationIid, sourceIid);
    if (flowOut) out.fixed64(Event.FlowId, flowOut);
    if (flowIn) out.fixed64(Event.TerminatingFlowId, flowIn);
    for (let i = 0; i < used; i += 2) this.#annotation(annotations[i] as number, annotations[i + 1]);
    out.close().close();
  }

  end(track: number, timeNs: number): void {
    this.#event(EventType.End, track, timeNs).close().close();
  }

  counter(track: number, timeNs: number, value: number): void {
    this.#event(EventType.Counter, track, timeNs).double(Event.DoubleCounterValue, value).close().close();
  }

  flush(): void {
    this.write(this.#out.take());
  }

  #annotation(nameIid: number, value: unknown): void {
    const out = this.#out.open(Event.Annotation).uint(Annotation.NameIid, nameIid);
    if (typeof value === 'boolean') out.uint(Annotation.Bool, Number(value));
    else if (typeof value === 'string') out.string(Annotation.String, value);
    else if (typeof value !== 'number') out.string(Annotation.String, JSON.stringify(value));
    else if (Number.isSafeInteger(value) && value >= 0) out.uint(Annotation.Uint, value);
    else out.double(Annotation.Double, value);
    out.close();
  }

  // The methods below leave their packet and its nested messages open. The caller adds fields and closes them.

  #packet(flags: SequenceFlags): ProtobufWriter {
    if (this.#out.length >= 64 * 1024) this.flush();
    return this.#out.open(TRACE_PACKET).uint(Packet.SequenceId, 1).uint(Packet.SequenceFlags, flags);
  }

  #descriptor(): ProtobufWriter {
    const out = this.#packet(SequenceFlags.NeedsState).open(Packet.TrackDescriptor);
    return out.uint(Descriptor.Uuid, ++this.#uuids);
  }

  #event(type: EventType, track: number, timeNs: number): ProtobufWriter {
    const out = this.#packet(SequenceFlags.NeedsState).uintSum(Packet.Timestamp, this.#origin, timeNs);
    return out.open(Packet.TrackEvent).uint(Event.Type, type).uint(Event.TrackUuid, track);
  }

  #intern(table: Interned): ProtobufWriter {
    return this.#packet(SequenceFlags.NeedsState).open(Packet.InternedData).open(table).uint(1, ++this.#iids);
  }

  #interner(table: Interned): (text: string) => number {
    return memoize((text: string) => {
      this.#intern(table).string(2, text).close().close().close();
      return this.#iids;
    });
  }
}
