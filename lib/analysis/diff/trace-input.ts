// Reduces a trace to the form that `gpu-tracer diff` compares.

import { DETAILS, Kind, KINDS } from '../../format/records';
import type { Track } from '../../model/catalog';
import { isGpuWork, isOutermostWork } from '../../model/kinds';
import { survivesRounding } from '../../model/rounding';
import { RowMetrics } from '../../query/gpu-metrics/row-metrics';
import { type Group, groupsBy, kindOf, type ZoneGroups } from '../../query/groups';
import { isByName } from '../../query/keys';
import { Lookahead } from '../../query/lookahead';
import { measuresFor } from '../../query/measures';
import type { Reading } from '../../query/reading';
import type { SummaryChoices } from '../../query/summary';
import { type WorkRow, WorkScan } from '../../query/work';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import { whyNoZonesIn } from '../warnings';
import { CountsInputBuilder } from './counts-input';
import { ElapsedBuilder } from './elapsed-input';
import { type Basis, type DiffInput, type InputRow, listOf } from './input';
import { RowBuilder } from './row-builder';
import { RunSeries } from './run-series';
import { UntimedWork } from './untimed-work';
import { noRuns, WholeFrames } from './whole-frames';

/**
 * By name, these are the rows of the finest level that the trace has, and the program's own zones. The automatic zones
 * around that level would only report each change again.
 */
function rowsOf(groups: ZoneGroups<RowBuilder>, byName: boolean, metrics: RowMetrics): InputRow[] {
  const [{ all }, names] = [groups, groups.names()];
  const build = ({ index, contents }: Group<RowBuilder>, kind: string, inTotal: boolean): InputRow => ({
    ...contents.build(names[index], kind, inTotal),
    ...metrics.of(contents),
  });
  if (!byName) return all.map((group) => build(group, kindOf(group), true));
  const levels = [
    isOutermostWork,
    ...[Kind.Barrier, Kind.Submit].map((level) => (kind: Kind) => kind === level),
  ];
  const isAdded = levels.find((isOfLevel) => all.some(({ kind }) => isOfLevel(kind!)));
  return all
    .filter(({ kind }) => kind === Kind.Zone || isGpuWork(kind!) || isAdded?.(kind!))
    .map((group) => build(group, KINDS[group.kind!], isAdded?.(group.kind!) ?? group.contents.isOutermost));
}

function samplingWarnings(rows: InputRow[]): string[] {
  if (rows.every(({ count, timed }) => timed === count)) return [];
  return [
    'It was traced with a limit on the overhead, so a time with a ~ is estimated from the runs that were timed.',
    ...rows
      .filter(({ timed }) => timed === 0)
      .map(({ name }) => `"${name}" ran but was never timed, so it cannot be compared.`),
  ];
}

const isTooRounded = ({ queue, cost }: Track): boolean =>
  !survivesRounding(queue?.roundingNs, cost.busyNs / (cost.submissions || 1));

/** What to read besides the GPU's times. */
export interface Extras {
  readonly withElapsed?: boolean;
  readonly withCounts?: boolean;
}

