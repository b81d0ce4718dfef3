// Translates other tools' Chrome JSON events into Perfetto's packets.

import type { HostEvent } from '../../importers/host-events';
import { EventType, type PacketWriter } from './packets';

const TYPES: Record<string, EventType | undefined> = {
  B: EventType.Begin,
  b: EventType.Begin,
  X: EventType.Begin,
  E: EventType.End,
  e: EventType.End,
  I: EventType.Instant,
  i: EventType.Instant,
  n: EventType.Instant,
  R: EventType.Instant,
};

/**
 * Writes the events as packets. `processTrack` gives the uuid of a process's track. Returns a warning if some events
 * have no equivalent.
 */
export function mergeHostEvents(
  events: readonly HostEvent[],
  out: PacketWriter,
  processTrack: (pid: number) => number,
): string[] {
  const threadNames = new Map<string, string>();
  for (const { ph, name, pid, tid, args } of events) {
    if (ph === 'M' && name === 'thread_name') threadNames.set(`${pid} ${tid}`, String(args?.name));
  }

  const tracks = new Map<string, number>();
  const trackFor = (key: string, create: () => number): number => {
    if (!tracks.has(key)) tracks.set(key, create());
    return tracks.get(key)!;
  };

  // A complete event ("X") is logged when it ends, after the events inside it. Perfetto needs it to begin before
  // them.
  const timed = events
    .filter(({ ph }) => ph !== 'M')
    .sort((a, b) => a.ts - b.ts || (a.ph === 'X' && b.ph === 'X' ? Number(b.dur) - Number(a.dur) : 0));
  let skipped = 0;
  out.originNs = 0n;
  for (const { ph, pid, tid, ts, dur, id, args, ...event } of timed) {
    const [name, category] = [String(event.name ?? ''), String(event.cat ?? '')];
    const timeNs = Math.round(ts * 1000);
    const type = TYPES[ph];
    if (ph === 'C') {
      for (const [series, value] of Object.entries(args ?? {})) {
        if (typeof value !== 'number') continue;
        const create = (): number => out.counterTrack(processTrack(pid), `${name} ${series}`, '');
        out.counter(trackFor(`counter ${pid} ${name} ${series}`, create), timeNs, value);
      }
    } else if (type) {
      // Each async id gets its own track. Perfetto shows tracks of the same name together, with a row for each
      // overlap.
      const track = 'ben'.includes(ph)
        ? trackFor(`async ${pid} ${category} ${id}`, () => out.track(processTrack(pid), category, 0))
        : trackFor(`thread ${pid} ${tid}`, () =>
            out.track(processTrack(pid), threadNames.get(`${pid} ${tid}`) ?? `thread ${tid}`, 0),
          );
      if (type === EventType.End) out.end(track, timeNs);
      else
        out.event(type, track, timeNs, category, name, { args: typeof args === 'object' ? args : undefined });
      if (ph === 'X') out.end(track, Math.round((ts + Math.max(0, Number(dur) || 0)) * 1000));
    } else {
      skipped++;
    }
  }
  if (skipped === 0) return [];
  return [
    `${skipped} merged events are left out, because their types cannot be converted for Perfetto. ` +
      'To keep them, use --format chrome.',
  ];
}
