// Counts zones without making their rows, so that zones which nobody reads cost little.

import type { EventReader } from '../format/events';
import { DropReason, Kind } from '../format/records';
import type { Track } from '../model/catalog';
import type { ZoneCounts } from '../model/columns';
import type { DecodeState, Decoding, ZoneScope } from './decode-state';
import type { OwnedWork } from './window-member';

/** Zones that nest deeper than this are not skimmed. */
const MAX_DEPTH = 32;

/** What a zone is, besides its kind. */
const enum Role {
  Timed,
  NotSampled,
  MarksOwner,
}

/** For each open zone: its kind, its role, its id if it is the program's, and two values from its begin. */
const kinds = new Int32Array(MAX_DEPTH);
const roles = new Int32Array(MAX_DEPTH);
const programIds = new Float64Array(MAX_DEPTH);
const beginsNs = new Float64Array(MAX_DEPTH);
const timestampsBeforeNs = new Float64Array(MAX_DEPTH);

/** For a mark of an owner: its name, and its attribute of that name. */
const names = new Int32Array(MAX_DEPTH);
const owners = new Float64Array(MAX_DEPTH);

/**
 * Passes over the events up to the end of the submission or of the record, and leaves everything but the rows as
 * ZonePairer would. If their zones do not nest and all end among them, or if any has to be dropped, it returns undefined
 * and has changed only the reader.
 *
 * No zone may be open before them. They must come straight from the core library, because it checks them for no damage.
 */
export function skimZones(
  { work, windows }: Decoding,
  events: EventReader,
  state: DecodeState,
  { cost }: Track,
  scope: ZoneScope,
): ZoneCounts | undefined {
  const { startNs, nsPerTick, maxTicks } = state;
  const timestampNs = cost.timestampNs ?? Infinity;
  const owned: OwnedWork[] = [];
  let { ticks, programId, timestampsNs } = state;
  let timeNs = state.reachedNs;
  let insideZonesNs = 0;
  let depth = 0;
  let timedDepth = 0;
  let zones = 0;
  let untimed = 0;
  let automatic = 0;
  // Time must only go forward from here.
  if (ticks < 0 || startNs + Math.floor(ticks * nsPerTick + 0.5) !== timeNs) return undefined;

  while (!events.done && events.nextKind !== Kind.Submit) {
    events.next();
    const { kind, tickStep } = events;
    if (tickStep < 0) return undefined;
    if (tickStep > 0) timeNs = startNs + Math.floor((ticks += tickStep) * nsPerTick + 0.5);
    if (kind === Kind.Zone) programId += events.idStep;

    const leafTicks = events.finishLeaf();
    if (leafTicks >= 0) {
      const beginNs = timeNs;
      timeNs = startNs + Math.floor((ticks += leafTicks) * nsPerTick + 0.5);
      zones++;
      if (kind !== Kind.Zone) automatic++;
      if (timedDepth === 0) insideZonesNs += timeNs - beginNs;
      if (kind === Kind.Dispatch && timeNs - beginNs >= timestampNs) timestampsNs += timestampNs;
      continue;
    }
    const { reason } = events;
    if (reason && reason !== DropReason.NotSampled) return undefined;
    if (!events.isEnd) {
      const { onlyMarksOwner, owner } = events.attributes;
      if (reason && onlyMarksOwner) return undefined;
      const role = reason ? Role.NotSampled : onlyMarksOwner ? Role.MarksOwner : Role.Timed;
      if (depth === MAX_DEPTH) return undefined;
      kinds[depth] = kind;
      roles[depth] = role;
      programIds[depth] = programId;
      beginsNs[depth] = timeNs;
      timestampsBeforeNs[depth++] = timestampsNs;
      if (role === Role.Timed) timedDepth++;
      else if (role === Role.MarksOwner) {
        names[depth - 1] = events.name;
        owners[depth - 1] = owner;
      }
      continue;
    }
    if (depth-- === 0 || (kinds[depth] as Kind) !== kind) return undefined;
    if (kind === Kind.Zone && programIds[depth] !== programId) return undefined;
    const begunAs: Role = roles[depth];
    const busyNs = timeNs - beginsNs[depth];
    if (reason && begunAs !== Role.NotSampled) return undefined;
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

  work.outsideZonesNs += timeNs - state.reachedNs - insideZonesNs;
  Object.assign(state, { ticks, programId, reachedNs: timeNs, timestampsNs });
  scope.lastId += 2 * automatic;
  for (const each of owned) windows?.addOwned(each);
  return { zones, timed: zones - untimed };
}
