import { placeOfZone, type ZonePlace } from '../query/flame/zone-tree';
import { groupsBy } from '../query/groups';
import { measuresFor } from '../query/measures';
import { Totals } from '../query/totals';
import type { WorkRow } from '../query/work';
import type { Direction } from '../query/zone-row';
import { formatBytes, formatCount, formatDuration, shortName } from '../util/text';
import { withSubject } from './finding-subject';

/** The message leaves out copies that move less than this in all. Their time is latency, not bandwidth. */
const NOTABLE_BYTES = 2 ** 20;

/** The copies with one name and direction whose size is known. */
export interface CopyTotals {
  name: string;
  direction: Direction;
  count: number;
  bytes: number;
  totalNs: number;
  /** Bytes for each nanosecond, which is 10^9 bytes a second. It is null if they took no measurable time. */
  gigabytesPerSecond: number | null;
  /** As in a table's row: present if a limit on the overhead left some untimed, so that the times are estimates. */
  timed?: number;
}

export interface CopiesFinding {
  type: 'copies';
  message: string;
  copies: CopyTotals[];
}

export const DIRECTION_WORDS = { upload: ' from the host', readback: ' to the host', device: '' };

/** Whether the message names these copies. */
export const isNotable = ({ bytes }: CopyTotals): boolean => bytes >= NOTABLE_BYTES;

/** Adds up the bytes of copies, and works out their bandwidth. */
export class Copies {
  readonly #groups = groupsBy(['name', 'direction'], () => new Totals<WorkRow>(measuresFor(['bytes'])));
  /** By the index of the group. */
  readonly #longest: (ZonePlace | undefined)[] = [];

  /** Takes the copies whose size is known. */
  add(zone: WorkRow): void {
    const group = this.#groups.add(zone);
    if (group && zone.isTimed && zone.durationNs > (this.#longest[group.index]?.durationNs ?? -1))
      this.#longest[group.index] = placeOfZone(zone);
  }

  findings(): CopiesFinding[] {
    const copies = this.#groups.all
      .map(({ index, values, contents }): CopyTotals => {
        const [name, direction] = values as [string, Direction];
        const [{ count, totalNs, timed }, { bytes }] = [contents.rawTotals(), contents.sums()];
        const totals = {
          name,
          direction,
          count,
          bytes,
          totalNs,
          gigabytesPerSecond: totalNs > 0 ? bytes / totalNs : null,
          ...(timed !== undefined && { timed }),
        };
        return withSubject({ zone: this.#longest[index] }, totals);
      })
      .sort((a, b) => b.totalNs - a.totalNs);
    const parts = copies
      .filter(isNotable)
      .map(
        ({ name, direction, count, bytes, totalNs, gigabytesPerSecond: rate, timed }) =>
          `${formatCount(count)} ${shortName(name)} moved ${formatBytes(bytes)}${DIRECTION_WORDS[direction]}` +
          (timed === 0 && totalNs === 0
            ? ''
            : ` in ${timed === undefined ? '' : 'about '}${formatDuration(totalNs)}`) +
          (rate === null ? '' : `, at ${Number(rate.toPrecision(3))} GB/s`),
      );
    return parts.length > 0 ? [{ type: 'copies', message: `Copies: ${parts.join('; ')}.`, copies }] : [];
  }
}
