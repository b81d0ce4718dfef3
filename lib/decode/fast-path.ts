import type { Track } from '../model/catalog';
import { COLUMN_ROWS, RowFlags } from '../model/columns';
import type { EventReader } from '../format/events';
import { Kind } from '../format/records';
import { isGpuWork } from '../model/kinds';
import type { DecodeState, ZoneScope } from './decode-state';

/** Whether the next event begins a zone of a kind that seldom holds others. */
export function mayBeLeaf({ nextKind, nextIsEnd }: EventReader, automaticZones: boolean): boolean {
  return !nextIsEnd && (nextKind === Kind.Zone || (automaticZones && isGpuWork(nextKind)));
}

/**
 * The fast path of the decoder. It decodes consecutive leaves: zones whose begin is followed at once by their end,
 * both timed, in order and without attributes. Nearly all zones are leaves, and they need no stack of open zones. It
 * stops before any other event, which ZonePairer then takes. ZonePairer would give the same rows for leaves too,
 * but takes longer.
 */
export function readLeaves(events: EventReader, state: DecodeState, track: Track, scope: ZoneScope): void {
  const { out, automaticZones } = scope;
  const { names } = track.process;
  const { columns } = out;
  const { startNs, nsPerTick, maxTicks, submitNs, frame, parentId, depth, zoneId, enclosing } = state;
  let { ticks, programId, reachedNs } = state;
  const { workFlags, weight } = state;
  const timestampNs = track.cost.timestampNs ?? Infinity;
  let { lastId } = scope;
  let outsideZonesNs = 0;
  let row = columns.length;
  let { at } = events;

  for (; !events.done && row < COLUMN_ROWS; at = events.at, row++) {
    const kind = events.nextKind;
    if (events.nextIsEnd || kind === Kind.Submit || !(automaticZones || kind === Kind.Zone)) break;
    events.next();
    const { tickStep: gap, name } = events;
    const length = events.finishLeaf();
    if (gap < 0 || length < 0 || names[name] === undefined) break;

    const beginTicks = ticks + gap;
    const endTicks = beginTicks + length;
    const beginNs = startNs + Math.floor(beginTicks * nsPerTick + 0.5);
    const endNs = startNs + Math.floor(endTicks * nsPerTick + 0.5);
    if (beginTicks < 0 || endTicks > maxTicks || beginNs < reachedNs) break;
    ticks = endTicks;
    outsideZonesNs += beginNs - reachedNs;
    reachedNs = endNs;

    columns.id[row] = kind === Kind.Zone ? (programId += events.idStep) : (lastId += 2);
    columns.name[row] = name;
    columns.submitNs[row] = submitNs;
    columns.startNs[row] = beginNs;
    columns.durationNs[row] = columns.busyNs[row] = columns.selfNs[row] = endNs - beginNs;
    // Columns start as zeros, and memory that is never written costs nothing.
    if (kind !== Kind.Zone) columns.kind[row] = kind;
    if (track.index !== 0) columns.track[row] = track.index;
    if (zoneId !== 0) columns.zoneId[row] = zoneId;
    if (enclosing !== 0) columns.enclosing[row] = enclosing;
    if (frame !== 0) columns.frame[row] = frame;
    if (parentId !== 0) {
      columns.parentId[row] = parentId;
      columns.depth[row] = depth;
    }
    if (kind !== Kind.Zone) {
      if (weight !== 0) columns.weight[row] = weight;
      const holdsTimestamp = kind === Kind.Dispatch && endNs - beginNs >= timestampNs;
      if (holdsTimestamp) state.timestampsNs += columns.timestampNs[row] = timestampNs;
      columns.flags[row] = holdsTimestamp ? workFlags : workFlags & ~RowFlags.HasNetTime;
    }
    if (events.hasGroups) {
      columns.flags[row] |= RowFlags.Groups;
      columns.groups[3 * row] = events.x;
      columns.groups[3 * row + 1] = events.y;
      columns.groups[3 * row + 2] = events.z;
    }
  }

  events.at = at;
  out.delivered += row - columns.length;
  columns.length = row;
  state.ticks = ticks;
  state.programId = programId;
  state.reachedNs = reachedNs;
  scope.lastId = lastId;
  state.outsideZonesNs = outsideZonesNs;
}
