// Counts zones without making their rows, so that zones which nobody reads cost little.

import type { EventReader } from '../format/events';
import { AttributeKey, DropReason, Kind } from '../format/records';
import type { Track } from '../model/catalog';
import type { ZoneCounts } from '../model/columns';
import type { DecodeState, Decoding, ZoneScope } from './decode-state';
import { OpenZone } from './open-zone';
import type { OwnedWork } from './window-member';

/** Zones that nest deeper than this are not skimmed. */
const MAX_DEPTH = 32;

/** The first `depth` are open. Only the members that skimZones() sets mean anything. */
const open = Array.from({ length: MAX_DEPTH }, () => new OpenZone());

const isInTimedPass = (depth: number): boolean =>
  open.some(({ kind, reason }, i) => i < depth && kind === Kind.RenderPass && !reason);

/**
 * Passes over the events up to the end of the submission or of the record, and leaves everything but the rows as
 * ZonePairer would. If their zones do not nest and all end among them, or if any has to be dropped or shares the time of a pass, it returns undefined
 * and has changed only the reader.
 *
 * No zone may be open before them. They must come straight from a source, because it does not check their names.
 */
export function skimZones(
  { work, windows }: Decoding,
  events: EventReader,
  state: DecodeState,
  { cost, device }: Track,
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
  if (device?.timesOnlyDurations) return undefined;
  // Time must only go forward from here.
  if (ticks < 0 || startNs + Math.floor(ticks * nsPerTick + 0.5) !== timeNs) return undefined;

  while (!events.done && events.nextKind !== Kind.Submit) {
    events.next();
    const { kind, tickStep } = events;
    if (tickStep < 0) return undefined;
    // There, later passes are shared out by the times of these draws.
    if (kind === Kind.Draw && device?.timesOnlyPasses) return undefined;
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
      const { onlyMarksOwner } = events;
      if (depth === MAX_DEPTH || (reason && onlyMarksOwner)) return undefined;
      const zone = open[depth++];
      zone.kind = kind;
      zone.id = programId;
      zone.name = events.name;
      zone.startNs = timeNs;
      zone.timestampsNs = timestampsNs;
      zone.reason = reason;
      zone.onlyMarksOwner = onlyMarksOwner;
      zone.owner = events.attribute(AttributeKey.Owner);
      if (!reason && !onlyMarksOwner) timedDepth++;
      continue;
    }
    if (depth === 0) return undefined;
    const zone = open[--depth];
    if (zone.kind !== kind || (kind === Kind.Zone && zone.id !== programId) || (reason && !zone.reason))
      return undefined;
    const busyNs = timeNs - zone.startNs;
    if (zone.onlyMarksOwner) {
      const { startNs, name, owner, id: lastId } = zone;
      owned.push({
        startNs,
        busyNs,
        timestampNs: timestampsNs - zone.timestampsNs,
        reason,
        name,
        owner,
        lastId,
      });
      continue;
    }
    zones++;
    if (kind !== Kind.Zone) automatic++;
    if (zone.reason) {
      if (kind === Kind.Draw && isInTimedPass(depth)) return undefined;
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
