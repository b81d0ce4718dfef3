// Finds when a profile of onnxruntime began. Its times count from then, and only the name of its file says when that
// was: PREFIX_2025-01-31_23-59-59_999.json, in the local time of a zone that it does not name.

import type { HostEvent } from './host-events';

const SESSION_EVENTS = /^(model_loading_(uri|array|proto|istream)|session_initialization|model_run)$/;

/** Every time zone is a multiple of a quarter of an hour from UTC, and at most 14 hours. */
const ZONE_STEP_MS = 15 * 60_000;
const MAX_ZONE_MS = 14 * 3_600_000;

export function isOnnxruntimeProfile(events: readonly HostEvent[]): boolean {
  return events.some(({ cat, name }) => cat === 'Session' && SESSION_EVENTS.test(`${name}`));
}

/**
 * Returns the start in milliseconds since 1970, or why it cannot be told. The profile lasts for `durationMs`, and must
 * overlap the trace, which lasts from `traceStartMs` to `traceEndMs`.
 */
export function findProfileStart(
  fileName: string,
  durationMs: number,
  [traceStartMs, traceEndMs]: number[],
): { startMs: number } | { why: string } {
  const [, date, time, ms] = /(\d{4}-\d\d-\d\d)_(\d\d-\d\d-\d\d)(?:_(\d{3}))?/.exec(fileName) ?? [];
  if (!date) return { why: 'its name does not say when that was. Keep the name that onnxruntime gave it' };
  if (!ms) return { why: 'its name says that only to the second. A newer onnxruntime adds the milliseconds' };

  const stamp = `${date}T${time.replaceAll('-', ':')}.${ms}`;
  const fitting: number[] = [];
  for (let zoneMs = -MAX_ZONE_MS; zoneMs <= MAX_ZONE_MS; zoneMs += ZONE_STEP_MS) {
    const startMs = Date.parse(`${stamp}Z`) + zoneMs;
    if (startMs <= traceEndMs && startMs + durationMs >= traceStartMs) fitting.push(startMs);
  }
  if (fitting.length === 0)
    return { why: 'the time in its name is not that of the trace. Give the profile of the same run' };
  const startMs = fitting.length === 1 ? fitting[0] : fitting.find((each) => each === Date.parse(stamp));
  if (startMs === undefined)
    return {
      why: 'the time in its name fits the trace in several time zones. Set TZ to that of the traced program',
    };
  // The name leaves out the fraction of a millisecond, which is a half on average.
  return { startMs: startMs + 0.5 };
}
