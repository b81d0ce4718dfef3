import { Kind, KINDS } from '../format/records';
import { hasTracersTimestamps } from '../model/capabilities';
import type { Track } from '../model/catalog';
import { isOutermostWork } from '../model/kinds';
import type { Detail } from '../model/types';
import type { ZoneRow } from '../query/zone-row';
import { sum } from '../util/sum';
import { formatCount, formatDuration } from '../util/text';

/** Writing a timestamp costs a GPU 1 to 3 µs, which is most of the time of a zone shorter than this. */
const SHORT_NS = 5000;
const MIN_SHORT_ZONES = 20;

/**
 * Kinds of zone, each with the finest detail that does not create them. It is null for the program's own zones, which
 * exist at every detail.
 */
const COARSER_DETAILS: readonly (readonly [readonly Kind[], Detail | null])[] = [
  [[...KINDS.keys()].filter(isOutermostWork), 'barrier'],
  [[Kind.Draw], 'dispatch'],
  [[Kind.Barrier], 'submit'],
  [[Kind.Zone], null],
];

const TIMESTAMPS_AT: Partial<Record<Detail, string>> = {
  submit: 'two for each submission',
  barrier: 'one for each barrier',
};

export interface ShortZonesFinding {
  type: 'shortZones';
  message: string;
  count: number;
  of: number;
  underNs: number;
  detail: Detail | null;
}

function coarserAdvice(detail: Detail, tracks: readonly Track[]): string {
  const each = Math.max(...tracks.map(({ cost }) => cost.timestampNs ?? NaN));
  return (
    `For more accurate totals, use detail "${detail}". Its timestamps still cost ${Number.isNaN(each) ? '1 to 3 µs' : formatDuration(each)} ` +
    `each, and it writes ${TIMESTAMPS_AT[detail] ?? 'one for each dispatch, copy and pass'}.`
  );
}

/** Finds out whether most zones are too short to time well. */
export class ShortZones {
  /** Indexed by kind: how many zones have timestamps of their own, and how many of those are short. */
  readonly #timed = new Float64Array(KINDS.length);
  readonly #short = new Float64Array(KINDS.length);

  add(zone: ZoneRow): void {
    const { kind } = zone;
    // Where passes are timed whole, and their draws apart, no coarser detail would be more exact.
    if (zone.isWindow || zone.track.device?.timesOnlyDurations) return;
    this.#timed[kind]++;
    if (zone.busyNs >= SHORT_NS || !hasTracersTimestamps(zone.track)) return;
    // A net time already leaves out the cost of the timestamp, for a dispatch and for the barrier zone around it.
    if (kind === Kind.Barrier ? zone.timestampNs === 0 : zone.netNs === undefined) this.#short[kind]++;
  }

  findings(tracks: readonly Track[]): ShortZonesFinding[] {
    for (const [kinds, detail] of COARSER_DETAILS) {
      const [count, of] = [this.#short, this.#timed].map((counts) => sum(kinds.map((kind) => counts[kind])));
      if (count < MIN_SHORT_ZONES || count <= of / 2) continue;
      const message =
        `${formatCount(count)} of ${formatCount(of)} zones took under ${SHORT_NS / 1000} µs, so most of their time is the ` +
        `cost of the timestamps themselves. ${detail ? coarserAdvice(detail, tracks) : 'Put more work in each zone.'}`;
      return [{ type: 'shortZones', message, count, of, underNs: SHORT_NS, detail }];
    }
    return [];
  }
}
