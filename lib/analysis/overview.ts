import type { Batch } from '../model/batch';
import type { Catalog, ProcessInfo } from '../model/catalog';
import type { SummaryKey, TracingCost, ZoneSummary } from '../model/types';
import { CounterSummaries, type CounterSummary } from './counters';
import { NO_DEVICE, whyEmpty } from './empty-trace';
import { type Finding, Findings } from './findings';
import { type FrameFinding, FrameFindings } from './frames/findings';
import type { FrameListener } from './frames/process-frames';
import type { GapListener } from './verdict/verdict';
import { type ReportRow, Shares } from './shares';
import { tracingCost } from './tracing-cost';
import type { PartFilter, PartFinding } from './part/part-filter';
import { createSummary, type Summary } from '../model/summary';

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
  findings: (Finding | FrameFinding | PartFinding)[];
  dropped: number;
  complete: boolean;
  warnings: string[];
}

export interface OverviewOptions {
  /** Which zones share a row of the report. By default they are those with the same name. */
  readonly by?: readonly SummaryKey[];
  /** The report lists only the rows whose name contains this text, and the zones whose name or entry point does. */
  readonly filter?: string;
  /** The findings count the frames that take longer than this, and explain the slowest. */
  readonly frameBudgetNs?: number;
  /** The filter that the batches have been through, if they hold only a part of the trace. */
  readonly part?: PartFilter;
  /** Samples of JavaScript were asked for, so the findings do not advise that even if there are none. */
  readonly wasSampled?: boolean;
}

/** For a caller that shows each of the gaps and frames that the findings sum up. The last come during `report()`. */
export interface OverviewListeners {
  readonly onGap?: GapListener;
  readonly onFrame?: FrameListener;
}

/** Builds the {@link Report} of one or more traces from their batches. */
export class Overview {
  readonly #summary: Summary;
  readonly #findings: Findings;
  readonly #shares = new Shares();
  readonly #counters = new CounterSummaries();
  readonly #catalogs = new Set<Catalog>();
  readonly #warnings = new Set<string>();
  readonly #frames: FrameFindings;
  readonly #part: PartFilter | undefined;
  readonly #by: readonly SummaryKey[];
  readonly #filter: string;
  #zones = 0;
  #dropped = 0;
  #complete = true;

  constructor(
    { by = ['name'], filter = '', frameBudgetNs, part, wasSampled }: OverviewOptions = {},
    { onGap, onFrame }: OverviewListeners = {},
  ) {
    this.#findings = new Findings(onGap, wasSampled);
    this.#frames = new FrameFindings(frameBudgetNs, onFrame);
    this.#part = part;
    this.#by = by;
    this.#filter = filter;
    this.#summary = createSummary(by, filter);
  }

  add(batch: Batch): void {
    this.#zones += batch.length;
    this.#shares.add(batch);
    this.#summary.add(batch);
    this.#findings.add(batch);
    this.#frames.add(batch);
    this.#counters.add(batch);
    this.#catalogs.add(batch.catalog);
    for (const warning of batch.warnings) this.#warnings.add(warning);
    this.#dropped += batch.dropped + batch.evicted;
    this.#complete &&= batch.complete;
  }

  report(): Report {
    const zones = this.withShares(this.#summary.rows());
    const processes = this.#processes().filter(({ devices }) => devices.length > 0);
    const unmatched = this.#filter !== '' && this.#zones > 0 && zones.length === 0;
    return {
      zones,
      by: this.#by,
      totalNs: this.#shares.totalNs,
      cost: tracingCost([...this.#catalogs]),
      processes: processes
        .filter(({ partOf }) => !partOf)
        .map(({ pid, command, hostLabel }) => ({ pid, command, host: hostLabel })),
      counters: this.#counters.rows(),
      findings: [
        ...(this.#part ? [this.#part.findingOfReport()] : []),
        ...this.#findings.list(),
        ...this.#frames.list(),
      ],
      dropped: this.#dropped,
      complete: this.#complete,
      warnings: [
        ...this.#warnings,
        ...(this.#zones === 0 ? this.#whyEmpty(processes) : []),
        ...this.#shares.warnings(),
        ...this.#frames.warnings(),
        ...(this.#summary.advice?.() ?? []),
        ...(unmatched
          ? [
              `No zone's name contains "${this.#filter}", nor does any entry point. The filter is case-sensitive.`,
            ]
          : []),
      ],
    };
  }

  /** Gives each row its share. The rows may be those of another summary of the same batches. */
  withShares(rows: ZoneSummary[]): ReportRow[] {
    return this.#shares.addTo(rows);
  }

  /** The pids of the processes that have not written their End record, because they still run or were killed. */
  unended(): number[] {
    return this.#processes().flatMap(({ pid, ended }) => (ended ? [] : [pid]));
  }

  #processes(): ProcessInfo[] {
    return [...this.#catalogs].flatMap((catalog) => catalog.processes);
  }

  #whyEmpty(processes: ProcessInfo[]): string[] {
    if (this.#part) return [this.#part.whyEmpty()!];
    if (this.#dropped > 0) return [];
    if (processes.length > 0) return [whyEmpty(processes)];
    // If the record of a device was damaged, or the device could not be traced, a warning says so already.
    return this.#warnings.size > 0 ? [] : [NO_DEVICE];
  }
}
