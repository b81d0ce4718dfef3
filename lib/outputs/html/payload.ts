import { gzipSync } from 'node:zlib';
import type { ReportData } from './data';
import { Field, type Row } from './rows';

const MAX_VARINT_BYTES = 8;

/**
 * Encodes the payload that {@link ReportData} describes, in base64. `rows` are in the order of `data.tracks`, and
 * times are written relative to `zeroNs`.
 */
export function encodePayload(data: ReportData, rows: readonly Row[], zeroNs: number): string {
  const json = Buffer.from(JSON.stringify(data));
  const spans = rows.reduce((sum, row) => sum + row.length, 0);
  // The buffer is sized for the worst case, but memory pages that are never written cost nothing.
  const bytes = Buffer.allocUnsafeSlow(4 + json.length + 5 * MAX_VARINT_BYTES * spans);
  let at = bytes.writeUInt32LE(json.length, 0);
  at += json.copy(bytes, at);

  const varint = (value: number): void => {
    for (; value > 0x7f; value = Math.floor(value / 128)) bytes[at++] = (value % 128) | 0x80;
    bytes[at++] = value;
  };
  for (const row of rows) {
    let reachedNs = zeroNs;
    for (let i = 0; i < row.length; i++) {
      const startNs = row.get(i, Field.Start);
      varint(startNs - reachedNs);
      reachedNs = row.get(i, Field.End);
      varint(reachedNs - startNs);
      varint(row.get(i, Field.ZoneType));
      varint(row.get(i, Field.Count));
      varint(row.get(i, Field.Extra));
    }
  }
  return gzipSync(bytes.subarray(0, at), { level: 3 }).toString('base64');
}
