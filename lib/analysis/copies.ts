import type { NameInfo } from '../model/catalog';
import { type Columns, RowFlags } from '../model/columns';
import { formatBytes, formatCount, formatDuration, printable } from '../util/text';

/** The message leaves out copies that move less than this in all. Their time is latency, not bandwidth. */
const NOTABLE_BYTES = 2 ** 20;

/** The copies with one name and direction whose size is known. */
export interface CopyTotals {
  name: string;
  /** `device` means that neither side is a staging buffer, or that both are. */
  direction: 'upload' | 'readback' | 'device';
  count: number;
  bytes: number;
  totalNs: number;
  /** Bytes for each nanosecond, which is 10^9 bytes a second. It is null if they took no measurable time. */
  gigabytesPerSecond: number | null;
}

export interface CopiesFinding {
  type: 'copies';
  message: string;
  copies: CopyTotals[];
}

const DIRECTION_WORDS = { upload: ' from the host', readback: ' to the host', device: '' };

/** Adds up the bytes of copies, and works out their bandwidth. */
export class Copies {
  readonly #totals = new Map<string, CopyTotals>();
  #sampled = false;

  add({ text: name }: NameInfo, { flags, bytes, busyNs, weight }: Columns, row: number): void {
    const direction =
      flags[row] & RowFlags.Upload ? 'upload' : flags[row] & RowFlags.Readback ? 'readback' : 'device';
    const key = `${direction} ${name}`;
    let totals = this.#totals.get(key);
    if (!totals)
      this.#totals.set(
        key,
        (totals = { name, direction, count: 0, bytes: 0, totalNs: 0, gigabytesPerSecond: null }),
      );
    this.#sampled ||= weight[row] > 1;
    totals.count++;
    totals.bytes += bytes[row];
    totals.totalNs += busyNs[row];
    totals.gigabytesPerSecond = totals.totalNs > 0 ? totals.bytes / totals.totalNs : null;
  }

  findings(): CopiesFinding[] {
    const copies = [...this.#totals.values()].sort((a, b) => b.totalNs - a.totalNs);
    const parts = copies
      .filter(({ bytes }) => bytes >= NOTABLE_BYTES)
      .map(
        ({ name, direction, count, bytes, totalNs, gigabytesPerSecond: rate }) =>
          `${formatCount(count)} ${printable(name, 60)} moved ${formatBytes(bytes)}${DIRECTION_WORDS[direction]} in ` +
          formatDuration(totalNs) +
          (rate === null ? '' : `, at ${Number(rate.toPrecision(3))} GB/s`),
      );
    const heading = this.#sampled ? 'Of the copies that were timed' : 'Copies';
    return parts.length > 0 ? [{ type: 'copies', message: `${heading}: ${parts.join('; ')}.`, copies }] : [];
  }
}
