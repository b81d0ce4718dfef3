// Counts zones without making their rows, so that zones which nobody reads cost little.

import { Attributes } from '../format/attributes';
import type { Cursor } from '../format/cursor';
import { AttributeKey, DropReason, EventBits, Kind } from '../format/records';
import type { Track } from '../model/catalog';
import type { ZoneCounts } from '../model/columns';
import type { DecodeState, Decoding, ZoneScope } from './decode-state';
import { isOnlyOverlaps, ONLY_OVERLAPS_BYTES } from './event';
import { BACKWARDS, shortNumber } from './short-number';
import type { OwnedWork } from './window-member';

/** Zones that nest deeper than this are not skimmed. */
const MAX_DEPTH = 32;

/** What an event is, besides its kind. The values lie above the bits of a kind. */
const enum Role {
  Timed = 0,
  NotSampled = 0x100,
  MarksOwner = 0x200,
  Dropped = 0x400,
}

/** For each open zone: its kind and its role, its id if it is the program's, and two values from its begin. */
const kindsAndRoles = new Int32Array(MAX_DEPTH);
const programIds = new Float64Array(MAX_DEPTH);
const beginsNs = new Float64Array(MAX_DEPTH);
const timestampsBeforeNs = new Float64Array(MAX_DEPTH);

/** For a mark of an owner: its name, and its attribute of that name. */
const names = new Int32Array(MAX_DEPTH);
const owners = new Float64Array(MAX_DEPTH);

const attributes = new Attributes();

/** Reads an event's attributes. `plain` is the role that it would have without them. */
function roleOf(events: Cursor, plain: Role): Role {
  attributes.read(events, events.blockEnd());
  if (attributes.number(AttributeKey.UntimedReason)) return Role.Dropped;
  if (attributes.number(AttributeKey.EncodedWork) !== 1) return plain;
  return plain === Role.Timed ? Role.MarksOwner : Role.Dropped;
}

/** Returns the position after the LEB128 number at `at`. */
function skipNumber(bytes: Uint8Array, at: number): number {
  while (bytes[at++] >= 0x80);
  return at;
}

/**
 * Passes over the events up to the end of the submission or of the record, and leaves everything but the rows as
 * ZonePairer would. If their zones do not nest and all end among them, or if any has to be dropped, it returns undefined
 * and has changed only the cursor.
 *
 * No zone may be open before them. They must come straight from the core library, because it checks them for no damage.
 */
export function skimZones(
  { work, windows }: Decoding,
  events: Cursor,
  state: DecodeState,
  { cost }: Track,
  scope: ZoneScope,
): ZoneCounts | undefined {
  const { bytes, end } = events;
  const { startNs, nsPerTick, maxTicks } = state;
  const sampled = state.weight > 0;
  const timestampNs = cost.timestampNs ?? Infinity;
  const owned: OwnedWork[] = [];
  let { ticks, programId, timestampsNs } = state;
  let { at } = events;
  let timeNs = state.reachedNs;
  let insideZonesNs = 0;
  let depth = 0;
  let timedDepth = 0;
  let zones = 0;
  let untimed = 0;
  let automatic = 0;
  // Time must only go forward from here.
  if (ticks < 0 || startNs + Math.floor(ticks * nsPerTick + 0.5) !== timeNs) return undefined;

  while (at < end) {
    const tag = bytes[at];
    const kind: Kind = tag & EventBits.Kind;
    if (kind === Kind.Submit) break;
    at++;
    if (tag & EventBits.Delta) {
      const step = shortNumber(bytes, at);
      if (step & BACKWARDS) return undefined;
      at += step & 7;
      ticks += step >> 4;
      timeNs = startNs + Math.floor(ticks * nsPerTick + 0.5);
    }
    if (kind === Kind.Zone) {
      const step = shortNumber(bytes, at);
      if (step < 0) return undefined;
      at += step & 7;
      programId += step & BACKWARDS ? -1 - (step >> 4) : step >> 4;
    }
    const nameAt = at;
    if (!(tag & EventBits.End)) at = skipNumber(bytes, at);
    if (tag & EventBits.Groups) at = skipNumber(bytes, skipNumber(bytes, skipNumber(bytes, at)));
    let role = sampled && !(tag & EventBits.Delta) ? Role.NotSampled : Role.Timed;
    if (tag & EventBits.Attributes && isOnlyOverlaps(bytes, at)) {
      at += ONLY_OVERLAPS_BYTES;
    } else if (tag & EventBits.Attributes) {
      events.at = at;
      role = roleOf(events, role);
      if (role === Role.Dropped) return undefined;
      at = events.at;
    }

    if (!(tag & EventBits.End)) {
      if (depth === MAX_DEPTH) return undefined;
      kindsAndRoles[depth] = kind | role;
      programIds[depth] = programId;
      beginsNs[depth] = timeNs;
      timestampsBeforeNs[depth++] = timestampsNs;
      if (role === Role.Timed) timedDepth++;
      else if (role === Role.MarksOwner) {
        names[depth - 1] = shortNumber(bytes, nameAt) >> 3;
        owners[depth - 1] = attributes.number(AttributeKey.Owner) ?? 0;
      }
      continue;
    }
    if (depth-- === 0 || (kindsAndRoles[depth] & EventBits.Kind) !== (tag & EventBits.Kind)) return undefined;
    if (kind === Kind.Zone && programIds[depth] !== programId) return undefined;
    const begunAs: Role = kindsAndRoles[depth] & ~EventBits.Kind;
    const busyNs = timeNs - beginsNs[depth];
    if (role === Role.NotSampled && begunAs !== Role.NotSampled) return undefined;
    if (begunAs === Role.MarksOwner) {
      owned.push({
        startNs: beginsNs[depth],
        busyNs,
        timestampNs: timestampsNs - timestampsBeforeNs[depth],
        reason: DropReason.None,
        name: names[depth],
        owner: owners[depth],
        lastId: programId,
      });
      continue;
    }
    zones++;
    if (kind !== Kind.Zone) automatic++;
    if (begunAs === Role.NotSampled) {
      untimed++;
      continue;
    }
    if (--timedDepth === 0) insideZonesNs += busyNs;
    if (kind === Kind.Dispatch && busyNs >= timestampNs) timestampsNs += timestampNs;
  }
  if (depth > 0 || ticks > maxTicks || (automatic > 0 && !scope.automaticZones)) return undefined;

  events.at = at;
  work.outsideZonesNs += timeNs - state.reachedNs - insideZonesNs;
  Object.assign(state, { ticks, programId, reachedNs: timeNs, timestampsNs });
  scope.lastId += 2 * automatic;
  for (const each of owned) windows?.addOwned(each);
  return { zones, timed: zones - untimed };
}
