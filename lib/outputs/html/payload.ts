import { gzipSync } from 'node:zlib';
import type { ReportData } from './data';

/** Encodes the payload that {@link ReportData} describes. `spans` are in the order of `data.tracks`. */
export function encodePayload(data: ReportData, spans: readonly Uint8Array[]): Buffer {
  const json = Buffer.from(JSON.stringify(data));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(json.length);
  return gzipSync(Buffer.concat([length, json, ...spans]), { level: 3 });
}
