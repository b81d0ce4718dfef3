import type { Track } from '../model/catalog';
import { COLUMN_ROWS, RowFlags } from '../model/columns';
import type { Cursor } from '../format/cursor';
import { EventBits, Kind, KINDS } from '../format/records';
import { isGpuWork } from '../model/kinds';
import type { DecodeState, ZoneScope } from './decode-state';
import { BACKWARDS, shortNumber } from './short-number';

const KIND_COUNT = KINDS.length;

/** The longest begin and end that readLeaves() takes: a byte for each tag, and 4 bytes for each of 8 numbers. */
const MAX_LEAF_BYTES = 2 + 8 * 4;

/** Whether the next event begins a zone of a kind that seldom holds others. */
export function mayBeLeaf({ bytes, at }: Cursor, automaticZones: boolean): boolean {
  const kind: Kind = bytes[at] & EventBits.Kind;
  return !(bytes[at] & EventBits.End) && (kind === Kind.Zone || (automaticZones && isGpuWork(kind)));
}

/**
 * The fast path of the decoder. It decodes consecutive leaves: zones whose begin is followed at once by their end,
 * both timed, in order and without attributes. Nearly all zones are leaves, and they need no stack of open zones. It
 * stops before any other event, which ZonePairer then takes. ZonePairer would give the same rows for leaves too,
 * but takes three times as long.
 */
export function readLeaves(events: Cursor, state: DecodeState, track: Track, scope: ZoneScope): void {
  const { out, automaticZones } = scope;
  const { bytes } = events;
  const last = events.end - MAX_LEAF_BYTES;
  const { names } = track.process;
  const { columns } = out;
  const { startNs, nsPerTick, maxTicks, submitNs, frame, parentId, depth, enclosing } = state;
  let { ticks, programId, reachedNs } = state;
  const { workFlags, weight } = state;
  const timestampNs = track.cost.timestampNs ?? Infinity;
  let { lastId } = scope;
  let outsideZonesNs = 0;
  let row = columns.length;

  for (let at = events.at; at <= last && row < COLUMN_ROWS; events.at = at, row++) {
    const tag = bytes[at++];
    const kind: Kind = tag & EventBits.Kind;
    if (
      tag & (EventBits.End | EventBits.Attributes) ||
      (tag & EventBits.Kind) >= KIND_COUNT ||
      kind === Kind.Submit ||
      !(automaticZones || kind === Kind.Zone)
    )
      break;
    const gap = tag & EventBits.Delta ? shortNumber(bytes, at) : 0;
    at += gap & 7;
    const idStep = kind === Kind.Zone ? shortNumber(bytes, at) : 0;
    at += idStep & 7;
    const name = shortNumber(bytes, at);
    at += name & 7;
    let x = 0;
    let y = 0;
    let z = 0;
    if (tag & EventBits.Groups) {
      at += (x = shortNumber(bytes, at)) & 7;
      at += (y = shortNumber(bytes, at)) & 7;
      at += (z = shortNumber(bytes, at)) & 7;
    }

    const endTag = bytes[at++];
    if ((endTag & ~EventBits.Delta) !== (kind | EventBits.End)) break;
    if (weight !== 0 && !(tag & endTag & EventBits.Delta)) break;
    const length = endTag & EventBits.Delta ? shortNumber(bytes, at) : 0;
    at += length & 7;
    if (kind === Kind.Zone && bytes[at++] !== 0) break;
    if ((gap | idStep | length) & BACKWARDS || (name | x | y | z) < 0 || names[name >> 3] === undefined)
      break;

    const beginTicks = ticks + (gap >> 4);
    const endTicks = beginTicks + (length >> 4);
    const beginNs = startNs + Math.floor(beginTicks * nsPerTick + 0.5);
    const endNs = startNs + Math.floor(endTicks * nsPerTick + 0.5);
    if (beginTicks < 0 || endTicks > maxTicks || beginNs < reachedNs) break;
    ticks = endTicks;
    outsideZonesNs += beginNs - reachedNs;
    reachedNs = endNs;

    columns.id[row] = kind === Kind.Zone ? (programId += idStep >> 4) : (lastId += 2);
    columns.name[row] = name >> 3;
    columns.submitNs[row] = submitNs;
    columns.startNs[row] = beginNs;
    columns.durationNs[row] = columns.busyNs[row] = columns.selfNs[row] = endNs - beginNs;
    // Columns start as zeros, and memory that is never written costs nothing.
    if (kind !== Kind.Zone) columns.kind[row] = kind;
    if (track.index !== 0) columns.track[row] = track.index;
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
    if (tag & EventBits.Groups) {
      columns.flags[row] |= RowFlags.Groups;
      columns.groups[3 * row] = x >> 3;
      columns.groups[3 * row + 1] = y >> 3;
      columns.groups[3 * row + 2] = z >> 3;
    }
  }

  out.delivered += row - columns.length;
  columns.length = row;
  state.ticks = ticks;
  state.programId = programId;
  state.reachedNs = reachedNs;
  scope.lastId = lastId;
  state.outsideZonesNs = outsideZonesNs;
}
