// Encodes Tracy's events, with one method for each. Only this file knows how their layout differs between protocol
// versions.

import type { SourceLocation } from '../../model/types';
import { type Protocol, Query } from './protocol';
import { textBytes, BlockWriter } from './block-writer';

const GPU_CONTEXT_VULKAN = 2;
const SEVERITY_INFO = 2 << 4;
const SEVERITY_WARNING = 3 << 4;

/**
 * When a context's time goes back by more than this, the viewer assumes that the timestamp counter has wrapped
 * around.
 */
const WRAP_STEP_NS = 2 ** 31;

export const enum PlotFormat {
  Number,
  Memory,
  Percentage,
}

/**
 * Writes events for one viewer. Times are nanoseconds from the start of the capture.
 * Events refer to texts and source locations by number, and the viewer asks for those that are new to it.
 */
export class EventWriter {
  readonly #wire: BlockWriter;
  readonly #events: Protocol['events'];
  /** Texts and source locations are numbered from 1. A thread's id is the number of its name. */
  readonly #texts: string[] = [];
  readonly #textIds = new Map<string, number>();
  readonly #locations: { name: number; inFunction: number; file: number; line: number }[] = [];

  #thread = 0;
  #queryId = 0;
  /**
   * Most times are sent as the difference from the previous one. Host, submit and GPU times each have their own
   * previous value.
   */
  #threadNs = 0;
  #submitNs = 0;
  #gpuNs = 0;
  readonly #contextNs: number[] = [];

  constructor(
    private readonly protocol: Protocol,
    send: (bytes: Buffer) => void,
  ) {
    this.#wire = new BlockWriter(send);
    this.#events = protocol.events;
  }

  /** Allocates an id for a thread, a plot or a frame set. Each call gives a new id, even for the same name. */
  newName(name: string): number {
    return this.#texts.push(name);
  }

