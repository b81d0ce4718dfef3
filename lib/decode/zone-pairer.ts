import { MalformedRecord } from '../format/cursor';
import { EventReader } from '../format/events';
import { Activity, AttributeKey, DropReason, Kind } from '../format/records';
import { READING_RULES } from '../libraries/reading-rules';
import { lacksStart, type Track } from '../model/catalog';
import { type Columns, RowFlags } from '../model/columns';
import { isGpuWork } from '../model/kinds';
import { DecodeState, type Decoding, type ZoneScope } from './decode-state';
import { mayBeLeaf, readLeaves } from './fast-path';
import { MAX_OPEN, OpenZone } from './open-zone';
import { skimZones } from './skim';
import { UntimedDraws } from './untimed-draws';

/** Events of fewer bytes than this are decoded as quickly as they are put aside. */
const MIN_DEFERRED_BYTES = 128;

/**
 * Where draws are timed only in some frames, a new one is not timed at once. So if a pass takes more than this many times
 * what its draws are known to, nothing says whose the rest is, and it stays the pass's.
 */
const MOST_GROWTH = 2;

/** Reads the events that were put aside. */
const lateEvents = new EventReader();

const DIRECTIONS: Partial<Record<Activity, RowFlags>> = {
  [Activity.Upload]: RowFlags.Upload,
  [Activity.Readback]: RowFlags.Readback,
};

/** Pairs up the begin and end events of one queue, in the order in which they ran, and makes a row of each pair. */
export class ZonePairer {
  readonly state = new DecodeState();
  /** The first `#depth` are open, outermost first. */
  readonly #open: OpenZone[] = [];
  #depth = 0;
  /** How many of the program's zones were counted as dropped while still open. Their ends must not count again. */
  #countedEarly = 0;
  readonly #untimedDraws = new UntimedDraws();

  constructor(
    private readonly track: Track,
    private readonly scope: ZoneScope,
  ) {}

  /** Forgets every open zone, and returns their names. */
  abandon(): number[] {
    const names = this.#open.slice(0, this.#depth).map((zone) => zone.name);
    this.#depth = 0;
    return names;
  }

  /** Decodes the events of one record. */
  read(decoding: Decoding, events: EventReader): void {
    events.sampled = this.state.weight > 0;
    // Each record counts from the submission's base.
    this.state.ticks = this.state.programId = 0;
    const mayDefer = this.scope.out.defers && !decoding.clockFailure && this.#depth === 0;
    this.#events(decoding, events, mayDefer && events.end - events.at >= MIN_DEFERRED_BYTES);
    this.#untimedDraws.forget();
  }

