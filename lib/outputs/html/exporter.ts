import { nameFilter } from '../../analysis/filter';
import { FlameCollector } from '../../analysis/flame/collector';
import { Overview, type OverviewOptions, type Report } from '../../analysis/overview';
import { TraceExtent } from '../../analysis/trace-extent';
import { Batch, type BatchContents } from '../../model/batch';
import type { ProcessInfo } from '../../model/catalog';
import { Lookahead } from '../../model/lookahead';
import { formatCount, formatDuration, printable } from '../../util/text';
import type { Write } from '../../util/write';
import type { Exporter } from '../exporter';
import { counterTables, untimedLines } from '../table';
import { Timeline } from '../timeline';
import type { ReportData } from './data';
import { linkFindings } from './finding-links';
import { flamesOf } from './flames';
import { writePage } from './page';
import { encodePayload } from './payload';
import { shown, SpanTypes } from './span-types';
import { Tables } from './tables';
import { TrackList } from './track-list';
import { TrackStore } from './track-store';

/** The most spans that a report holds. With more than this, neighbours are merged. */
const MAX_SPANS = 1_500_000;

const MAX_WARNING_LENGTH = 1000;

const EMPTY: BatchContents = { parts: [], marks: [], warnings: [], dropped: 0, evicted: 0 };

/** The process that submitted most. That is not a helper that only probes for a GPU. */
function busiest(processes: readonly ProcessInfo[]): ProcessInfo {
  return processes.reduce((most, process) => (process.submissions > most.submissions ? process : most));
}

/**
 * Writes one HTML file that holds the trace, the page and its script, and loads nothing from elsewhere. It applies the
 * filter itself, and `by` only chooses the table that the page opens on.
 */
export class HtmlExporter implements Exporter {
  readonly #overview: Overview;
  readonly #extent = new TraceExtent();
  readonly #flame = new FlameCollector();
  readonly #types = new SpanTypes();
  readonly #tables: Tables;
  readonly #store: TrackStore;
  readonly #timeline: Timeline;
  readonly #lookahead: Lookahead;
  readonly #filter: string;
  #report: Report | undefined;

  constructor(
    private readonly write: Write,
    private readonly options: OverviewOptions = {},
    maxSpans = MAX_SPANS,
  ) {
    const { by = ['name'], filter = '' } = options;
    this.#filter = filter;
    this.#tables = new Tables(this.#types, by, filter);
    this.#store = new TrackStore(this.#types, (columns) => this.#tables.tagsOf(columns), maxSpans);
    this.#timeline = new Timeline(this.#store);
    this.#overview = new Overview(
      { ...options, by: ['name'] },
      {
        onGap: (process, gap) => this.#store.gap(process, gap),
        onFrame: (frames, frame) => this.#store.countedFrame(frames, frame),
      },
    );
    this.#lookahead = new Lookahead(({ catalog, countedSlices }) => {
      const zones = new Batch(catalog, { ...EMPTY, parts: countedSlices });
      this.#tables.add(zones);
      this.#draw(zones);
    });
  }

  add(batch: Batch): void {
    this.#overview.add(batch);
    this.#extent.add(batch);
    this.#flame.add(batch);
    this.#draw(new Batch(batch.catalog, { ...EMPTY, marks: batch.marks }));
    this.#lookahead.add(batch, this.#tables.preview(batch));
  }

  /** The report by name of the same batches. Call it after the last one. */
  report(): Report {
    return (this.#report ??= this.#overview.report());
  }

  finish(): string[] {
    this.#lookahead.flush();
    const report = this.report();
    const list = new TrackList(this.#store, this.#extent);
    const ownWarnings = [...this.#timeline.warnings(), ...list.warnings()];
    // The findings and the flame graphs link to the rows of the finished tables.
    const tables = this.#tables.finish(this.#overview, report, list.placeOf);
    const data: ReportData = {
      ...this.#heading(report, list.durationNs),
      warnings: [...untimedLines(report.dropped), ...report.warnings, ...ownWarnings].map((warning) =>
        printable(warning, MAX_WARNING_LENGTH),
      ),
      ...tables,
      ...linkFindings(report, this.#tables, list, this.#filter !== ''),
      counterTables: counterTables(report),
      flames: flamesOf(this.#flame, this.#filter, this.#tables, list.placeOf),
      frames: list.frames,
      frameBudgetNs: this.options.frameBudgetNs ?? null,
      processes: list.processTitles,
      spanTypes: this.#types.list,
      tracks: list.tracks,
      counters: list.counters,
      durationNs: list.durationNs,
      lacks: { filtered: this.#filter !== '', untimed: this.#flame.estimated },
    };
    writePage(this.write, encodePayload(data, list.spans));
    return ownWarnings;
  }

  #draw(batch: Batch): void {
    this.#timeline.add(this.#filter ? nameFilter(this.#filter)(batch) : batch);
  }

  #heading(
    { zones, findings }: Report,
    durationNs: number,
  ): Pick<ReportData, 'commands' | 'facts' | 'notices'> {
    const catalogs = [...this.#extent.catalogs];
    const main = catalogs.map(({ processes }) => busiest(processes));
    const submitting = catalogs.flatMap(({ processes }) =>
      processes.filter(({ submissions }) => submissions > 0),
    );
    const filterNotice =
      `This report was made with --filter "${shown(this.#filter)}". The timeline and the table have only the zones ` +
      'whose name or entry point contains that. Shares, gaps, frames and findings are those of the whole trace.';
    return {
      commands: main.map(({ command }) => shown(command)),
      facts: [
        `${formatCount(zones.reduce((sum, { count }) => sum + count, 0))} zones over ${formatDuration(durationNs)}`,
        ...(submitting.length > 1 ? [`${formatCount(submitting.length)} processes`] : []),
        ...new Set([...main, ...submitting].flatMap(({ devices }) => devices.map(({ name }) => shown(name)))),
      ],
      notices: [
        ...findings.filter(({ type }) => type === 'part').map(({ message }) => printable(message)),
        ...(this.#filter ? [filterNotice] : []),
      ],
    };
  }
}