  newLocation(name: string, inFunction: string, source: SourceLocation | undefined): number {
    return this.#locations.push({
      name: this.#text(name),
      inFunction: this.#text(inFunction),
      file: this.#text(source?.file ?? ''),
      line: source?.line ?? 0,
    });
  }

  /** Declares a GPU context. Contexts are numbered from 0, and their GPU clock is the same as the capture's clock. */
  gpuContext(context: number, name: string): void {
    const wire = this.#wire.event(this.#events.gpuNewContext);
    wire.i64(0).i64(0).u32(0).f32(1).u8(context).u8(0).u8(GPU_CONTEXT_VULKAN);
    this.#singleString(name).event(this.#events.gpuContextName).u8(context);
    this.#contextNs[context] = 0;
  }

  gpuBegin(context: number, thread: number, location: number, submitNs: number, timeNs: number): void {
    this.#gpuQuery(this.#events.gpuZoneBegin, context, thread, submitNs).i64(location);
    this.#gpuTime(context, timeNs);
  }

  gpuEnd(context: number, thread: number, submitNs: number, timeNs: number): void {
    this.#gpuQuery(this.#events.gpuZoneEnd, context, thread, submitNs);
    this.#gpuTime(context, timeNs);
  }

  hostBegin(thread: number, location: number, timeNs: number): void {
    this.#hostEvent(this.#events.zoneBegin, thread, timeNs).i64(location);
  }

  hostEnd(thread: number, timeNs: number): void {
    this.#hostEvent(this.#events.zoneEnd, thread, timeNs);
  }

  /** `frames` is 0 for the main set of frames, or from `newName`. */
  frame(frames: number, timeNs: number): void {
    this.#wire.event(this.#events.frameMark).i64(timeNs).i64(frames);
  }

  configurePlot(plot: number, format: PlotFormat, isStepped: boolean): void {
    const [stepped, filled, color] = [Number(isStepped), 1, 0];
    this.#wire.event(this.#events.plotConfig).i64(plot).u8(format).u8(stepped).u8(filled).u32(color);
  }

  plot(plot: number, timeNs: number, value: number): void {
    this.#wire
      .event(this.#events.plotDouble)
      .i64(plot)
      .i64(timeNs - this.#threadNs)
      .f64(value);
    this.#threadNs = timeNs;
  }

  message(thread: number, timeNs: number, text: string, isWarning: boolean): void {
    this.#switchThread(thread);
    const wire = this.#singleString(text).event(this.#events.message).i64(timeNs);
    if (this.protocol.packed) wire.u8(isWarning ? SEVERITY_WARNING : SEVERITY_INFO);
  }

  /**
   * The viewer sends its queries only after it has read a block, so it needs one regularly even when there are no
   * zones.
   */
  keepAlive(): void {
    this.#wire.event(this.#events.keepAlive);
  }

  /** Ends the capture. The viewer then sends its remaining queries and disconnects. */
  terminate(): void {
    this.#wire.event(this.#events.terminate);
  }

  flush(): void {
    this.#wire.flush();
  }

  /** Answers a query from the viewer. Returns false if the query refers to nothing that was sent. */
  answer(query: Query, id: number): boolean {
    const events = this.#events;
    if (query === Query.SourceLocation) {
      const location = this.#locations[id - 1];
      if (!location) return false;
      const { name, inFunction, file, line } = location;
      this.#wire.event(events.sourceLocation).i64(name).i64(inFunction).i64(file).u32(line).u8(0).u8(0).u8(0);
      return true;
    }
    const replies: Partial<Record<Query, number>> = {
      [Query.String]: events.string,
      [Query.ThreadName]: events.threadName,
      [Query.PlotName]: events.plotName,
      [Query.FrameName]: events.frameName,
    };
    const [reply, text] = [replies[query], this.#texts[id - 1]];
    if (reply === undefined || text === undefined) return false;
    const bytes = textBytes(text);
    this.#wire.event(reply).i64(id).u16(bytes.length).bytes(bytes);
    return true;
  }

  #text(text: string): number {
    if (!this.#textIds.has(text)) this.#textIds.set(text, this.newName(text));
    return this.#textIds.get(text)!;
  }

  /** Sends a string that belongs to the next event. */
  #singleString(text: string): BlockWriter {
    const bytes = textBytes(text);
    const type = this.#events.singleString;
    if (!this.protocol.packed) return this.#wire.event(type).u16(bytes.length).bytes(bytes);
    if (bytes.length < 256)
      return this.#wire
        .event(type + 2)
        .u8(bytes.length)
        .bytes(bytes);
    return this.#wire
      .event(type)
      .u16(bytes.length - 256)
      .bytes(bytes);
  }

  #switchThread(thread: number): void {
    if (thread === this.#thread) return;
    this.#wire.event(this.#events.threadContext).u32(thread);
    this.#thread = thread;
    this.#threadNs = 0;
  }

  #hostEvent(type: number, thread: number, timeNs: number): BlockWriter {
    this.#switchThread(thread);
    const step = timeNs - this.#threadNs;
    this.#threadNs = timeNs;
    // The packed protocol has 16-, 32- and 64-bit forms. Each counts from the first value that the narrower form
    // cannot hold.
    if (!this.protocol.packed || step < 0) return this.#wire.event(type).i64(step);
    if (step < 2 ** 16) return this.#wire.event(type + 2).u16(step);
    if (step < 2 ** 16 + 2 ** 32) return this.#wire.event(type + 1).u32(step - 2 ** 16);
    return this.#wire.event(type).i64(step - 2 ** 16 - 2 ** 32);
  }

  /** Starts a GPU begin or end event. Its time is sent right after it, so two query ids in turn are enough. */
  #gpuQuery(type: number, context: number, thread: number, submitNs: number): BlockWriter {
    const step = submitNs - this.#submitNs;
    this.#submitNs = submitNs;
    this.#queryId ^= 1;
    return this.#wire.event(type).i64(step).u32(thread).u16(this.#queryId).u8(context);
  }

  #gpuTime(context: number, timeNs: number): void {
    if (timeNs <= this.#contextNs[context] - WRAP_STEP_NS) {
      // A sync event resets the context's last time in the viewer, so that the step back is not taken for a
      // wrap-around.
      this.#wire.event(this.#events.gpuTimeSync).i64(0).i64(0).u8(context);
    }
    this.#wire
      .event(this.#events.gpuTime)
      .i64(timeNs - this.#gpuNs)
      .u16(this.#queryId)
      .u8(context);
    this.#contextNs[context] = this.#gpuNs = timeNs;
  }
}