  /** Counts the zones from here to the end of the submission, and puts their events aside, if skimZones() can. */
  #defer(decoding: Decoding, events: EventReader): void {
    const { track, scope } = this;
    const [from, state, { out, automaticZones, lastId }] = [events.at, { ...this.state }, scope];
    const counts = skimZones(decoding, events, this.state, track, scope);
    if (!counts) return void (events.at = from);
    if (counts.timed < counts.zones) decoding.submit.flags |= RowFlags.HoldsUnsampled;
    const bytes = new Uint8Array(events.bytes.subarray(from, events.at));
    out.defer(counts, (lateOut) => {
      const pairer = new ZonePairer(track, { out: lateOut, automaticZones, lastId });
      Object.assign(pairer.state, state);
      lateEvents.moveTo(bytes, 0, bytes.length).sampled = state.weight > 0;
      // The submission and its windows have had their share already.
      pairer.#events({ ...decoding, work: { ...decoding.work }, windows: undefined }, lateEvents, false);
    });
  }

  #events(decoding: Decoding, events: EventReader, mayDefer: boolean): void {
    const { scope } = this;
    const { clockFailure, submit, work } = decoding;
    const { sequence, frame, submitNs } = decoding.header;
    const { process } = this.track;
    const open = this.#open;
    const rootId = submit.id || submit.rootId;
    const rootDepth = submit.id ? submit.depth + 1 : submit.depth;
    const state = this.state;
    const { startNs, nsPerTick, maxTicks } = state;
    while (!events.done) {
      if (mayDefer && events.nextKind !== Kind.Submit) {
        mayDefer = false;
        this.#defer(decoding, events);
        continue;
      }
      if (!clockFailure && this.#depth < MAX_OPEN && mayBeLeaf(events, scope.automaticZones)) {
        const parent = this.#timedAbove(this.#depth);
        state.parentId = parent ? parent.id : rootId;
        state.zoneId = this.#zoneId(decoding);
        state.enclosing = this.#enclosing(submit);
        state.depth = parent ? parent.depth + 1 : rootDepth;
        state.workFlags = this.#workFlags();
        readLeaves(events, state, this.track, scope);
        if (parent) parent.selfNs += state.outsideZonesNs;
        else work.outsideZonesNs += state.outsideZonesNs;
        if (events.done) break;
      }
      events.next();
      const { kind, isEnd, name } = events;
      const stack = events.attribute(AttributeKey.Stack);
      if (!isEnd && !process.names[name]) throw new MalformedRecord('a zone has an undefined name');
      if (stack && !process.stacks.has(stack)) throw new MalformedRecord('a zone has an undefined stack');
      const ticks = (state.ticks += events.tickStep);
      let reason = events.reason || clockFailure;
      if (!reason && !(ticks >= 0 && ticks <= maxTicks)) reason = DropReason.Impossible;
      if (kind === Kind.Zone) state.programId += events.idStep;
      const { programId, reachedNs } = state;

      const timeNs = startNs + Math.floor(ticks * nsPerTick + 0.5);
      if (!reason && timeNs > reachedNs) {
        const owner = this.#timedAbove(this.#depth);
        if (owner) owner.selfNs += timeNs - reachedNs;
        else work.outsideZonesNs += timeNs - reachedNs;
        state.reachedNs = timeNs;
      }
      const wanted = scope.automaticZones || kind === Kind.Zone;

      if (isEnd) {
        if (kind === Kind.Submit) {
          // Its first record may be missing, because of a size limit.
          if (!decoding.submitBegun) continue;
          decoding.submitBegun = false;
          work.endNs = timeNs;
          work.reason = submit.reason || reason;
          submit.selfNs = work.outsideZonesNs;
          if (submit.id) this.#deliver(decoding, submit, submit.rootId, timeNs, reason);
        } else if (wanted) {
          this.#end(decoding, kind, programId, timeNs, reason);
        }
        continue;
      }

      const zone = kind === Kind.Submit ? submit : (open[this.#depth] ??= new OpenZone());
      zone.name = name;
      const activity: Activity = events.attribute(AttributeKey.Activity);
      zone.flags = (events.hasGroups ? RowFlags.Groups : 0) | (activity && (DIRECTIONS[activity] ?? 0));
      zone.x = events.x;
      zone.y = events.y;
      zone.z = events.z;
      zone.stack = stack;
      zone.bytes = events.attribute(AttributeKey.Bytes);
      zone.onlyMarksOwner = events.onlyMarksOwner;
      zone.owner = events.attribute(AttributeKey.Owner);
      zone.overlaps = events.attribute(AttributeKey.Overlaps) === 1;
      zone.timestampsNs = state.timestampsNs;
      zone.kind = kind;
      zone.sequence = sequence;
      zone.frame = frame;
      zone.submitNs = submitNs;
      zone.startNs = timeNs;
      zone.idleNs = decoding.idleNs;
      zone.delivered = scope.out.delivered;
      zone.selfNs = 0;
      zone.reason = reason;
      decoding.submitBegun ||= kind === Kind.Submit;
      if (kind === Kind.Submit || !wanted) continue;

      const parent = this.#timedAbove(this.#depth);
      zone.id = kind === Kind.Zone ? programId : (scope.lastId += 2);
      if (isGpuWork(kind)) zone.flags |= this.#workFlags();
      // A label that has a time inside work that was not sampled has it from a rare dispatch.
      else if (kind === Kind.Label && !reason)
        zone.flags |= this.#workFlags() & (RowFlags.Rare | RowFlags.TimedApart);
      zone.rootId = rootId;
      zone.zoneId = this.#zoneId(decoding);
      zone.enclosing = this.#enclosing(submit);
      zone.encloses = kind === Kind.Zone || (kind === Kind.Label && !this.#repeatsKernel(decoding, name));
      zone.depth = parent ? parent.depth + 1 : rootDepth;
      if (++this.#depth > MAX_OPEN) this.#dropOutermost();
    }
  }

  #repeatsKernel({ queueLabel }: Decoding, label: number): boolean {
    const { names } = this.track.process;
    if (queueLabel === undefined) return false;
    return READING_RULES.some((rules) => rules.repeatsKernel(names[label].text, names[queueLabel].text));
  }

  /** The flags that work which begins now gets from the barrier zone or the pass around it. */
  #workFlags(): number {
    for (let i = this.#depth - 1; i >= 0; i--) {
      const { kind, overlaps, reason } = this.#open[i];
      if (kind === Kind.RenderPass && this.track.device?.timesOnlyDurations)
        return RowFlags.InPass | (reason ? RowFlags.TimedApart : 0);
      if (kind !== Kind.Barrier) continue;
      return (overlaps ? 0 : RowFlags.HasNetTime) | (reason === DropReason.NotSampled ? RowFlags.Rare : 0);
    }
    return 0;
  }

  /** The `zoneId` column of a zone that begins now. */
  #zoneId({ submit, windows }: Decoding): number {
    for (let i = this.#depth - 1; i >= 0; i--) {
      const { kind, id, owner, onlyMarksOwner } = this.#open[i];
      if (kind === Kind.Zone)
        return onlyMarksOwner && owner && !windows?.liesDirectlyIn(id, owner) ? owner : id;
    }
    return submit.zoneId;
  }

  /** The `enclosing` column of a zone that begins now. */
  #enclosing(submit: OpenZone): number {
    for (let i = this.#depth - 1; i >= 0; i--) {
      const { encloses, name } = this.#open[i];
      if (encloses) return name + 1;
    }
    return submit.enclosing;
  }

  /** The innermost of the first `count` open zones that has a start time. */
  #timedAbove(count: number): OpenZone | undefined {
    for (let i = count - 1; i >= 0; i--) {
      if (!this.#open[i].reason && !this.#open[i].onlyMarksOwner) return this.#open[i];
    }
    return undefined;
  }

  #end(decoding: Decoding, kind: Kind, programId: number, timeNs: number, reason: DropReason): void {
    const open = this.#open;
    let index = this.#depth - 1;
    while (index >= 0 && (open[index].kind !== kind || (kind === Kind.Zone && open[index].id !== programId)))
      index--;
    if (index < 0) {
      // A program may end a label that it began before tracing did, or never. No zone is lost then.
      if (kind !== Kind.Zone) return;
      if (this.#countedEarly > 0) this.#countedEarly--;
      else if (lacksStart(this.scope.out.catalog, this.track.process)) this.scope.out.dropUnbegun();
      else this.scope.out.drop(DropReason.Unpaired);
      return;
    }
    const zone = open[index];
    // The parent is the innermost zone that began earlier and is still open. The submission is the parent only if it
    // holds both ends.
    const parentId =
      this.#timedAbove(index)?.id ?? (zone.sequence === decoding.header.sequence ? zone.rootId : 0);
    // A label may begin in a buffer that is timed and end in one that is not. Its time still passed.
    if (reason === DropReason.NotSampled && zone.selfNs > 0) this.#moveOutwards(decoding, index, zone.selfNs);
    if (kind === Kind.RenderPass) this.#endPass(decoding, index, reason);
    this.#deliver(decoding, zone, parentId, timeNs, reason);
    if (index === this.#depth - 1) this.#depth--;
    else this.#remove(index);
  }

  /** Adds to the self time of the innermost timed zone around an open one. */
  #moveOutwards({ work }: Decoding, index: number, ns: number): void {
    const parent = this.#timedAbove(index);
    if (parent) parent.selfNs += ns;
    else work.outsideZonesNs += ns;
  }

  /** The time of untimed work is never the self time of other work, or a sum of all work would have it twice. */
  #endPass(decoding: Decoding, index: number, endReason: DropReason): void {
    const [pass, { out }, untimedDraws] = [this.#open[index], this.scope, this.#untimedDraws];
    const timesOnlyDurations = this.track.device?.timesOnlyDurations;
    const isApart = pass.reason === DropReason.NotSampled && timesOnlyDurations;
    if (!isApart && (pass.reason || endReason)) return untimedDraws.forget();
    if (isApart || !untimedDraws.areWaiting)
      return untimedDraws.learn(pass, out.columns, out.delivered - pass.delivered);
    const drawsNs = untimedDraws.shareOut(pass, timesOnlyDurations ? MOST_GROWTH : Infinity);
    pass.flags |= RowFlags.HoldsEstimates;
    pass.selfNs -= drawsNs;
    this.#moveOutwards(decoding, index, drawsNs);
  }

  #dropOutermost(): void {
    const { name, kind } = this.#open[0];
    this.scope.out.dropUnended(this.track.process.names[name].text);
    if (kind === Kind.Zone) this.#countedEarly++;
    this.#remove(0);
  }

  /**
   * Removes an open zone that is not the innermost. The zones that began inside it outlast it, so they move up a
   * level.
   */
  #remove(index: number): void {
    const open = this.#open;
    const removed = open[index];
    for (let i = index + 1; i < this.#depth; i++) {
      open[i - 1] = open[i];
      if (!removed.reason && !removed.onlyMarksOwner) open[i].depth = Math.max(0, open[i].depth - 1);
    }
    open[--this.#depth] = removed;
  }

  #deliver(decoding: Decoding, zone: OpenZone, parentId: number, endNs: number, endReason: DropReason): void {
    const { out } = this.scope;
    const durationNs = endNs - zone.startNs;
    const busyNs = durationNs - (decoding.idleNs - zone.idleNs);
    const reason = zone.reason || endReason || (busyNs < 0 ? DropReason.Impossible : DropReason.None);
    const state = this.state;
    const ownTimestampNs = this.track.cost.timestampNs ?? Infinity;
    const holdsTimestamp = !reason && zone.kind === Kind.Dispatch && busyNs >= ownTimestampNs;
    if (holdsTimestamp) state.timestampsNs += ownTimestampNs;
    else zone.flags &= ~RowFlags.HasNetTime;
    const { cost } = decoding.header;
    const timestampNs =
      zone.kind === Kind.Submit ? Math.min(busyNs, cost.gpuNs) : state.timestampsNs - zone.timestampsNs;
    if (zone.onlyMarksOwner) {
      const { startNs, name, owner, id: lastId } = zone;
      return decoding.windows?.addOwned({ startNs, busyNs, timestampNs, reason, name, owner, lastId });
    }
    if (reason === DropReason.NotSampled) {
      const columns = out.addUnsampledRow();
      zone.flags |= RowFlags.Unsampled;
      if (isGpuWork(zone.kind)) decoding.submit.flags |= RowFlags.HoldsUnsampled;
      this.#describeRow(zone, parentId, columns, columns.length - 1);
      if (
        zone.flags & RowFlags.InPass ||
        (zone.kind === Kind.Draw && this.#timedAbove(this.#depth)?.kind === Kind.RenderPass)
      )
        this.#untimedDraws.add(columns, columns.length - 1);
    } else if (reason) {
      out.drop(reason);
    } else {
      const row = out.addRow();
      const { columns } = out;
      this.#describeRow(zone, parentId, columns, row);
      columns.durationNs[row] = durationNs;
      columns.busyNs[row] = busyNs;
      columns.selfNs[row] = zone.selfNs;
      if (timestampNs > 0) columns.timestampNs[row] = timestampNs;
      if (zone.kind === Kind.Submit) columns.hostNs[row] = cost.hostNs;
      if (state.weight > 0 && zone.kind !== Kind.Zone && zone.kind !== Kind.Submit)
        columns.weight[row] = state.weight;
    }
  }

  /** Fills in all but the durations. An untimed zone starts at the latest timestamp before it. */
  #describeRow(zone: OpenZone, parentId: number, columns: Columns, row: number): void {
    columns.id[row] = zone.id;
    columns.parentId[row] = parentId;
    columns.name[row] = zone.name;
    columns.kind[row] = zone.kind;
    columns.depth[row] = parentId ? zone.depth : 0;
    columns.track[row] = this.track.index;
    columns.frame[row] = zone.frame;
    columns.submitNs[row] = zone.submitNs;
    columns.startNs[row] = zone.startNs;
    if (zone.zoneId) columns.zoneId[row] = zone.zoneId;
    if (zone.enclosing) columns.enclosing[row] = zone.enclosing;
    if (zone.stack) columns.stack[row] = zone.stack;
    if (zone.bytes) columns.bytes[row] = zone.bytes;
    columns.flags[row] = zone.flags;
    if (zone.flags & RowFlags.Groups) {
      columns.groups[3 * row] = zone.x;
      columns.groups[3 * row + 1] = zone.y;
      columns.groups[3 * row + 2] = zone.z;
    }
  }
}
