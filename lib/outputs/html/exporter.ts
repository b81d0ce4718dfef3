import type { Report } from '../../analysis/overview';
import type { Batch } from '../../model/batch';
import type { Catalog, CounterInfo, ProcessInfo, Track } from '../../model/catalog';
import type { Exporter } from '../exporter';
import { splitMessages } from '../finding-order';
import { memoize } from '../../util/memoize';
import type { Write } from '../../util/write';
import { counterLabel, processLabel } from '../../model/display-names';
import type { Lane, Span } from '../lanes';
import { formatCount, formatDuration } from '../../util/text';
import { Timeline, type TimelineSink } from '../timeline';
import { type ReportData, Role } from './data';
import { ZoneTypes } from './zone-types';
import { writePage } from './page';
import { encodePayload } from './payload';
import { Field, type Row, Rows } from './rows';
import { CounterSamples } from './counter-samples';

/** The most spans that a report holds. With more zones than this, neighbours are merged. */
const MAX_SPANS = 1_500_000;

/** The most distinct workgroup counts that a report holds. Zones with further ones are shown without their counts. */
const MAX_GROUPS = 65_536;

/** Writes one HTML file that holds the trace, the page and its script, and loads nothing from elsewhere. */
export class HtmlExporter implements Exporter, TimelineSink {
  readonly #timeline = new Timeline(this);
  readonly #zoneTypes = new ZoneTypes();
  readonly #rows: Rows;
  /** Indexed by the lane's id minus one. Each lane has a row for each level of nesting. */
  readonly #lanes: { lane: Lane; rows: Row[] }[] = [];
  readonly #frames = new Map<ProcessInfo, { row: Row; zoneType: number; lastNs: number }>();
  readonly #counters = new Map<CounterInfo, CounterSamples>();
  readonly #catalogs = new Set<Catalog>();
  readonly #groups = [''];
  readonly #groupsIndex = new Map<string, number>();

  /** `report` is called by finish(), and returns the report of the same traces. */
  constructor(
    private readonly write: Write,
    private readonly report: () => Report,
    maxSpans = MAX_SPANS,
  ) {
    this.#rows = new Rows(maxSpans);
  }

  add(batch: Batch): void {
    this.#catalogs.add(batch.catalog);
    this.#zoneTypes.add(batch);
    this.#timeline.add(batch);
  }

