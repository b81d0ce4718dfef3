// Turns host spans into the spans that a timeline shows for each thread: its calls, its pending promises, and its
// sampled JavaScript as a flame chart.

import { Activity, Kind } from '../format/records';
import type { HostSpan, NameInfo, ProcessInfo, ThreadInfo } from '../model/catalog';
import { isSampled, threadLabel } from '../model/host-spans';
import { stackFrom } from '../model/stacks';
import type { SourceLocation } from '../model/types';
import { memoize } from '../util/memoize';
import { type Lane, LaneSet, type LaneThread, type Span, type SpanSink } from './lanes';

const ROWS = [
  { shows: 'calls', suffix: '' },
  { shows: 'promises', suffix: ', promises' },
  { shows: 'samples', suffix: ', JavaScript' },
] as const;
const [CALLS, PROMISES, SCRIPT] = ROWS.keys();

/** Threads come after the lanes of the host's windows, which have lower ranks. */
const FIRST_RANK = 17_000;
const RANKS_PER_ROW = 4;
const LAST_RANK = 32_000;

/** Two runs of samples that are no further apart than this follow each other directly. */
const ROUNDING_NS = 2;

type OpenSpan = { -readonly [Key in keyof Span]: Span[Key] };

function spanOf(name: NameInfo, startNs: number, endNs: number, depth: number): OpenSpan {
  return {
    name,
    enclosing: undefined,
    caller: undefined,
    kind: Kind.Zone,
    depth,
    startNs,
    endNs,
    submitNs: startNs,
    busyNs: endNs - startNs,
    frame: 0,
    shared: false,
    groups: undefined,
    hostArgs: {},
  };
}

/** Places the host spans of any number of batches. It keeps nothing of a batch once `place` returns. */
export class HostLanes {
  readonly #rows = new Map<ThreadInfo, { rank: number; lanes: (LaneSet | undefined)[] }>();
  readonly #functionName = memoize((source: SourceLocation): NameInfo => ({
    text: source.function ?? '(anonymous)',
    source,
  }));
  /** A call's name, with the kernel that it compiled. */
  readonly #withKernel = memoize((call: NameInfo) =>
    memoize(({ kernel }: NameInfo): NameInfo => ({ ...call, kernel })),
  );

  constructor(
    private readonly sink: SpanSink,
    private readonly newLane: (process: ProcessInfo, name: string, rank: number, thread: LaneThread) => Lane,
  ) {}

  /** Returns how many spans fit on no lane. */
  place(spans: readonly HostSpan[], shiftNs: number): number {
    const byThread = new Map<ThreadInfo, HostSpan[]>();
    for (const span of spans) {
      if (!byThread.has(span.thread)) byThread.set(span.thread, []);
      byThread.get(span.thread)!.push(span);
    }
    let omitted = 0;
    for (const own of byThread.values()) {
      own.sort((a, b) => a.timeNs - b.timeNs || b.endNs - a.endNs);
      const calls = own.filter((span) => !isSampled(span) && !span.isAsync);
      // A call that begins inside another was made by it, so each counts as deeper than all before it.
      omitted += this.#put(
        own[0],
        CALLS,
        calls.map((span, i) => this.#call(span, shiftNs, i)),
      );
      omitted += this.#put(
        own[0],
        PROMISES,
        own.filter((span) => span.isAsync).map((span) => this.#call(span, shiftNs, 0)),
      );
      omitted += this.#put(own[0], SCRIPT, this.#flames(own.filter(isSampled), shiftNs));
    }
    return omitted;
  }

  #put({ thread, process }: HostSpan, row: number, spans: Span[]): number {
    if (spans.length === 0) return 0;
    if (!this.#rows.has(thread))
      this.#rows.set(thread, { rank: FIRST_RANK + this.#rows.size * ROWS.length * RANKS_PER_ROW, lanes: [] });
    const { rank, lanes } = this.#rows.get(thread)!;
    lanes[row] ??= new LaneSet(this.sink, (index) =>
      this.newLane(
        process,
        threadLabel(thread) + ROWS[row].suffix + (index > 0 ? `, lane ${index + 1}` : ''),
        Math.min(LAST_RANK, rank + row * RANKS_PER_ROW + Math.min(index, RANKS_PER_ROW - 1)),
        { info: thread, shows: ROWS[row].shows },
      ),
    );
    return lanes[row].place(spans);
  }

  #call(
    { name, compiled, process, stack, timeNs, endNs, bytes, attributes }: HostSpan,
    shiftNs: number,
    depth: number,
  ): Span {
    const span = spanOf(
      compiled ? this.#withKernel(name)(compiled) : name,
      timeNs + shiftNs,
      endNs + shiftNs,
      depth,
    );
    span.caller = stackFrom(process, stack)?.caller;
    const cacheHit = attributes.has('cacheHit') ? attributes.get('cacheHit') === 1 : undefined;
    span.hostArgs = { bytes, pipeline: compiled?.text, cacheHit };
    return span;
  }

  /** A frame stays open for as long as one run of samples after the other has it. */
  #flames(samples: HostSpan[], shiftNs: number): Span[] {
    const spans: Span[] = [];
    const open: OpenSpan[] = [];
    for (const { activity, name, process, stack, timeNs, endNs } of samples) {
      const frames = stackFrom(process, stack)?.frames.map(this.#functionName).reverse();
      const names = activity === Activity.Idle ? [] : (frames ?? [name]);
      const [fromNs, toNs] = [timeNs + shiftNs, endNs + shiftNs];
      let shared = 0;
      if (open.length > 0 && fromNs - open[0].endNs <= ROUNDING_NS) {
        while (shared < open.length && open[shared].name === names[shared]) shared++;
      }
      open.length = shared;
      for (const each of names.slice(shared))
        spans.push((open[open.length] = spanOf(each, fromNs, toNs, open.length)));
      for (const span of open) [span.endNs, span.busyNs] = [toNs, toNs - span.startNs];
    }
    return spans;
  }
}
