// The public face of a batch.

import type { Zone, ZoneSummary } from '../model/types';
import type { SummaryKey } from './keys';

export interface SummaryOptions {
  /**
   * One key, or several that must all agree. The default is 'name'. With any other, the rows hold only GPU work, such
   * as dispatches and copies.
   */
  by?: SummaryKey | readonly SummaryKey[];
}

/**
 * A list of finished zones. On each queue they are in the order in which they finished, so children come before their
 * parent. A batch stays valid for as long as you hold it. It stores zones in columns, and makes a Zone object only
 * when you iterate.
 */
export interface ZoneBatch extends Iterable<Zone> {
  readonly length: number;
  /** How many zones could not be timed since the previous batch. */
  readonly dropped: number;
  /**
   * How many zones were timed but discarded before they were collected, as when there are more than maxRetainedZones.
   */
  readonly evicted: number;
  /** False on the last batch that readTrace() yields from a file that was cut short or damaged. Otherwise true. */
  readonly complete: boolean;
  /** The warnings that arose since the previous batch. */
  readonly warnings: readonly string[];

  /**
   * Returns one row of statistics for each name and kind in this batch, or for each value of the keys in `options.by`.
   * The largest total comes first, except that a row such as "(no zone)" comes last.
   *
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option or a key is unknown.
   * @example
   * const [costliest] = (await tracer.flush()).summary();
   * console.log(costliest.name, costliest.totalNs);
   * @example
   * console.table((await tracer.flush()).summary({ by: ['zone', 'shape'] }));
   */
  summary(options?: SummaryOptions): ZoneSummary[];

  /**
   * Yields a new Zone object for each zone. A batch can be iterated any number of times.
   *
   * @throws It never throws.
   * @example
   * const dispatches = [...tracer.collect()].filter((zone) => zone.kind === 'dispatch');
   */
  [Symbol.iterator](): Iterator<Zone>;
}