  finish(): string[] {
    const { zones, cost, findings, dropped, warnings } = this.report();
    const ownWarnings = [...this.#timeline.warnings(), ...this.#mergeNotes()];
    const processes = this.#activeProcesses();
    const title = (name: string, process: ProcessInfo): string =>
      process.submissions === 0 || processes.length > 1 ? `${name} (${processLabel(process)})` : name;
    const tracks = this.#tracks(title);
    let { firstNs, lastNs } = this.#rows;
    for (const [{ budget }, { timesNs }] of this.#counters) {
      if (budget !== undefined) continue;
      [firstNs, lastNs] = [Math.min(firstNs, timesNs[0]), Math.max(lastNs, timesNs[timesNs.length - 1])];
    }
    // Memory is allocated long before the first GPU work, and freed after the last.
    for (const [counter, samples] of this.#counters) {
      if (counter.budget !== undefined && !samples.cutTo(firstNs, lastNs)) this.#counters.delete(counter);
    }
    const { verdict, others } = splitMessages(findings);
    const durationNs = Math.max(0, lastNs - firstNs);
    const devices = processes.flatMap(({ devices }) => devices.map(({ name }) => name));
    const data: ReportData = {
      title: processes[0]?.command || 'GPU trace',
      facts: [
        `${formatCount(zones.reduce((sum, { count }) => sum + count, 0))} zones over ${formatDuration(durationNs)}`,
        ...(processes.length > 1 ? [`${processes.length} processes`] : []),
        ...new Set(devices),
      ],
      findings: [...verdict, ...others, ...(cost ? [cost.message] : [])],
      warnings: [
        ...(dropped > 0 ? [`${formatCount(dropped)} zones were not timed.`] : []),
        ...warnings,
        ...ownWarnings,
      ],
      zoneTypes: this.#zoneTypes.list(zones),
      groups: this.#groups,
      tracks: tracks.map(({ title, rows }) => ({
        title,
        rows: rows.map(({ role, length }) => ({ role, length })),
      })),
      counters: [...this.#counters].map(([counter, { timesNs, values }]) => ({
        title: title(counterLabel(counter), counter.process),
        unit: counter.unit,
        timesNs: timesNs.map((timeNs) => timeNs - firstNs),
        values,
      })),
      durationNs,
    };
    writePage(
      this.write,
      encodePayload(
        data,
        tracks.flatMap(({ rows }) => rows),
        firstNs,
      ),
    );
    return ownWarnings;
  }

  lane(lane: Lane): void {
    this.#lanes.push({ lane, rows: [] });
  }

  begin(span: Span, lane: Lane, level: number): void {
    const row = (this.#lanes[lane.id - 1].rows[level] ??= this.#rows.create(
      lane.track ? Role.Gpu : Role.Host,
    ));
    const zoneType = this.#zoneTypes.indexOf(span.name, span.kind);
    const idleNs = span.endNs - span.startNs - span.busyNs;
    const extra = span.groups ? 2 * this.#indexOfGroups(span.groups) : idleNs > 0 ? 2 * idleNs - 1 : 0;
    this.#rows.add(row, span.startNs, span.endNs, zoneType, extra);
  }

  /** A frame is drawn as a span from the previous frame mark to this one. */
  frame(process: ProcessInfo, timeNs: number): void {
    const frames = this.#frames.get(process);
    if (!frames) {
      const zoneType = this.#zoneTypes.indexOfFrame();
      this.#frames.set(process, { row: this.#rows.create(Role.Frames), zoneType, lastNs: timeNs });
    } else if (timeNs >= frames.lastNs) {
      this.#rows.add(frames.row, frames.lastNs, timeNs, frames.zoneType, 0);
      frames.lastNs = timeNs;
    }
  }

  counter(counter: CounterInfo, timeNs: number, value: number): void {
    if (!this.#counters.has(counter)) this.#counters.set(counter, new CounterSamples());
    this.#counters.get(counter)!.add(timeNs, value);
  }

  #indexOfGroups(text: string): number {
    const known = this.#groupsIndex.get(text);
    if (known !== undefined || this.#groups.length === MAX_GROUPS) return known ?? 0;
    this.#groupsIndex.set(text, this.#groups.length);
    return this.#groups.push(text) - 1;
  }

  /**
   * The processes that submitted work, with the most submissions first. That leaves out helpers that only probe for a
   * GPU. If none submitted, it returns the first.
   */
  #activeProcesses(): ProcessInfo[] {
    const all = this.#processes().sort((a, b) => b.submissions - a.submissions);
    return all.filter(({ submissions }, rank) => submissions > 0 || rank === 0);
  }

  #processes(): ProcessInfo[] {
    return [...this.#catalogs].flatMap(({ processes }) => processes);
  }

  /** Lists the tracks in the order shown: for each process, the host and then each queue. */
  #tracks(title: (name: string, process: ProcessInfo) => string): { title: string; rows: Row[] }[] {
    const tracksOf = memoize<ProcessInfo, Map<Track | undefined, Row[]>>((process) => {
      const frames = this.#frames.get(process)?.row;
      return new Map([[undefined, frames?.length ? [frames] : []]]);
    });
    const order = ({ track }: Lane): number => track?.index ?? -1;
    const lanes = this.#lanes.toSorted((a, b) => order(a.lane) - order(b.lane) || a.lane.rank - b.lane.rank);
    for (const { lane, rows } of lanes) {
      const tracks = tracksOf(lane.process);
      if (!tracks.has(lane.track)) tracks.set(lane.track, []);
      tracks.get(lane.track)!.push(...rows);
    }
    return this.#processes().flatMap((process) =>
      [...tracksOf(process)]
        .filter(([, rows]) => rows.length > 0)
        .map(([track, rows]) => ({ title: title(track?.queue?.name ?? 'Host', process), rows })),
    );
  }

  #mergeNotes(): string[] {
    const notes = [];
    const { resolutionNs, all } = this.#rows;
    if (resolutionNs > 0) {
      let [zones, blocks] = [0, 0];
      for (const row of all) {
        for (let i = 0; i < row.length; i++) {
          const count = row.get(i, Field.Count);
          if (count === 1) continue;
          zones += count;
          blocks++;
        }
      }
      notes.push(
        `The trace has more zones than the report's timeline holds, so ${formatCount(zones)} of them are merged ` +
          `into ${formatCount(blocks)} blocks, each shorter than ${formatDuration(resolutionNs)}. The table and ` +
          'the distributions count every zone. To see each one, use --filter or --format perfetto.',
      );
    }
    const thinnedNs = [...this.#counters.values()].reduce(
      (ns, series) => Math.max(ns, series.resolutionNs),
      0,
    );
    if (thinnedNs > 0) {
      notes.push(
        `Counter plots keep only the lowest and highest sample of each ${formatDuration(thinnedNs)}.`,
      );
    }
    return notes;
  }
}
