import { memoize } from '../util/memoize';
import { endOfEvent, type HostEvent } from './host-events';

/** Keeps the events that overlap a time range. A begin and its end are kept or left out together. */
export function eventsInPart(events: readonly HostEvent[], fromUs: number, toUs: number): HostEvent[] {
  const outside = new Set<HostEvent>();
  const openOn = memoize<string, HostEvent[]>(() => []);
  for (const event of events.filter(({ ph }) => ph !== 'M').sort((a, b) => a.ts - b.ts)) {
    const { ph, pid, tid, cat, id, name } = event;
    const open = (): HostEvent[] =>
      openOn(JSON.stringify('be'.includes(ph) ? [pid, cat, id, name] : [pid, tid]));
    if (ph === 'B' || ph === 'b') {
      open().push(event);
      if (event.ts > toUs) outside.add(event);
      continue;
    }
    const begin = (ph === 'E' || ph === 'e' ? open().pop() : undefined) ?? event;
    if (begin.ts > toUs || endOfEvent(event) < fromUs) outside.add(begin).add(event);
  }
  return events.filter((event) => !outside.has(event));
}
