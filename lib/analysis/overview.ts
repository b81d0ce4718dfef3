import type { Batch } from '../trace/batch';
import type { Catalog } from '../trace/catalog';
import type { ZoneSummary } from '../trace/types';
import { type Finding, Findings } from './findings';
import { Summary } from './summary';

/** What `gpu-tracer report --format json` prints. */
export interface Report {
  zones: ZoneSummary[];
  /** The time in which a queue was inside some zone, over all queues. Shares are of this. */
  totalNs: number;
  processes: { pid: number; command: string }[];
  /** Of the whole trace, whatever the filter. */
  findings: Finding[];
  dropped: number;
  complete: boolean;
  warnings: string[];
}

/** Sums up whole traces. */
export class Overview {
  readonly #summary = new Summary();
  readonly #findings = new Findings();
  readonly #catalogs = new Set<Catalog>();
  readonly #warnings = new Set<string>();
  #dropped = 0;
  #complete = true;

  add(batch: Batch): void {
    this.#summary.add(batch);
    this.#findings.add(batch);
    this.#catalogs.add(batch.catalog);
    for (const warning of batch.warnings) this.#warnings.add(warning);
    this.#dropped += batch.dropped + batch.evicted;
    this.#complete &&= batch.complete;
  }

  /** With `filter`, it lists only the zones whose name holds that text. */
  report(filter = ''): Report {
    const rows = this.#summary.rows();
    const processes = [...this.#catalogs].flatMap((catalog) => catalog.processes);
    const zones = rows.filter(({ name }) => name.includes(filter));
    const unmatched = rows.length > 0 && zones.length === 0;
    return {
      zones,
      totalNs: rows.reduce((sum, row) => sum + row.selfNs, 0),
      processes: processes
        .filter(({ devices }) => devices.length > 0)
        .map(({ pid, command }) => ({ pid, command })),
      findings: this.#findings.list(),
      dropped: this.#dropped,
      complete: this.#complete,
      warnings: [
        ...this.#warnings,
        ...(unmatched ? [`No zone's name holds "${filter}". The filter minds case.`] : []),
      ],
    };
  }
}
