// The report's data, unpacked for drawing.

import { firstIndex } from '../../../util/first-index';
import type { ReportData, Role } from '../data';

/** One row of the timeline: spans in time order that do not overlap, with an array for each field. */
export interface Row {
  readonly role: Role;
  /** The title of its track. */
  readonly track: string;
  readonly startNs: Float64Array;
  readonly endNs: Float64Array;
  readonly zoneType: Uint32Array;
  /** How many zones each span stands for. */
  readonly count: Uint32Array;
  readonly groups: Uint16Array;
  /** The idle time of the queue within a span, by the span's index. Few spans have any. */
  readonly idleNs: ReadonlyMap<number, number>;
  /**
   * A prefix sum: element i is the time that the spans before span i cover. It has one more element than the other
   * arrays.
   */
  readonly coveredNs: Float64Array;
}

export interface Report extends ReportData {
  /** The rows of all tracks, in the order of `tracks`. */
  readonly rows: readonly Row[];
}

/** Refers to one span by its row and its index in that row. */
export interface SpanRef {
  readonly row: Row;
  readonly index: number;
}

/** Finds the span that contains `timeNs`, or else the closest one. */
export function nearestSpan(row: Row, timeNs: number): SpanRef & { distanceNs: number } {
  const { startNs, endNs } = row;
  const after = firstIndex(endNs.length, (i) => endNs[i] >= timeNs);
  const toAfter = after < endNs.length ? Math.max(0, startNs[after] - timeNs) : Infinity;
  const toBefore = after > 0 ? timeNs - endNs[after - 1] : Infinity;
  return { row, index: toBefore < toAfter ? after - 1 : after, distanceNs: Math.min(toBefore, toAfter) };
}

async function inflate(base64: string): Promise<Uint8Array> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body!.pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

export async function decodeReport(base64: string): Promise<Report> {
  const bytes = await inflate(base64);
  let at = 4 + new DataView(bytes.buffer).getUint32(0, true);
  const data = JSON.parse(new TextDecoder().decode(bytes.subarray(4, at))) as ReportData;

  const varint = (): number => {
    let value = 0;
    let scale = 1;
    for (; bytes[at] > 0x7f; scale *= 128) value += (bytes[at++] & 0x7f) * scale;
    return value + bytes[at++] * scale;
  };
  const readRow = (track: string, role: Role, length: number): Row => {
    const [startNs, endNs] = [new Float64Array(length), new Float64Array(length)];
    const [zoneType, count, groups] = [
      new Uint32Array(length),
      new Uint32Array(length),
      new Uint16Array(length),
    ];
    const coveredNs = new Float64Array(length + 1);
    const idleNs = new Map<number, number>();
    for (let i = 0, reachedNs = 0; i < length; i++) {
      startNs[i] = reachedNs + varint();
      endNs[i] = reachedNs = startNs[i] + varint();
      zoneType[i] = varint();
      count[i] = varint();
      const extra = varint();
      if (count[i] === 1 && extra % 2 === 0) groups[i] = extra / 2;
      else if (count[i] === 1) idleNs.set(i, (extra + 1) / 2);
      coveredNs[i + 1] = coveredNs[i] + (count[i] === 1 ? endNs[i] - startNs[i] : extra);
    }
    return { role, track, startNs, endNs, zoneType, count, groups, idleNs, coveredNs };
  };
  const rows = data.tracks.flatMap(({ title, rows }) =>
    rows.map(({ role, length }) => readRow(title, role, length)),
  );
  return { ...data, rows };
}
