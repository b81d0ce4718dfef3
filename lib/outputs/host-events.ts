// Reads Chrome JSON from other tools, such as Node's trace events, for `gpu-tracer report --merge`.

import { readFileSync } from 'node:fs';
import { decodeText } from '../util/decode-text';
import { GpuTracerError, messageOf } from '../util/errors';

/** An event of the Trace Event Format. `ts` and `dur` are microseconds of hrtime. */
export interface HostEvent {
  ph: string;
  pid: number;
  tid: number;
  ts: number;
  name?: string;
  cat?: string;
  dur?: number;
  id?: string | number;
  args?: Record<string, unknown>;
}

function isEvent(value: unknown): value is HostEvent {
  const { ph, pid, tid, ts } = (value ?? {}) as Partial<HostEvent>;
  const timed = ph === 'M' || (Number.isFinite(ts) && ts! >= 0);
  return typeof ph === 'string' && Number.isInteger(pid) && Number.isInteger(tid) && timed;
}

/** Parses the JSON. The format allows the closing brackets to be missing, as they are when the writer was killed. */
function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const open = text.trim().replace(/,$/, '');
    try {
      return JSON.parse(open + (open.startsWith('[') ? ']' : ']}'));
    } catch {
      throw error;
    }
  }
}

export function shiftEvents(events: readonly HostEvent[], shiftNs: bigint): readonly HostEvent[] {
  const shiftUs = Number(shiftNs) / 1000;
  return shiftUs === 0
    ? events
    : events.map((event) => (event.ph === 'M' ? event : { ...event, ts: event.ts + shiftUs }));
}

export function readHostEvents(path: string): HostEvent[] {
  const unreadable = (why: string, cause?: unknown): GpuTracerError =>
    new GpuTracerError(
      'ERR_EVENTS_UNREADABLE',
      `Cannot read trace events from ${path}: ${why}. Give a file in Chrome's JSON format, as written by ` +
        '"node --trace-events-enabled" or "node --require gpu-tracer/measures".',
      { cause },
    );
  let json: unknown;
  try {
    json = parse(decodeText(readFileSync(path)));
  } catch (cause) {
    throw unreadable(messageOf(cause), cause);
  }
  const events = Array.isArray(json) ? json : (json as { traceEvents?: unknown } | null)?.traceEvents;
  if (!Array.isArray(events)) throw unreadable('it has no list of events');
  return events.filter(isEvent);
}
