// Puts what a TrackStore holds in the order in which the page shows it, with times that count from the ruler's zero.

import { subjectOf } from '../../analysis/finding-subject';
import type { Finding } from '../../analysis/findings';
import type { ZonePlace } from '../../query/flame/zone-tree';
import type { Reading } from '../../query/reading';
import type { Cause } from '../../query/gaps/causes';
import type { CounterInfo, ProcessInfo, ThreadInfo, Track } from '../../model/catalog';
import { counterLabel, processLabel } from '../../model/display-names';
import { LazyMap } from '../../util/lazy-map';
import { formatCount, formatDuration, shortName } from '../../util/text';
import { type CounterData, type FramesData, type Place, SpanRole, type TrackData } from './data';
import type { CounterSamples } from './counter-samples';
import type { Row } from './rows';
import { shown } from './span-types';
import type { StoredLane, StoredProcess, TrackStore } from './track-store';

const TITLE_SUFFIXES: Partial<Record<SpanRole, string>> = {
  [SpanRole.Promise]: ', promises',
  [SpanRole.Sample]: ', JavaScript',
};

/** The lanes of each queue, or of each thread. */
function lanesByOwner(lanes: readonly StoredLane[], role: SpanRole): StoredLane[][] {
  const owners = new LazyMap<Track | ThreadInfo | undefined, StoredLane[]>(() => []);
  for (const each of lanes)
    if (each.role === role) owners.of(each.lane.track ?? each.lane.thread?.info).push(each);
  return [...owners.values()];
}

/** A title has little room, so a thread's number is shown only if its name is not enough. */
function threadTitles(lanes: readonly StoredLane[]): Map<ThreadInfo, string> {
  const threads = [...new Set(lanes.flatMap(({ lane }) => lane.thread?.info ?? []))];
  const uses = new Map<string, number>();
  for (const { name } of threads) uses.set(name, (uses.get(name) ?? 0) + 1);
  return new Map(
    threads.map((thread) => {
      const { id, name } = thread;
      return [thread, name && uses.get(name) === 1 ? name : `${name || 'thread'} ${id}`];
    }),
  );
}

/** The index of a track, and what is added to the times of its catalog. */
interface ShownTrack {
  readonly index: number;
  readonly offsetNs: number;
}

function placeOn({ index, offsetNs }: ShownTrack, startNs: number, endNs: number): Place {
  return { track: index, startNs: startNs + offsetNs, endNs: endNs + offsetNs };
}

export class TrackList {
  readonly processes: ProcessInfo[] = [];
  readonly processTitles: string[] = [];
  readonly processTags: string[] = [];
  readonly tracks: TrackData[] = [];
  readonly counters: CounterData[] = [];
  readonly counterInfos: CounterInfo[] = [];
  readonly frames: FramesData[] = [];
  /** The bytes of the spans, in the order of `tracks`. */
  readonly spans: Uint8Array[] = [];
  /** It lacks the queues that have no track. */
  readonly queues = new Map<Track, ShownTrack>();
  readonly idleTracks = new Map<ProcessInfo, ShownTrack>();
  readonly durationNs: number;
  /** The ruler's zero, counted from `Timeline.originNs`. */
  readonly #zeroNs: number;
  #thinnedNs = 0;
  #averagedNs = 0;

