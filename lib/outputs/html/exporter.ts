import { type Report, ReportBuilder, type ReportChoices } from '../../analysis/report';
import { summarizeGap } from '../../analysis/verdict/gap-summary';
import { warningsOf } from '../../analysis/warnings';
import { type Batch, batchOf } from '../../query/batch';
import type { ProcessInfo } from '../../model/catalog';
import { filterByName } from '../../query/filter';
import { FlameCollector } from '../../query/flame/collector';
import type { WorkRow } from '../../query/work';
import { Lookahead } from '../../query/lookahead';
import { type Measure, measuresFor } from '../../query/measures';
import type { Reading } from '../../query/reading';
import { formatCount, formatDuration, printable } from '../../util/text';
import type { Write } from '../../util/write';
import type { Exporter } from '../exporter';
import { counterTables, untimedLines } from '../table';
import { Timeline } from '../timeline';
import { linkAdvice } from './advice-links';
import { CauseLinks } from './cause-links';
import type { ReportData } from './data';
import { linkFindings } from './finding-links';
import { flamesOf } from './flames';
import { writePage } from './page';
import { encodePayload } from './payload';
import { shown, SpanTypes } from './span-types';
import { Tables } from './tables';
import { Targets } from './targets';
import { TrackList } from './track-list';
import { TrackStore } from './track-store';

/** The most spans that a report holds. With more than this, neighbours are merged. */
const MAX_SPANS = 1_500_000;

const MAX_WARNING_LENGTH = 1000;

const SOFTWARE_NOTICE = 'These times are from a software driver, and tell little about a GPU.';

/** The process that submitted most. That is not a helper that only probes for a GPU. */
function busiest(processes: readonly ProcessInfo[]): ProcessInfo {
  return processes.reduce((most, process) => (process.submissions > most.submissions ? process : most));
}

/**
 * Writes one HTML file that holds the trace, the page and its script, and loads nothing from elsewhere. It applies the
 * filter itself, and `by` only chooses the table that the page opens on.
 */
export class HtmlExporter implements Exporter {
  readonly #report: ReportBuilder;
  readonly #flame = new FlameCollector();
  readonly #types = new SpanTypes();
  readonly #tables: Tables;
  readonly #store: TrackStore;
  readonly #timeline: Timeline;
  readonly #lookahead: Lookahead;
  readonly #filter: string;
  readonly #measures: readonly Measure[];

  constructor(
    private readonly write: Write,
    private readonly reading: Reading,
    private readonly choices: ReportChoices = {},
    maxSpans = MAX_SPANS,
  ) {
    const { by = ['name'], filter = '', measures = measuresFor() } = choices;
    this.#filter = filter;
    this.#measures = measures;
    this.#tables = new Tables(this.#types, by, filter, measures, !!reading.part);
    this.#store = new TrackStore(this.#types, (columns) => this.#tables.tagsOf(columns), maxSpans);
    this.#timeline = new Timeline(this.#store);
    this.#report = new ReportBuilder(
      reading,
      { ...choices, by: ['name'] },
      {
        onGap: (gap) => this.#store.gap(summarizeGap(gap)),
        onFrame: (frames, frame) => frame.isDisturbed || this.#store.countedFrame(frames, frame),
      },
    );
    this.#lookahead = new Lookahead(
      () => this.#tables.keys,
      (zones) => {
        this.#tables.addZones(zones);
        this.#draw(batchOf(zones.catalog, zones.countedSlices, []));
      },
    );
  }

  beginBatch(batch: Batch): void {
    this.#report.beginBatch(batch);
    this.#tables.addMarks(batch);
    this.#draw(batchOf(batch.catalog, [], batch.marks));
    this.#lookahead.add(batch);
  }

  addZone(zone: WorkRow): void {
    this.#report.addZone(zone);
    this.#flame.addZone(zone);
  }

  finish(): string[] {
    this.#lookahead.flush();
    this.#timeline.finish();
    const { reading } = this;
    const report = this.#report.build(this.#tables.byName);
    const list = new TrackList(this.#store, reading);
    const ownWarnings = [...this.#timeline.warnings(), ...list.warnings()];
    // The findings and the flame graphs link to the rows of the finished tables.
    const tables = this.#tables.finish(reading.shares, list.placeOf);
    const targets = new Targets(reading, this.#tables, list, this.#types);
    const facts = this.#report.verdictFacts;
    const ofCauses = facts && new CauseLinks(facts, report.findings, targets);
    const data: ReportData = {
      ...this.#heading(report, list.durationNs),
      warnings: [...untimedLines(report.dropped), ...report.warnings, ...ownWarnings].map((warning) =>
        printable(warning, MAX_WARNING_LENGTH),
      ),
      ...tables,
      measures: this.#measures.map(({ name, unit, help }) => ({ name, unit, help })),
      ...linkFindings(report, targets, ofCauses),
      advice: linkAdvice(report, targets, ofCauses),
      spanNs: facts?.spanNs ?? 0,
      counterTables: counterTables(report),
      flames: flamesOf(this.#flame, this.#filter, this.#tables, list.placeOf),
      frames: list.frames,
      frameBudgetNs: this.choices.frameBudgetNs ?? null,
      processes: list.processTitles,
      processTags: list.processTags,
      spanTypes: this.#types.list,
      tracks: list.tracksWith(report.findings),
      counters: list.counters,
      durationNs: list.durationNs,
      lacks: { filtered: this.#filter !== '', untimed: this.#flame.estimated },
    };
    writePage(this.write, encodePayload(data, list.spans));
    const ofTrace = warningsOf(reading);
    return [...report.warnings.filter((warning) => !ofTrace.includes(warning)), ...ownWarnings];
  }

  #draw(batch: Batch): void {
    this.#timeline.add(filterByName(batch, this.#filter));
  }

  #heading(
    { zones, findings }: Report,
    durationNs: number,
  ): Pick<ReportData, 'commands' | 'facts' | 'notices'> {
    const catalogs = [...this.reading.extent.catalogs];
    const main = catalogs.map(({ processes }) => busiest(processes));
    const submitting = catalogs.flatMap(({ processes }) =>
      processes.filter(({ submissions }) => submissions > 0),
    );
    const filterNotice =
      `This report was made with --filter "${shown(this.#filter)}". The timeline and the table have only the zones ` +
      'whose name or entry point contains that. Shares, gaps, frames, advice and findings are those of the whole trace.';
    return {
      commands: main.map(({ command }) => shown(command)),
      facts: [
        `${formatCount(zones.reduce((sum, { count }) => sum + count, 0))} zones over ${formatDuration(durationNs)}`,
        ...(submitting.length > 1 ? [`${formatCount(submitting.length)} processes`] : []),
        ...new Set([...main, ...submitting].flatMap(({ devices }) => devices.map(({ name }) => shown(name)))),
      ],
      notices: [
        ...findings
          .filter(({ type }) => ['snapshot', 'part', 'zone'].includes(type))
          .map(({ message }) => printable(message)),
        ...(this.#filter ? [filterNotice] : []),
        ...(this.#report.verdictFacts?.software === undefined ? [] : [SOFTWARE_NOTICE]),
      ],
    };
  }
}
