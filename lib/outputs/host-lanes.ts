// Turns host spans into the spans that a timeline shows for each thread: its calls, its pending promises, and its
// sampled JavaScript as a flame chart.

import { Action, Activity } from '../format/records';
import type { HostSpan, NameInfo, ProcessInfo, ThreadInfo } from '../model/catalog';
import { isSampled, threadLabel } from '../model/host-spans';
import { describePlace } from '../model/place-names';
import { stackFrom } from '../model/stacks';
import type { SourceLocation } from '../model/types';
import { byStart } from '../query/gaps/explain-gap';
import { LazyMap } from '../util/lazy-map';
import { memoize } from '../util/memoize';
import { hostSpanOf, type Lane, LaneSet, type LaneThread, type Span, type SpanSink } from './lanes';

const ROWS = [
  { shows: 'calls', suffix: '' },
  { shows: 'promises', suffix: ', promises' },
  { shows: 'samples', suffix: ', JavaScript' },
] as const;

const ANONYMOUS = '(anonymous)';

/** Threads come after the lanes of the host's windows, which have lower ranks. */
const FIRST_RANK = 17_000;
const RANKS_PER_ROW = 4;
const LAST_RANK = 32_000;

/** Two runs of samples that are no further apart than this follow each other directly. */
const ROUNDING_NS = 2;

/** Whether the name of a sampled span is that of a line, and not of a function. */
export function isLineName({ text, source }: NameInfo): boolean {
  return source !== undefined && text !== (source.function ?? ANONYMOUS);
}

/** Places the host spans of any number of batches. It keeps nothing of a batch once `place` returns. */
export class HostLanes {
  readonly #rows = new Map<ThreadInfo, { rank: number; lanes: (LaneSet | undefined)[] }>();
  readonly #functionName = memoize((source: SourceLocation): NameInfo => ({
    text: source.function ?? ANONYMOUS,
    source,
  }));
  readonly #lineName = memoize((source: SourceLocation) =>
    memoize((line: number): NameInfo => ({
      text: describePlace(source, line),
      source: { file: source.file, line },
    })),
  );
  /** A call's name, with the kernel that it compiled. */
  readonly #withKernel = memoize((call: NameInfo) =>
    memoize(({ kernel }: NameInfo): NameInfo => ({ ...call, kernel })),
  );

  constructor(
    private readonly sink: SpanSink & { readonly showsLines?: boolean },
    private readonly newLane: (process: ProcessInfo, name: string, rank: number, thread: LaneThread) => Lane,
  ) {}

  /** Returns how many spans fit on no lane. */
  place(spans: readonly HostSpan[], shiftNs: number): number {
    const byThread = new LazyMap<ThreadInfo, HostSpan[]>(() => []);
    for (const span of spans) byThread.of(span.thread).push(span);
    let omitted = 0;
    for (const own of byThread.values()) {
      own.sort(byStart);
      const calls = own.filter((span) => !isSampled(span) && !span.isAsync);
      const rows = [
        // A call that begins inside another was made by it, so each counts as deeper than all before it.
        calls.map((span, i) => this.#call(span, shiftNs, i)),
        own.filter((span) => span.isAsync).map((span) => this.#call(span, shiftNs, 0)),
        this.#flames(own.filter(isSampled), shiftNs),
      ];
      rows.forEach((spans, row) => (omitted += this.#put(own[0], row, spans)));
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

  #call(call: HostSpan, shiftNs: number, depth: number): Span {
    const { name, compiled, bytes, attributes, use } = call;
    // At the end of an object, the site is that of its creation.
    const site = use?.action === Action.Destroy || use?.action === Action.Collect ? undefined : use?.site;
    const cacheHit = attributes.has('cacheHit') ? attributes.get('cacheHit') === 1 : undefined;
    return {
      ...hostSpanOf(
        compiled ? this.#withKernel(name)(compiled) : name,
        call.timeNs + shiftNs,
        call.endNs + shiftNs,
        depth,
      ),
      caller: stackFrom(call.process, site ?? call.stack)?.caller,
      label: use?.label,
      hostArgs: { bytes, pipeline: compiled?.text, cacheHit },
    };
  }

  /** A frame stays open for as long as one run of samples after the other has it. */
  #flames(samples: HostSpan[], shiftNs: number): Span[] {
    const spans: Span[] = [];
    const open: Span[] = [];
    for (const { activity, name, process, stack, line, timeNs, endNs } of samples) {
      const frames = stackFrom(process, stack)?.frames.map(this.#functionName).reverse();
      const running = frames?.at(-1)?.source;
      if (this.sink.showsLines && line && running?.file && line !== running.line)
        frames!.push(this.#lineName(running)(line));
      const names = activity === Activity.Idle ? [] : (frames ?? [name]);
      const [fromNs, toNs] = [timeNs + shiftNs, endNs + shiftNs];
      let shared = 0;
      if (open.length > 0 && fromNs - open[0].endNs <= ROUNDING_NS) {
        while (shared < open.length && open[shared].name === names[shared]) shared++;
      }
      open.length = shared;
      for (const each of names.slice(shared))
        spans.push((open[open.length] = { ...hostSpanOf(each, fromNs, toNs, open.length), hostArgs: {} }));
      for (const span of open) [span.endNs, span.busyNs] = [toNs, toNs - span.startNs];
    }
    return spans;
  }
}
