import type { Batch } from '../query/batch';
import type { TracingCost } from '../model/types';
import { CountsBuilder } from '../query/counts/counts';
import type { Counts } from '../query/counts/types';
import type { SummaryKey } from '../query/keys';
import type { MeasureSums } from '../query/measures';
import type { Reading, Visitor } from '../query/reading';
import type { SharedRow } from '../query/shares';
import { Summary, type SummaryChoices } from '../query/summary';
import type { WorkRow } from '../query/work';
import { Advisor } from './advice/advisor';
import type { Advice } from './advice/types';
import { CounterSummaries, type CounterSummary } from './counters';
import { type Finding, type FindingChoices, type FindingListeners, Findings } from './findings';
import { type MeasuredRow, ReportMetrics } from './gpu-metrics';
import { tracingCost } from './tracing-cost';
import type { Facts } from './verdict/message';
import { warningsOf } from './warnings';

/** A row of a report's table. */
export type ReportRow = SharedRow & MeasureSums & MeasuredRow;

/** What `gpu-tracer report --format json` prints. */
export interface Report {
  zones: ReportRow[];
  /** The keys that tell the rows of `zones` apart. */
  by: readonly SummaryKey[];
  /** The time in which a queue was inside some zone, summed over all queues. */
  totalNs: number;
  /** What tracing cost the whole run, also if the report shows only a part. It is null if the trace does not say. */
  cost: TracingCost | null;
  /** Here, in `counters` and in `findings`, `host` is present only if the traces come from several hosts. */
  processes: { pid: number; command: string; host?: string }[];
  counters: CounterSummary[];
  /** The findings are about the whole trace, or the part that was chosen. The filter does not apply to them. */
  findings: Finding[];
  /** What to do, the largest gain first. It is about the same work as the findings, and so are the counts. */
  advice: Advice[];
  counts: Counts;
  dropped: number;
  complete: boolean;
  warnings: string[];
}

export type ReportChoices = SummaryChoices & FindingChoices;

/** Builds the {@link Report} of a reading from its batches, all but the table. */
export class ReportBuilder implements Visitor {
  readonly #findings: Findings;
  readonly #advisor: Advisor;
  readonly #counts = new CountsBuilder();
  readonly #counters = new CounterSummaries();
  readonly #metrics: ReportMetrics;

  constructor(
    private readonly reading: Reading,
    private readonly choices: ReportChoices,
    listeners?: FindingListeners,
  ) {
    this.#findings = new Findings(reading, choices, listeners);
    this.#advisor = new Advisor(reading);
    this.#metrics = new ReportMetrics(reading, choices);
  }

  beginBatch(batch: Batch): void {
    this.#findings.beginBatch(batch);
    this.#advisor.beginBatch(batch);
    this.#counts.beginBatch(batch);
    this.#counters.add(batch);
    this.#metrics.add(batch);
  }

  addZone(zone: WorkRow): void {
    this.#findings.addZone(zone);
    this.#advisor.addZone(zone);
    this.#counts.addZone(zone);
  }

  /** Call it after build(). */
  get verdictFacts(): Facts | undefined {
    return this.#findings.verdictFacts;
  }

  /** `table` is of the same batches. */
  build(table: Pick<Summary, 'rows' | 'advice'>): Report {
    const { reading } = this;
    const { by = ['name'], filter } = this.choices;
    const zones = this.#metrics.addTo(reading.shares.addTo(table.rows()));
    const findings = [...this.#findings.list(), ...this.#metrics.findings()];
    return {
      zones,
      by,
      totalNs: reading.busy.summedNs,
      cost: tracingCost([...reading.catalogs]),
      processes: reading.processes
        .filter(({ devices, partOf }) => devices.length > 0 && !partOf)
        .map(({ pid, command, hostLabel }) => ({ pid, command, host: hostLabel })),
      counters: this.#counters.rows(),
      findings,
      // Waste is found by what is missing too, such as a destroy(), which may lie outside a selection.
      advice: reading.selection ? [] : this.#advisor.list(this.#findings.verdictFacts, findings),
      counts: this.#counts.counts(),
      dropped: reading.dropped,
      complete: reading.complete,
      warnings: [
        ...warningsOf(reading, zones.length === 0 ? filter : ''),
        ...this.#findings.warnings(),
        ...this.#metrics.warnings(),
        ...table.advice(),
      ],
    };
  }
}

/** Reads to the end. `watch` is shown each batch. */
export async function reportOf(
  reading: Reading,
  choices: ReportChoices,
  watch?: (batch: Batch) => void,
): Promise<Report> {
  const [builder, summary] = [new ReportBuilder(reading, choices), new Summary(choices)];
  const { looksAhead } = summary;
  await reading.visit({
    beginBatch(batch) {
      builder.beginBatch(batch);
      if (looksAhead) summary.add(batch);
      watch?.(batch);
    },
    addZone(zone) {
      builder.addZone(zone);
      if (!looksAhead) summary.addZone(zone);
    },
  });
  return builder.build(summary);
}