  constructor(
    private readonly store: TrackStore,
    { extent, busy }: Reading,
  ) {
    this.#zeroNs = Number.isFinite(extent.startNs) ? extent.startNs : 0;
    this.durationNs = Math.max(0, extent.endNs - this.#zeroNs);
    [...extent.catalogs].forEach((catalog, trace) => {
      // A helper that only probes for a GPU comes last.
      for (const process of catalog.processes.toSorted(
        (a, b) => Math.sign(b.submissions) - Math.sign(a.submissions),
      )) {
        const stored = store.processes.get(process);
        if (!stored) continue;
        this.#addProcess(process, stored, extent.offsetOf(catalog) - this.#zeroNs);
        this.processes.push(process);
        const tag = shown((extent.catalogs.size > 1 ? `trace ${trace + 1}, ` : '') + processLabel(process));
        this.processTags.push(tag);
        this.processTitles.push(`${shortName(process.command)} (${tag})`);
      }
    });
    for (const [track, { index }] of this.queues)
      this.tracks[index].busy = { ns: busy.queues.get(track)?.busyNs ?? 0 };
  }

  readonly placeOf = ({ track, startNs, durationNs }: ZonePlace): Place | undefined => {
    const queue = this.queues.get(track);
    return queue && placeOn(queue, startNs, startNs + durationNs);
  };

  /** The gap in which a cause took most time. */
  largestGapOf(cause: Cause): Place | undefined {
    const gap = this.store.largestGaps.get(cause);
    return gap && placeOn(this.idleTracks.get(gap.process)!, gap.startNs, gap.endNs);
  }

  /** The tracks, with the time of which each queue's finding gives a share. */
  tracksWith(findings: readonly Finding[]): TrackData[] {
    for (const finding of findings) {
      const queue = this.queues.get(subjectOf(finding).queue!);
      if (queue && finding.type === 'busy') this.tracks[queue.index].busy!.ofNs = finding.processSpanNs;
    }
    return this.tracks;
  }

  /** Says what was merged or left out to make the trace fit. */
  warnings(): string[] {
    const { resolutionNs, all } = this.store.rows;
    const sum = (valueOf: (row: Row) => number): string =>
      formatCount(all.reduce((total, row) => total + valueOf(row), 0));
    const merging =
      `The trace has more zones and spans than the report's timeline holds, so ${sum(({ merged }) => merged)} of them ` +
      `are merged into ${sum(({ blocks }) => blocks)} blocks, each shorter than ${formatDuration(resolutionNs)}. The ` +
      'table and the distributions count every zone. To see each one, use --from and --to, or --format perfetto.';
    const thinning = `Counter plots keep only the lowest and highest sample of each ${formatDuration(this.#thinnedNs)}.`;
    const averaging =
      `The plots of GPU metrics show means over about ${formatDuration(this.#averagedNs)}. To see each sample, use ` +
      '--from and --to, or --format perfetto.';
    return [
      ...(resolutionNs > 0 ? [merging] : []),
      ...(this.#thinnedNs > 0 ? [thinning] : []),
      ...(this.#averagedNs > 0 ? [averaging] : []),
    ];
  }

  /** `offsetNs` is added to the times of the process's catalog. */
  #addProcess(info: ProcessInfo, { lanes, counters, gaps, frames }: StoredProcess, offsetNs: number): void {
    const process = this.processes.length;
    lanes.sort(
      ({ lane: a }, { lane: b }) => (a.track?.index ?? -1) - (b.track?.index ?? -1) || a.rank - b.rank,
    );
    const threads = threadTitles(lanes);
    const addLanes = (role: SpanRole): void => {
      for (const owned of lanesByOwner(lanes, role)) {
        const { track, thread } = owned[0].lane;
        const title = thread ? threads.get(thread.info) + (TITLE_SUFFIXES[role] ?? '') : track?.queue?.name;
        if (track) this.queues.set(track, { index: this.tracks.length, offsetNs });
        this.#addTrack(
          title ?? 'Host zones',
          role,
          owned.flatMap(({ rows }) => rows),
          -this.#zeroNs,
          track,
        );
      }
    };
    if (frames) {
      this.#addTrack('Frames', SpanRole.Frame, [frames.row], offsetNs);
      this.frames.push(
        frames.samples.toData(process, offsetNs, frames.source.isTrue(frames.source.gpuTimes.quantile(0.5))),
      );
    }
    addLanes(SpanRole.Window);
    addLanes(SpanRole.Gpu);
    if (gaps) {
      this.idleTracks.set(info, { index: this.tracks.length, offsetNs });
      this.#addTrack('GPU idle', SpanRole.Idle, [gaps], offsetNs);
    }
    [SpanRole.Call, SpanRole.Promise, SpanRole.Sample].forEach(addLanes);

    for (const [counter, samples] of counters) this.#addCounter(counter, samples);
  }

  #addCounter(counter: CounterInfo, samples: CounterSamples): void {
    const { budget, capacity } = counter;
    const highest = (): number =>
      samples.values.reduce((most, value) => (value > most ? value : most), -Infinity);
    const peakOfAll = highest();
    // Memory is allocated, and GPU metrics are sampled, long before the first GPU work and after the last.
    if ((budget ?? capacity) !== undefined && !samples.cutTo(this.#zeroNs, this.#zeroNs + this.durationNs))
      return;
    this.counters.push({
      title: shown(counterLabel(counter)),
      process: this.processes.length,
      unit: shown(counter.unit),
      timesNs: samples.timesNs.map((timeNs) => timeNs - this.#zeroNs),
      values: samples.values.map((value) => (Number.isNaN(value) ? null : value)),
      peak: capacity === undefined ? peakOfAll : highest(),
      capacity,
      isAveraged: (capacity !== undefined && samples.resolutionNs > 0) || undefined,
    });
    this.counterInfos.push(counter);
    if (capacity === undefined) this.#thinnedNs = Math.max(this.#thinnedNs, samples.resolutionNs);
    else this.#averagedNs = Math.max(this.#averagedNs, samples.resolutionNs);
  }

  #addTrack(title: string, role: SpanRole, rows: Row[], offsetNs: number, track?: Track): void {
    this.tracks.push({
      title: shown(title),
      process: this.processes.length,
      role,
      roundingNs: track?.queue?.roundingNs,
      estimatesDraws: track?.device?.timesOnlyDurations || undefined,
      rows: rows.map(({ length, firstNs }) => ({ length, originNs: firstNs + offsetNs })),
    });
    for (const row of rows) this.spans.push(...row.finish());
  }
}
