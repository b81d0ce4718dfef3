import { Batch } from '../query/batch';
import { Catalog, type Mark, type ProcessInfo } from '../model/catalog';
import { type BatchPart, COLUMN_ROWS, Columns, type ZoneCounts } from '../model/columns';
import { DropReason } from '../format/records';
import { explainDrop } from './drop-reasons';

/** More than the zones of any thread. It leaves room for 90,000 threads among the safe integers. */
const IDS_OF_PART = 1e11;

/** Past this many, further warnings are left out: a fault that repeats must not fill memory. */
const MAX_WARNINGS = 100;

/** At most this many Columns (15 MB) are kept for reuse. The rest are left to the garbage collector. */
const MAX_SPARE = 20;

export function neverEnded(name: string): string {
  return `The zone "${name}" was begun but has not ended, so it has no time. End each zone that you begin.`;
}

/** Gathers what the decoder finds until it is taken as a batch. */
export class BatchBuilder {
  readonly catalog = new Catalog();
  /** Totals since the start. */
  delivered = 0;
  dropped = 0;
  invalid = 0;
  readonly warnings: string[] = [];
  /** Set this while the zones are unlikely to be read. The decoder then leaves making their rows to defer(). */
  defers = false;

  /** The columns that hold the row that addRow() returned last. */
  columns = new Columns();
  readonly #spare: Columns[] = [];
  #from = 0;
  #parts: BatchPart[] = [];
  /** Untimed zones have columns of their own, which are made when the first is added. */
  #untimed: Columns | undefined;
  #untimedFrom = 0;
  /** Where deferred zones are decoded to. */
  #late: BatchBuilder | undefined;
  #marks: Mark[] = [];
  #evicted = 0;
  #untimable = 0;
  #lostBefore = 0;
  #warningsBefore = 0;
  readonly #explained = new Set<DropReason>();
  readonly #wholes = new Map<string, { whole: ProcessInfo; isOneThread: boolean; parts: number }>();

  /** Call this when a writer defines its first device. It finds the other parts of its process. */
  joinProcess(part: ProcessInfo, isOneThread: boolean): void {
    const key = `${part.hostId} ${part.pid}`;
    const earlier = this.#wholes.get(key);
    // Any other writer stands for a whole process. If the earlier one does too, the pid has been used again.
    if (!earlier || !(isOneThread || earlier.isOneThread))
      return void this.#wholes.set(key, { whole: part, isOneThread, parts: 1 });
    part.partOf = earlier.whole;
    part.idOffset = IDS_OF_PART * earlier.parts++;
  }

  /** Appends a row of zeros to `columns`, and returns its index. */
  addRow(): number {
    if (this.columns.length === COLUMN_ROWS) {
      this.#closeSlice();
      this.columns = this.#spare.pop()?.clear() ?? new Columns();
      this.#from = 0;
    }
    this.delivered++;
    return this.columns.length++;
  }

  /** Appends a row of zeros for a zone that is counted but not timed. It is the last row of the columns returned. */
  addUnsampledRow(): Columns {
    if (this.columns.length > this.#from) this.#closeSlice();
    if (!this.#untimed || this.#untimed.length === COLUMN_ROWS) {
      this.#closeSlice();
      this.#untimed = this.#spare.pop()?.clear() ?? new Columns();
      this.#untimedFrom = 0;
    }
    this.#untimed.length++;
    return this.#untimed;
  }

  /** Adds zones whose rows `decode` will add to the builder that it is given, if anyone reads them. */
  defer({ zones, timed }: ZoneCounts, decode: (out: BatchBuilder) => void): void {
    if (zones === 0) return;
    this.#closeSlice();
    this.delivered += timed;
    this.#parts.push({
      zones,
      timed,
      decode: () => {
        decode((this.#late ??= new BatchBuilder()));
        return this.#late.take().lend().countedSlices;
      },
    });
  }

  /**
   * Keeps columns for reuse once all their rows have been evicted. If they were left to the garbage collector, they
   * would pile up by tens of megabytes in a program that never calls collect().
   */
  recycle(columns: Columns): void {
    const inUse = columns.lent || columns === this.columns || columns === this.#untimed;
    if (!inUse && this.#spare.length < MAX_SPARE) this.#spare.push(columns);
  }

  mark(mark: Mark): void {
    this.#marks.push(mark);
  }

  evict(zones: number): void {
    this.#evicted += zones;
  }

  /** Counts zones that have no time, and explains each reason once. */
  drop(reason: DropReason, zones = 1): void {
    if (reason === DropReason.Impossible) this.invalid += zones;
    else this.dropped += zones;
    if (reason === DropReason.Tiled || reason === DropReason.OnlyPasses) this.#untimable += zones;
    if (this.#explained.has(reason)) return;
    this.#explained.add(reason);
    this.warn(explainDrop(reason));
  }

  /** Counts a zone whose end will never come. */
  dropUnended(name: string): void {
    this.dropped++;
    this.warn(neverEnded(name));
  }

  /** Counts a zone of which the trace has only the end. */
  dropUnbegun(): void {
    this.dropped++;
    this.warn('Some zones were not timed: they began before the work that the trace has kept.');
  }

  /** Gives each distinct warning once. */
  warn(text: string): void {
    if (this.warnings.length < MAX_WARNINGS && !this.warnings.includes(text)) this.warnings.push(text);
  }

  take(complete = true): Batch {
    this.#closeSlice();
    const lost = this.dropped + this.invalid;
    const contents = {
      parts: this.#parts,
      marks: this.#marks,
      warnings: this.warnings.slice(this.#warningsBefore),
      dropped: lost - this.#lostBefore,
      untimable: this.#untimable,
      evicted: this.#evicted,
      recycle: (columns: Columns) => this.recycle(columns),
    };
    this.#parts = [];
    this.#marks = [];
    this.#evicted = this.#untimable = 0;
    this.#lostBefore = lost;
    this.#warningsBefore = this.warnings.length;
    return new Batch(this.catalog, contents, complete);
  }

  /** Untimed rows that are in no slice yet always come before the timed rows that are in none. */
  #closeSlice(): void {
    const [columns, untimed] = [this.columns, this.#untimed];
    if (untimed && untimed.length > this.#untimedFrom) {
      this.#parts.push({ columns: untimed, from: this.#untimedFrom, to: untimed.length });
      this.#untimedFrom = untimed.length;
    }
    if (columns.length > this.#from) this.#parts.push({ columns, from: this.#from, to: columns.length });
    this.#from = columns.length;
  }
}
