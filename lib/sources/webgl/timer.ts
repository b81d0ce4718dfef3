// The elapsed-time queries of one context. Only one can run at a time, so the page's own must share it: the page's query
// runs until the tracer needs one, and from then on gets the sum of all that run in its place.
//
//   const reading = timer.begin();   // ends the one before
//   timer.end();
//   timer.poll();                    // in a later task. It fills in `reading.ns`

import { DropReason } from '../../format/records';
import { createSideTable } from '../../util/side-table';
import { callOwn, GL, QUERY_METHODS, TIMER_EXTENSIONS } from './api';

export interface Reading {
  readonly query: object;
  ns: number | undefined;
}

/** The places in QUERY_METHODS. */
const enum Call {
  Create,
  Begin,
  End,
  Result,
  Current,
}

/** For a query of the page's: those that ran in its place, when it was last used. */
const continuations = createSideTable<Reading[]>();

/** It lasts until its context is lost. */
export class Timer {
  /** It rises with each event that makes the queries in flight untrue. */
  spoilings = 0;
  isLost = false;
  /** The page's query that has begun and not ended, as far as the page can tell. */
  pageQuery: object | null;
  /** What really runs: the page's query, one of the tracer's, or none. */
  running: object | null;
  readonly #spare: object[] = [];
  /** Oldest first. */
  readonly #unread: Reading[] = [];
  /** A query has ended since the last flush. */
  #needsFlush = false;
  /** Reading the flag clears it, so the page is owed what the tracer has read. */
  #owesDisjoint = false;

  /** `holder` has the `methods`. */
  private constructor(
    private readonly gl: object,
    private readonly holder: object,
    private readonly methods: (typeof QUERY_METHODS)[number],
  ) {
    this.pageQuery = this.running = this.#current();
  }

  /** `getExtension` must wrap what it returns. There is no timer if the browser lacks the extension. */
  static of(gl: object, getExtension: (name: string) => object | null): Timer | undefined {
    const version = 'beginQuery' in gl ? 0 : 1;
    const extension = getExtension(TIMER_EXTENSIONS[version]);
    return extension ? new Timer(gl, version ? extension : gl, QUERY_METHODS[version]) : undefined;
  }

  get unreadCount(): number {
    return this.#unread.length;
  }

  /** Why the queries that were begun at this count of `spoilings` are untrue, if they are. */
  whySpoiled(spoilings: number): DropReason {
    if (this.isLost) return DropReason.ContextLost;
    return spoilings === this.spoilings ? DropReason.None : DropReason.Disjoint;
  }

  /**
   * Chromium polls each query that has ended, and that has the driver submit all that it has so far. A query that had
   * begun by then would go on while the GPU waits for the rest. So a flush comes between any two. It also keeps
   * a driver from running the work of two queries at once.
   */
  begin(): Reading {
    this.#stop();
    if (this.#needsFlush) {
      callOwn(this.gl, 'flush');
      this.#needsFlush = false;
    }
    const query = this.#spare.pop() ?? this.#call<object>(Call.Create);
    const reading = { query, ns: undefined };
    // A context that has just been lost may give no query.
    if (query) this.#call(Call.Begin, GL.TIME_ELAPSED, (this.running = query));
    this.#unread.push(reading);
    if (this.pageQuery) continuations.get(this.pageQuery)?.push(reading);
    return reading;
  }

  end(): void {
    if (this.pageQuery) this.begin();
    else this.#stop();
  }

  /** Reads the results that have arrived. They do so in order, and never in the task that asked for them. */
  poll(): void {
    if (this.check().isLost) return;
    let count = 0;
    for (const reading of this.#unread) {
      const { query } = reading;
      if (query === this.running || !this.#call(Call.Result, query, GL.QUERY_RESULT_AVAILABLE)) break;
      reading.ns = Number(this.#call(Call.Result, query, GL.QUERY_RESULT));
      this.#spare.push(query);
      count++;
    }
    this.#unread.splice(0, count);
    this.#needsFlush &&= this.#unread.length > 0;
    this.check();
  }

  /** Notices a disjoint event, and the loss of the context. */
  check(): this {
    this.isLost ||= callOwn<boolean>(this.gl, 'isContextLost');
    if (this.isLost || !callOwn(this.gl, 'getParameter', GL.GPU_DISJOINT)) return this;
    this.spoilings++;
    this.#owesDisjoint = true;
    return this;
  }

  /** Takes the flag as the page has just read it, and returns what the page is to see. */
  pageReadDisjoint(flag: unknown): unknown {
    if (flag) this.spoilings++;
    const isOwed = this.#owesDisjoint;
    this.#owesDisjoint = false;
    return isOwed || flag;
  }

  /** Call this after the page has tried to begin a query, while none ran. */
  afterPageBegan(): void {
    this.pageQuery = this.running = this.#current();
    if (this.pageQuery) continuations.set(this.pageQuery, []);
  }

  /** Call this after the page's call has ended what ran. */
  afterPageEnded(): void {
    this.pageQuery = this.running = null;
    this.#needsFlush = true;
  }

  /** Takes what the browser says of a query of the page's, and adds what ran in its place. */
  pageResult(query: unknown, name: unknown, result: unknown): unknown {
    const readings = continuations.get(query);
    if (!readings?.length || !(result || result === 0)) return result;
    this.poll();
    const isRead = readings.at(-1)!.ns !== undefined;
    if (name === GL.QUERY_RESULT_AVAILABLE) return isRead || this.isLost;
    return isRead ? readings.reduce((sum, { ns }) => sum + ns!, result as number) : 0;
  }

  #stop(): void {
    if (!this.running) return;
    if (this.running === this.pageQuery) continuations.set(this.pageQuery, []);
    this.#call(Call.End, GL.TIME_ELAPSED);
    this.running = null;
    this.#needsFlush = true;
  }

  #current(): object | null {
    return this.#call(Call.Current, GL.TIME_ELAPSED, GL.CURRENT_QUERY);
  }

  #call<Result>(call: Call, ...args: unknown[]): Result {
    return callOwn<Result>(this.holder, this.methods[call], ...args);
  }
}
