// Declares each table of a trace once, for `trace.rows()`, `trace.group()` and CSV. rows.ts documents the columns.

import { type GapSummary, summarizeGap } from '../analysis/verdict/gap-summary';
import { Activity, KINDS } from '../format/records';
import type { Catalog, HostSpan, Mark, ProcessInfo } from '../model/catalog';
import { isSampled } from '../model/host-spans';
import { entryPointOf, nameContains } from '../model/launch';
import { forEachSample, seriesOf, valueAt } from '../model/metric-series';
import { type Stack, stackFrom } from '../model/stacks';
import { Frames } from '../query/frames/frames';
import type { CountedFrame } from '../query/frames/process-frames';
import { Gaps } from '../query/gaps/gaps';
import type { Reading, Visitor } from '../query/reading';
import type { ZoneRow } from '../query/zone-row';
import type { HostSpanRow, TableName, TableRows } from './rows';

/** What the columns of one row are read from. It may be reused for the next row. */
export interface Subject {
  readonly catalog: Catalog;
  readonly process: ProcessInfo;
}

/** A moment counts from its catalog's origin. A `place` is a SourceLocation, and `causes` has a time for each cause. */
export type ColumnType =
  'text' | 'number' | 'boolean' | 'moment' | 'place' | 'stack' | 'groups' | 'causes' | 'object';

/** Its function gives undefined for null. */
export type Column<S, Value = unknown> = readonly [ColumnType, (subject: S) => Value | undefined];
type Columns<S, Row> = {
  readonly [Name in keyof Row]: Column<S, NonNullable<Row[Name]> extends bigint ? number : Row[Name]>;
};

export interface Scanner extends Visitor {
  finish?(): void;
}

export interface Table<S extends Subject = Subject> {
  readonly columns: Readonly<Record<string, Column<S>>>;
  /** Returns what calls `emit` for each row. */
  scan(reading: Reading, emit: (subject: S) => void): Scanner;
  /** Whether a filter keeps the row. The rows of a table without this have no name. */
  matches?(subject: S, filter: string): boolean;
  /** Its rows follow from all the work of a process, so a choice of zones has none. */
  readonly isOfProcess?: boolean;
  /** Says what to do if the trace has zones, but no rows of this table. */
  readonly whyEmpty?: string;
}

function table<S extends Subject, Row>(definition: Table<S> & { columns: Columns<S, Row> }): Table {
  return definition as unknown as Table;
}

const PROCESS_COLUMNS = {
  pid: ['number', ({ process }: Subject) => process.pid],
  host: ['text', ({ process }: Subject) => process.hostLabel ?? (process.host || undefined)],
} as const;

const idIn = ({ process }: Subject, id: number | undefined): number | undefined =>
  id ? id + (process.idOffset ?? 0) : undefined;

function stackColumns<S>(
  stackOf: (subject: S) => Stack | undefined,
): Columns<S, Pick<HostSpanRow, 'caller' | 'stack'>> {
  return {
    caller: ['place', (subject) => stackOf(subject)?.caller],
    stack: ['stack', (subject) => stackOf(subject)?.frames],
  };
}

function marksOf<Type extends Mark['type'], S>(
  type: Type,
  subjectOf: (mark: Extract<Mark, { type: Type }>, catalog: Catalog) => S,
): (reading: Reading, emit: (subject: S) => void) => Scanner {
  return (_, emit) => ({
    beginBatch({ marks, catalog }) {
      for (const mark of marks)
        if (mark.type === type) emit(subjectOf(mark as Extract<Mark, { type: Type }>, catalog));
    },
  });
}

