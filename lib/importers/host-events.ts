// Reads Chrome JSON from other tools, such as Node's trace events, and CPU profiles, for `gpu-tracer report --merge`.

import { readFileSync } from 'node:fs';
import { decodeText } from '../util/decode-text';
import { GpuTracerError, messageOf } from '../util/errors';
import { printable } from '../util/text';
import { checkCpuProfile, type CpuProfile, looksLikeCpuProfile } from './cpu-profile';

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

export function endOfEvent({ ph, ts, dur }: HostEvent): number {
  return ts + (ph === 'X' ? Math.max(0, Number(dur) || 0) : 0);
}

export interface MergedFile {
  readonly path: string;
  readonly contents: HostEvent[] | CpuProfile;
  /** How many of its events lack a time, a pid or a tid. They are not in `contents`. */
  readonly malformed: number;
}

function contentsOf(json: unknown): Omit<MergedFile, 'path'> {
  if (looksLikeCpuProfile(json)) {
    checkCpuProfile(json);
    return { contents: json, malformed: 0 };
  }
  const events = Array.isArray(json) ? json : (json as { traceEvents?: unknown } | null)?.traceEvents;
  if (!Array.isArray(events)) throw new Error('it has no list of events');
  const contents = events.filter(isEvent);
  return { contents, malformed: events.length - contents.length };
}

export function readMergedFile(path: string): MergedFile {
  try {
    return { path, ...contentsOf(parse(decodeText(readFileSync(path)))) };
  } catch (cause) {
    throw new GpuTracerError(
      'ERR_EVENTS_UNREADABLE',
      `Cannot read trace events from ${path}: ${printable(messageOf(cause))}. Give a file in Chrome's JSON format, as written by ` +
        '"node --trace-events-enabled" or "node --require gpu-tracer/measures", or a profile from "node --cpu-prof".',
      { cause },
    );
  }
}
