import { type ProcessInfo, processOfMark } from '../../model/catalog';
import { Tally } from '../../stats/tally';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import type { Batch } from '../batch';
import type { Visitor } from '../reading';
import type { ZoneRow } from '../zone-row';
import type { CountSheet } from './count-sheet';
import { ProcessCounts } from './process-counts';
import { type CountName, type Counts, eachCount } from './types';

/** Counts what the programs of a reading asked of the GPU. */
export class CountsBuilder implements Visitor {
  readonly #processes = new LazyMap((process: ProcessInfo) => new ProcessCounts(process));
  #lacksZones = false;

  /** Whether some counts are those of the program's own calls. */
  get hasUses(): boolean {
    return this.#users.some(({ hasUses }) => hasUses);
  }

  beginBatch(batch: Batch): void {
    this.#lacksZones ||= batch.dropped + batch.evicted > batch.untimable;
    for (const mark of batch.marks) this.#processes.of(processOfMark(mark)).addMark(mark);
  }

  addZone(zone: ZoneRow): void {
    this.#processes.of(zone.process).addZone(zone);
  }

  /** Call it once, after the last batch. */
  counts(): Counts {
    for (const { dispatches } of this.#processes.values()) dispatches.finish();
    const totals = eachCount((name) => {
      const sheets = this.#sheetsOf(name);
      return sheets.length > 0 && sheets.every(Boolean)
        ? sum(sheets.map((sheet) => sheet!.totals[name]))
        : null;
    });
    const frames = this.#users.flatMap((each) => {
      const sheets = eachCount((name) => each.sheetOf(name, this.#lacksZones));
      return each.wholeFrames.map((frame) => ({
        pid: each.process.pid,
        frame,
        ...eachCount((name) => (sheets[name] ? (sheets[name].frames.get(frame)?.[name] ?? 0) : null)),
      }));
    });
    const medianOf = (name: CountName): number | null =>
      totals[name] === null
        ? null
        : frames.map((counts) => counts[name]!).sort((a, b) => a - b)[frames.length >> 1];
    return { ...totals, perFrame: frames.length > 0 ? eachCount(medianOf) : null, frames };
  }

  /** A count, divided among the kernels or the labels of the objects. Call it after counts(). */
  byLabel(name: CountName): Tally<string> {
    const all = new Tally<string>();
    for (const sheet of this.#sheetsOf(name))
      for (const [label, value] of sheet?.byLabel[name].ranked() ?? []) all.add(label, value);
    return all;
  }

  get #users(): ProcessCounts[] {
    return [...this.#processes.values()].filter(({ hasUses, process }) => hasUses || process.submissions > 0);
  }

  #sheetsOf(name: CountName): (CountSheet | undefined)[] {
    return this.#users.map((each) => each.sheetOf(name, this.#lacksZones));
  }
}