const ZONES = table<ZoneRow, TableRows['zones']>({
  columns: {
    name: ['text', (zone) => zone.name.text],
    kind: ['text', (zone) => KINDS[zone.kind]],
    ...PROCESS_COLUMNS,
    queue: ['text', (zone) => zone.track.queue?.name],
    id: ['number', (zone) => idIn(zone, zone.id)],
    parentId: ['number', (zone) => idIn(zone, zone.parentId)],
    depth: ['number', (zone) => zone.depth],
    frame: ['number', (zone) => zone.frame],
    submitNs: ['moment', (zone) => zone.submitNs],
    startNs: ['moment', (zone) => (zone.isTimed ? zone.startNs : undefined)],
    endNs: ['moment', (zone) => (zone.isTimed ? zone.endNs : undefined)],
    durationNs: ['number', (zone) => (zone.isTimed ? zone.durationNs : undefined)],
    busyNs: ['number', (zone) => (zone.isTimed ? zone.busyNs : undefined)],
    selfNs: ['number', (zone) => (zone.isTimed ? zone.selfNs : undefined)],
    netNs: ['number', (zone) => zone.netNs],
    shared: ['boolean', (zone) => zone.isShared],
    groups: ['groups', (zone) => zone.groups],
    source: ['place', (zone) => zone.name.source],
    kernel: ['text', (zone) => zone.name.kernel?.identity],
    entryPoint: ['text', (zone) => entryPointOf(zone.name)],
    enclosing: ['text', (zone) => zone.enclosing?.text],
    bytes: ['number', (zone) => zone.bytes || undefined],
    direction: ['text', (zone) => zone.direction],
    zoneId: ['number', (zone) => idIn(zone, zone.zoneId)],
    timed: ['boolean', (zone) => zone.isTimed],
    roundingNs: ['number', (zone) => zone.roundingNs || undefined],
    timedApart: ['boolean', (zone) => zone.isTimedApart],
    ...stackColumns((zone: ZoneRow) => zone.stack),
  },
  scan: (_, emit) => ({ addZone: emit }),
  matches: ({ name }, filter) => nameContains(name, filter),
});

const ACTIVITIES: Partial<Record<Activity, HostSpanRow['activity']>> = {
  [Activity.Submit]: 'submit',
  [Activity.Compile]: 'compile',
  [Activity.Wait]: 'wait',
  [Activity.Readback]: 'readback',
  [Activity.Upload]: 'upload',
  [Activity.Allocate]: 'allocate',
  [Activity.Display]: 'display',
  [Activity.Script]: 'script',
  [Activity.GarbageCollection]: 'gc',
  [Activity.Idle]: 'idle',
  [Activity.Runtime]: 'runtime',
  [Activity.Tracer]: 'tracer',
  [Activity.Record]: 'record',
};

function attributesOf({ attributes }: HostSpan): HostSpanRow['attributes'] {
  return Object.fromEntries(
    [...attributes].flatMap(([name, value]) =>
      typeof value === 'object' ? [] : [[name, typeof value === 'bigint' ? `${value}` : value]],
    ),
  );
}

const HOST_SPANS = table<HostSpan & Subject, TableRows['hostSpans']>({
  columns: {
    name: ['text', (span) => span.name.text],
    activity: ['text', (span) => ACTIVITIES[span.activity] ?? 'other'],
    ...PROCESS_COLUMNS,
    threadId: ['number', (span) => span.thread.id],
    thread: ['text', (span) => span.thread.name],
    startNs: ['moment', (span) => span.timeNs],
    endNs: ['moment', (span) => span.endNs],
    durationNs: ['number', (span) => span.endNs - span.timeNs],
    async: ['boolean', (span) => span.isAsync],
    sampled: ['boolean', isSampled],
    bytes: ['number', (span) => span.bytes],
    direction: [
      'text',
      ({ activity }) =>
        activity === Activity.Upload ? 'upload' : activity === Activity.Readback ? 'readback' : undefined,
    ],
    zoneId: ['number', (span) => idIn(span, span.zoneId)],
    zone: ['text', (span) => span.zone?.text],
    kernel: ['text', (span) => span.compiled?.kernel?.identity],
    attributes: ['object', attributesOf],
    ...stackColumns(({ process, stack }: HostSpan) => stackFrom(process, stack)),
  },
  scan: marksOf('hostSpan', (span, catalog) => ({ ...span, catalog })),
  matches: ({ name }, filter) => name.text.includes(filter),
  whyEmpty: 'The trace has no host spans. Record it to a file, with the detail "submit" or finer.',
});

