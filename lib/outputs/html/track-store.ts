// Gathers the spans, frames and counters of the page's timeline, process by process.

import type { ProcessFrames } from '../../query/frames/process-frames';
import type { GapSummary } from '../../analysis/verdict/gap-summary';
import { describePlace } from '../../model/place-names';
import type { CounterInfo, NameInfo, ProcessInfo } from '../../model/catalog';
import { type Columns, RowFlags } from '../../model/columns';
import type { SourceLocation } from '../../model/types';
import { type Cause, CAUSES } from '../../query/gaps/causes';
import { LazyMap } from '../../util/lazy-map';
import { memoize } from '../../util/memoize';
import { isLineName } from '../host-lanes';
import type { Lane, Span } from '../lanes';
import type { TimelineSink } from '../timeline';
import { CounterSamples } from './counter-samples';
import { SpanRole } from './data';
import { type FrameSample, FrameSamples } from './frame-samples';
import { MetricSteps } from './metric-steps';
import { type Row, Rows } from './rows';
import { StoredSpan } from './span-codec';
import { describeSource, shown, type SpanTypes } from './span-types';
import type { ZoneTags } from './tables';

const ROLE_OF_THREAD = { calls: SpanRole.Call, promises: SpanRole.Promise, samples: SpanRole.Sample };
const KIND_ON_HOST: Partial<Record<SpanRole, string>> = {
  [SpanRole.Window]: 'zone on the host',
  [SpanRole.Call]: 'call',
  [SpanRole.Promise]: 'promise',
  [SpanRole.Sample]: 'function',
};

export interface StoredLane {
  readonly lane: Lane;
  readonly role: SpanRole;
  /** One for each level of nesting. */
  readonly rows: Row[];
}

/** The times of its lanes and counters count from `Timeline.originNs`, and all others from its catalog's origin. */
export interface StoredProcess {
  readonly lanes: StoredLane[];
  readonly counters: LazyMap<CounterInfo, CounterSamples>;
  gaps?: Row;
  frames?: { row: Row; samples: FrameSamples; source: ProcessFrames };
}

export class TrackStore implements TimelineSink {
  readonly showsThreads = true;
  readonly showsLines = true;
  readonly showsGaps = true;
  readonly rows: Rows;
  readonly processes = new LazyMap<ProcessInfo, StoredProcess>(() => ({
    lanes: [],
    counters: new LazyMap(({ capacity }) =>
      capacity === undefined ? new CounterSamples() : new MetricSteps(),
    ),
  }));
  /** For each cause, the gap in which it took most time. Another cause may have taken more of that gap. */
  readonly largestGaps = new Map<Cause, GapSummary>();
  /** Indexed by the lane's id minus one. */
  readonly #lanes: StoredLane[] = [];
  readonly #span = new StoredSpan();
  readonly #typeOnHost = memoize((role: SpanRole) =>
    memoize((name: NameInfo) =>
      memoize((caller: SourceLocation | undefined) =>
        memoize((label: NameInfo | undefined) => this.#newTypeOnHost(role, name, caller, label)),
      ),
    ),
  );

  constructor(
    private readonly types: SpanTypes,
    private readonly tagsOf: (columns: Columns) => ZoneTags,
    maxSpans: number,
  ) {
    this.rows = new Rows(maxSpans);
  }

  lane(lane: Lane): void {
    const role = lane.track
      ? SpanRole.Gpu
      : lane.thread
        ? ROLE_OF_THREAD[lane.thread.shows]
        : SpanRole.Window;
    const stored = { lane, role, rows: [] };
    this.#lanes.push(stored);
    this.processes.of(lane.process).lanes.push(stored);
  }

  begin(
    { name, caller, label, startNs, endNs, busyNs, frame, columns, row = 0 }: Span,
    lane: Lane,
    level: number,
  ): void {
    const { role, rows } = this.#lanes[lane.id - 1];
    const span = this.#span;
    if (columns) {
      const { type, labelsNs, overlapNs, measures } = this.tagsOf(columns);
      span.set(startNs, endNs, type[row]);
      span.idleNs = endNs - startNs - busyNs;
      span.othersNs = busyNs - columns.selfNs[row];
      span.labelsNs = labelsNs[row];
      span.overlapNs = overlapNs[row];
      span.measures = measures[row];
      span.timestampNs = Math.round(columns.timestampNs[row]);
      span.hasNetTime = (columns.flags[row] & RowFlags.HasNetTime) !== 0;
      span.frame = frame;
    } else {
      span.set(startNs, endNs, this.#typeOnHost(role)(name)(caller)(label));
    }
    this.rows.add((rows[level] ??= this.rows.create()), span);
  }

  countedFrame(source: ProcessFrames, frame: FrameSample): void {
    const { row, samples } = (this.processes.of(source.process).frames ??= {
      row: this.rows.create(),
      samples: new FrameSamples(),
      source,
    });
    const { number, startNs, intervalNs, gpuNs } = frame;
    samples.add({ number, startNs, intervalNs, gpuNs });
    const type = this.types.indexOf(SpanRole.Frame, 'frame', 'frame');
    this.#span.set(startNs, startNs + intervalNs, type).frame = number;
    this.rows.add(row, this.#span);
  }

  gap(gap: GapSummary): void {
    const { process, startNs, endNs, timesNs } = gap;
    for (const cause of CAUSES)
      if (timesNs[cause] > (this.largestGaps.get(cause)?.timesNs[cause] ?? 0))
        this.largestGaps.set(cause, gap);
    this.#span.set(startNs, endNs, this.types.indexOfGap(gap)).measures = CAUSES.map((cause) =>
      Math.round(timesNs[cause]),
    );
    this.rows.add((this.processes.of(process).gaps ??= this.rows.create()), this.#span);
  }

  counter(counter: CounterInfo, timeNs: number, value: number): void {
    this.processes.of(counter.process).counters.of(counter).add(timeNs, value);
  }

  #newTypeOnHost(role: SpanRole, name: NameInfo, caller?: SourceLocation, label?: NameInfo): number {
    const { text, source } = name;
    const texts = {
      source: describeSource(source),
      caller: describeSource(caller),
      label: label && shown(label.text),
    };
    if (role !== SpanRole.Sample || !source)
      return this.types.indexOf(role, text, KIND_ON_HOST[role]!, texts);
    if (isLineName(name)) return this.types.indexOf(role, text, 'line', texts);
    // The findings call a function without a name by its place.
    return this.types.indexOf(role, source.function ?? describePlace(source), 'function', texts);
  }
}