/** Reads to the end. */
export async function inputOfTrace(
  title: string,
  reading: Reading,
  { by = ['name'], measures = measuresFor(), withElapsed, withCounts }: SummaryChoices & Extras,
): Promise<DiffInput> {
  const frames = new WholeFrames();
  const groups = groupsBy(
    by,
    () => new RowBuilder(frames, reading.firstRuns, measures),
    // A window that held no GPU work is on no queue.
    ({ track, kind }) => track.queue !== null && kind !== Kind.Label,
  );
  const [inFrames, tracingInFrames] = [noRuns(), noRuns()];
  const submissions = new RunSeries(frames);
  /** For each submission, its time outside its work. */
  const betweenWork = new RunSeries(frames);
  /** The time of the work that has finished on a queue since its last submission did. */
  const work = new LazyMap((_: Track) => ({ ns: 0 }));
  const metrics = new RowMetrics(!!reading.part);
  const add = (zone: WorkRow, withMetrics: boolean): void => {
    const group = groups.add(zone);
    if (withMetrics) metrics.add(zone, group ? [group.contents] : []);
    else if (group && isOutermostWork(zone.kind)) metrics.skip(group.contents);
    frames.add(inFrames, zone.selfNs, zone);
    if (isOutermostWork(zone.kind)) work.of(zone.track).ns += zone.busyNs;
    if (zone.kind !== Kind.Submit) return;
    frames.add(tracingInFrames, zone.timestampNs, zone);
    submissions.add(zone, zone.busyNs - zone.timestampNs);
    betweenWork.add(zone, Math.max(0, zone.busyNs - work.of(zone.track).ns));
    work.of(zone.track).ns = 0;
  };
  const scan = new WorkScan();
  const untimed = new UntimedWork();
  const lookahead = new Lookahead(
    () => groups.keys,
    (zones) => {
      const withMetrics = metrics.wants(zones.catalog);
      scan.forEach(zones, (zone) => add(zone, withMetrics));
    },
  );
  const elapsed = withElapsed ? new ElapsedBuilder(reading) : undefined;
  const counts = withCounts ? new CountsInputBuilder() : undefined;
  await reading.visit({
    addZone(zone) {
      elapsed?.addZone(zone);
      counts?.addZone(zone);
    },
    beginBatch(batch) {
      elapsed?.beginBatch(batch);
      counts?.beginBatch(batch);
      frames.addMarks(batch);
      metrics.addMarks(batch);
      untimed.add(batch, frames);
      lookahead.add(batch);
    },
  });
  lookahead.flush();

  const rows = rowsOf(groups, isByName(by), metrics);
  const compilingNs = (per: Basis): number =>
    sum(rows.flatMap(({ shapes }) => shapes).map((runs) => runs[per].compilingNs ?? 0));
  const { processes, warnings, part } = reading;
  const catalogs = [...reading.catalogs];
  const devices = processes.flatMap((process) => process.devices);
  const programNs = reading.busy.summedNs;
  const sampled = reading.shares.sampling().timed !== undefined;
  const hasWork = !isByName(by) || groups.all.some(({ kind }) => isOutermostWork(kind!));
  const parts = rows.flatMap(({ inTotal, shapes }) => (inTotal ? shapes : []));
  if (hasWork) parts.push(betweenWork.summary());
  return {
    title,
    rows: new Map(rows.map((row) => [isByName(by) ? `${row.kind} ${row.name}` : row.name, row])),
    conditions: {
      device: listOf(devices.map(({ name }) => name)),
      driver: listOf(devices.map(({ driver }) => driver)),
      detail: DETAILS.findLast((detail) => processes.some((process) => process.detail === detail)) ?? '',
    },
    warnings: [...warnings, ...groups.advice(), ...samplingWarnings(rows)],
    trace: {
      totalNs: {
        program: programNs - compilingNs('program'),
        frame: inFrames.ns / (frames.count || 1) - compilingNs('frame'),
      },
      // The times of untimed work are estimates, but every submission has a true one.
      partsOfTotal: sampled || rows.length === 0 ? [submissions.summary()] : parts,
      compilingNs: compilingNs('program'),
      tracingNs: { program: reading.busy.tracingNs, frame: tracingInFrames.ns / (frames.count || 1) },
      untimed,
      frames: frames.count,
      hasRowsOfFrames: by.includes('frame'),
      commands: [
        ...new Set(processes.flatMap(({ command, devices }) => (devices.length > 0 ? [command] : []))),
      ],
      software: devices.some(({ software }) => software),
      sampled,
      tooRounded: catalogs.some(({ tracks }) => tracks.some(isTooRounded)),
      damaged: catalogs.some(({ damaged }) => damaged),
      partlyRead: catalogs.some(({ partlyRead }) => partlyRead),
      reachedSizeLimit: catalogs.some(({ reachedSizeLimit }) => reachedSizeLimit),
      ended: processes.every(({ ended }) => ended),
      whyEmpty:
        programNs > 0 ? undefined : (part?.whyEmpty() ?? [...warnings, ...whyNoZonesIn(reading)].join(' ')),
      part: part?.finding(),
      elapsed: elapsed?.build(),
      counts: counts?.build(),
    },
  };
}