const FRAMES = table<Omit<CountedFrame, 'gpuNs'> & Subject & { gpuNs?: number }, TableRows['frames']>({
  isOfProcess: true,
  columns: {
    frame: ['number', (frame) => frame.number],
    ...PROCESS_COLUMNS,
    startNs: ['moment', (frame) => frame.startNs],
    endNs: ['moment', (frame) => frame.startNs + frame.intervalNs],
    durationNs: ['number', (frame) => frame.intervalNs],
    gpuNs: ['number', (frame) => frame.gpuNs],
  },
  scan: (_, emit) =>
    new Frames(Infinity, (frames, frame) => {
      const { catalog, process } = frames;
      emit({
        ...frame,
        catalog,
        process,
        gpuNs: frames.isTrue(frame.gpuNs) && !frame.isDisturbed ? frame.gpuNs : undefined,
      });
    }),
  whyEmpty:
    'The trace has no whole frame. A frame lasts from one present, or call of tracer.frame(), to the next.',
});

const GAPS = table<GapSummary & Subject, TableRows['gaps']>({
  isOfProcess: true,
  columns: {
    ...PROCESS_COLUMNS,
    startNs: ['moment', (gap) => gap.startNs],
    endNs: ['moment', (gap) => gap.endNs],
    durationNs: ['number', (gap) => gap.endNs - gap.startNs],
    cause: ['text', (gap) => gap.cause],
    detail: ['text', (gap) => gap.detail || undefined],
    timesNs: ['causes', (gap) => gap.timesNs],
    ...stackColumns(({ span }: GapSummary) => span && stackFrom(span.process, span.stack)),
  },
  scan: (reading, emit) => new Gaps(reading, (gap) => emit(summarizeGap(gap))),
  whyEmpty: 'The trace has no gaps. They are known only from the detail "submit" on.',
});

interface CounterSample extends Subject {
  readonly counter: { name: string; unit: string; device: { name: string }; gpu: string };
  readonly timeNs: number;
  readonly value: number;
  readonly durationNs?: number;
}

function emitSamples(mark: Mark, catalog: Catalog, emit: (sample: CounterSample) => void): void {
  if (mark.type === 'counter') emit({ ...mark, catalog, process: mark.counter.process });
  if (mark.type !== 'gpuMetrics') return;
  const { process, gpu } = mark;
  const counters = seriesOf(mark).map((series) => ({ ...series, device: { name: mark.device }, gpu }));
  forEachSample(mark, (sample, timeNs, endNs) => {
    for (const counter of counters)
      emit({
        catalog,
        process,
        counter,
        timeNs,
        value: valueAt(counter, sample),
        durationNs: endNs - timeNs,
      });
  });
}

const COUNTERS = table<CounterSample, TableRows['counters']>({
  columns: {
    name: ['text', ({ counter }) => counter.name],
    unit: ['text', ({ counter }) => counter.unit],
    ...PROCESS_COLUMNS,
    device: ['text', ({ counter }) => counter.device.name],
    gpu: ['text', ({ counter }) => counter.gpu || undefined],
    timeNs: ['moment', (sample) => sample.timeNs],
    value: ['number', (sample) => sample.value],
    durationNs: ['number', (sample) => sample.durationNs],
  },
  scan: (_, emit) => ({
    beginBatch: ({ marks, catalog }) => marks.forEach((mark) => emitSamples(mark, catalog, emit)),
  }),
  matches: ({ counter }, filter) => counter.name.includes(filter),
  whyEmpty:
    'The trace has no counters. Record it with "gpu-tracer run --counters", or with the option counters.',
});

export const TABLES: Record<TableName, Table> = {
  zones: ZONES,
  hostSpans: HOST_SPANS,
  frames: FRAMES,
  gaps: GAPS,
  counters: COUNTERS,
};

export const TABLE_NAMES = Object.keys(TABLES) as TableName[];

/** Returns what calls `emit` for each row that the filter keeps. */
export function scanTable(
  table: Table,
  reading: Reading,
  filter: string,
  emit: (subject: Subject) => void,
): Scanner {
  return table.scan(
    reading,
    filter === '' ? emit : (subject) => table.matches!(subject, filter) && emit(subject),
  );
}
