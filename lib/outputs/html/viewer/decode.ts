import { type ReportData, SpanRole } from '../data';
import { SpanReader } from '../span-codec';
import { type Report, type SpanRow, Spans } from './model';

async function inflate(base64: string): Promise<Uint8Array> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body!.pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function readRow(reader: SpanReader, spans: Spans, { from, to }: SpanRow, role: SpanRole): void {
  const measures = role === SpanRole.Idle ? spans.causesNs : spans.measures;
  for (let i = from; i < to; i++) {
    const span = reader.read();
    spans.startNs[i] = span.startNs;
    spans.endNs[i] = span.endNs;
    spans.type[i] = span.type;
    spans.count[i] = span.count;
    // Most of these are 0, and memory that is never written costs nothing.
    if (span.idleNs) spans.idleNs[i] = span.idleNs;
    if (span.othersNs) spans.othersNs[i] = span.othersNs;
    if (span.labelsNs) spans.labelsNs[i] = span.labelsNs;
    if (span.overlapNs) spans.overlapNs[i] = span.overlapNs;
    span.measures?.forEach((value, measure) => value && (measures[measure][i] = value));
    if (span.timestampNs) spans.timestampNs[i] = span.timestampNs;
    if (span.hasNetTime) spans.hasNetTime[i] = 1;
    if (span.frame) spans.frame[i] = span.frame;
    spans.coveredNs[i + 1] =
      spans.coveredNs[i] + span.endNs - span.startNs - (span.count > 1 ? span.idleNs : 0);
  }
}

/** Reads the payload that {@link ReportData} describes. */
export async function decodeReport(base64: string): Promise<Report> {
  const reader = new SpanReader();
  const bytes = (reader.bytes = await inflate(base64));
  reader.at = 4 + new DataView(bytes.buffer).getUint32(0, true);
  const data = JSON.parse(new TextDecoder().decode(bytes.subarray(4, reader.at))) as ReportData;

  const spans = new Spans(
    data.tracks.flatMap(({ rows }) => rows).reduce((sum, { length }) => sum + length, 0),
    data.measures.length,
  );
  let next = 0;
  const rowsOfTrack = data.tracks.map(({ rows, role }, track) =>
    rows.map(({ length, originNs }) => {
      const row = { track, from: next, to: (next += length) };
      reader.beginRow(originNs);
      readRow(reader, spans, row, role);
      return row;
    }),
  );
  return { ...data, spans, rowsOfTrack, spanRows: rowsOfTrack.flat() };
}
