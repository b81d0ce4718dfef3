import type { QueueClock, Reading } from './clock/queue-clock';
import type { BatchBuilder } from './batch-builder';
import type { Track } from '../model/catalog';
import { RowFlags } from '../model/columns';
import type { Cursor } from '../format/cursor';
import { type Enclosure, Extent, type Work } from './extent';
import { DropReason, Kind } from '../format/records';
import { ZoneEvent } from './event';
import { mayBeLeaf, readLeaves, Walk } from './leaves';
import type { QueueWindows } from './queue-windows';
import type { Window } from './window';
import type { Source, Windows } from './windows';

/** Past this many open zones on a queue, the outermost is dropped and counted: it was never going to end. */
const MAX_OPEN = 1024;

/** A zone that has begun. These are reused, so decoding allocates nothing for each zone. */
class OpenZone {
  id = 0;
  kind = Kind.Zone;
  name = 0;
  /** Its parent, unless another open zone is. */
  rootId = 0;
  depth = 0;
  sequence = 0;
  frame = 0;
  submitNs = 0;
  startNs = 0;
  /** How long the queue had sat idle, in all, when it began. */
  idleNs = 0;
  selfNs = 0;
  reason = DropReason.None;
  flags = 0;
  x = 0;
  y = 0;
  z = 0;
  stack = 0;
  bytes = 0;
}

export interface SubmissionHeader extends Reading {
  sequence: number;
  frame: number;
  /** The level at which it was submitted. At 0, its own timestamps serve windows only. */
  detail: number;
}

/** A submission that has just been decoded. */
export interface Submitted {
  track: Track;
  submitNs: number;
  /** All its time or, if it has no timestamps of its own, that of its zones. */
  busyNs: number;
  /** The windows that it lies in, and those of them for which it is the first on its queue. */
  windows: QueueWindows;
  entered: readonly Window[];
}

/** A submission whose events are being decoded. A large one has several records. */
interface Decoding {
  readonly header: SubmissionHeader;
  /** Why none of its timestamps can be placed, if they cannot. */
  readonly unplaced: DropReason;
  readonly submit: OpenZone;
  readonly work: Work;
  readonly entered: readonly Window[];
  submitBegun: boolean;
}

/** What the queues of one process share. */
export interface ProcessScope {
  readonly out: BatchBuilder;
  readonly windows: Windows;
  /** false: only the program's own zones are wanted. */
  readonly automatic: boolean;
  /** Automatic zones get even ids; the program's own have odd ones. */
  lastId: number;
  readonly onSubmission: ((submitted: Submitted) => void) | undefined;
}

/** Pairs up the begin and end events of one queue's submissions, in the order in which they ran. */
export class QueueDecoder implements Source {
  sequence = -1;

  /** The first `#depth` are open, outermost first. */
  readonly #open: OpenZone[] = [];
  #depth = 0;
  readonly #labels: (Enclosure & { extent: Extent })[] = [];
  /** The program's zones that were counted as dropped while open, and must not be again when they end. */
  #countedEarly = 0;
  readonly #walk = new Walk();
  readonly #event = new ZoneEvent();
  #decoding: Decoding | undefined;
  #idleNs = 0;
  #lastEndNs = NaN;

  constructor(
    readonly track: Track,
    readonly device: number,
    readonly attached: boolean,
    readonly clock: QueueClock,
    private readonly scope: ProcessScope,
  ) {}

  /** Decodes one record of a submission. */
  submission(header: SubmissionHeader, events: Cursor, isLastRecord: boolean): void {
    if (this.#decoding && this.#decoding.header.sequence !== header.sequence) this.#finish(this.#decoding);
    const decoding = (this.#decoding ??= this.#start(header));
    this.#events(decoding, events);
    if (isLastRecord) this.#finish(decoding);
  }

  /** A debug label on the queue itself, around whole submissions. */
  beginLabel(name: number): void {
    if (!this.scope.automatic) return;
    if (this.#labels.length === MAX_OPEN) this.#labels.shift();
    const parent = this.#labels.at(-1);
    const [id, parentId, depth] = [(this.scope.lastId += 2), parent?.id ?? 0, this.#labels.length];
    this.#labels.push({ id, parentId, depth, name, kind: Kind.Label, extent: new Extent() });
  }

  endLabel(): void {
    const label = this.#labels.pop();
    if (label && !Number.isNaN(label.extent.startNs)) label.extent.deliver(this.scope.out, this.track, label);
  }

  /** Forgets every open zone, because records are missing or no more will come. Returns their names. */
  abandon(): number[] {
    const names = this.#open.slice(0, this.#depth).map((zone) => zone.name);
    this.#depth = 0;
    this.#labels.length = 0;
    return names;
  }

  #start(header: SubmissionHeader): Decoding {
    const { scope, clock } = this;
    const { sequence, frame, submitNs } = header;
    const unplaced = Number.isNaN(header.spanTicks) ? DropReason.Unfinished : clock.place(header);
    const { startNs } = clock;
    if (!unplaced && startNs > this.#lastEndNs) this.#idleNs += startNs - this.#lastEndNs;
    this.#walk.start(header, clock);

    const work = {
      sequence,
      frame,
      submitNs,
      startNs,
      endNs: startNs,
      spareNs: 0,
      reason: DropReason.Unfinished,
    };
    const entered = scope.windows.enter(this, work);
    this.sequence = sequence;
    const outer = this.#labels.at(-1) ?? scope.windows.of(this).sole;
    const submit = new OpenZone();
    submit.rootId = outer?.id ?? 0;
    submit.depth = outer ? outer.depth + 1 : 0;
    if (header.detail > 0 && scope.automatic) submit.id = scope.lastId += 2;
    return { header, unplaced, submit, work, entered, submitBegun: false };
  }

  #finish({ unplaced, submit, work, entered }: Decoding): void {
    const { scope } = this;
    this.#decoding = undefined;
    if (!unplaced) this.#lastEndNs = this.#walk.reachedNs;
    scope.onSubmission?.(this.#describe(work, entered));
    if (submit.id) work.spareNs = 0;
    for (let i = this.#labels.length - 1; i >= 0; i--) {
      this.#labels[i].extent.add(work);
      work.spareNs = 0;
    }
    scope.windows.credit(this, work);
  }

  #describe({ submitNs, startNs, endNs, spareNs, reason }: Work, entered: readonly Window[]): Submitted {
    const busyNs = reason ? this.#walk.reachedNs - startNs - spareNs : endNs - startNs;
    const windows = this.scope.windows.of(this);
    return { track: this.track, submitNs, busyNs: busyNs > 0 ? busyNs : 0, windows, entered };
  }

  #events(decoding: Decoding, events: Cursor): void {
    const { scope } = this;
    const { unplaced, submit, work } = decoding;
    const { sequence, frame, submitNs } = decoding.header;
    const { process } = this.track;
    const open = this.#open;
    const rootId = submit.id || submit.rootId;
    const rootDepth = submit.id ? submit.depth + 1 : submit.depth;
    const walk = this.#walk;
    const { startNs, nsPerTick, maxTicks } = walk;
    // Each record counts from the submission's base.
    walk.ticks = walk.programId = 0;
    while (!events.done) {
      if (!unplaced && this.#depth < MAX_OPEN && mayBeLeaf(events, scope.automatic)) {
        const parent = this.#timedAbove(this.#depth);
        walk.parentId = parent ? parent.id : rootId;
        walk.depth = parent ? parent.depth + 1 : rootDepth;
        readLeaves(events, walk, this.track, scope);
        if (parent) parent.selfNs += walk.spareNs;
        else work.spareNs += walk.spareNs;
        if (events.done) break;
      }
      const event = this.#event.read(events, process);
      const { kind } = event;
      const ticks = (walk.ticks += event.tickStep);
      let reason = event.reason || unplaced;
      if (!reason && !(ticks >= 0 && ticks <= maxTicks)) reason = DropReason.Impossible;
      walk.programId += event.idStep;
      const { programId, reachedNs } = walk;

      const timeNs = startNs + Math.floor(ticks * nsPerTick + 0.5);
      if (!reason && timeNs > reachedNs) {
        const owner = this.#timedAbove(this.#depth);
        if (owner) owner.selfNs += timeNs - reachedNs;
        else work.spareNs += timeNs - reachedNs;
        walk.reachedNs = timeNs;
      }
      const wanted = scope.automatic || kind === Kind.Zone;

      if (event.isEnd) {
        if (kind === Kind.Submit) {
          // Its first record may have been given up, as for a size limit.
          if (!decoding.submitBegun) continue;
          decoding.submitBegun = false;
          work.endNs = timeNs;
          work.reason = submit.reason || reason;
          submit.selfNs = work.spareNs;
          if (submit.id) this.#deliver(submit, submit.rootId, timeNs, reason);
        } else if (wanted) {
          this.#end(kind, programId, timeNs, reason);
        }
        continue;
      }

      const zone = kind === Kind.Submit ? submit : (open[this.#depth] ??= new OpenZone());
      zone.name = event.name;
      zone.flags = event.hasGroups ? RowFlags.Groups : 0;
      zone.x = event.x;
      zone.y = event.y;
      zone.z = event.z;
      zone.stack = event.stack;
      zone.bytes = event.bytes;
      zone.kind = kind;
      zone.sequence = sequence;
      zone.frame = frame;
      zone.submitNs = submitNs;
      zone.startNs = timeNs;
      zone.idleNs = this.#idleNs;
      zone.selfNs = 0;
      zone.reason = reason;
      decoding.submitBegun ||= kind === Kind.Submit;
      if (kind === Kind.Submit || !wanted) continue;

      const parent = this.#timedAbove(this.#depth);
      zone.id = kind === Kind.Zone ? programId : (scope.lastId += 2);
      zone.rootId = rootId;
      zone.depth = parent ? parent.depth + 1 : rootDepth;
      if (++this.#depth > MAX_OPEN) this.#dropOutermost();
    }
  }

  /** The innermost zone with a time among the first `count` open ones. */
  #timedAbove(count: number): OpenZone | undefined {
    for (let i = count - 1; i >= 0; i--) {
      if (!this.#open[i].reason) return this.#open[i];
    }
    return undefined;
  }

  #end(kind: Kind, programId: number, timeNs: number, reason: DropReason): void {
    const open = this.#open;
    let index = this.#depth - 1;
    while (index >= 0 && (open[index].kind !== kind || (kind === Kind.Zone && open[index].id !== programId)))
      index--;
    if (index < 0) {
      // A label may be closed that was opened before tracing began, or never: that is no zone.
      if (kind !== Kind.Zone) return;
      if (this.#countedEarly > 0) this.#countedEarly--;
      else this.scope.out.drop(DropReason.Unpaired);
      return;
    }
    const zone = open[index];
    // What began earlier and is still open encloses this zone. A submission encloses it only if it holds both ends.
    const parentId = this.#timedAbove(index)?.id ?? (zone.sequence === this.sequence ? zone.rootId : 0);
    this.#deliver(zone, parentId, timeNs, reason);
    if (index === this.#depth - 1) this.#depth--;
    else this.#remove(index);
  }

  #dropOutermost(): void {
    const { name, kind } = this.#open[0];
    this.scope.out.dropUnended(this.track.process.names[name].text);
    if (kind === Kind.Zone) this.#countedEarly++;
    this.#remove(0);
  }

  /** Takes out a zone that is not the innermost. Those that began inside it outlast it, so it is not their parent. */
  #remove(index: number): void {
    const open = this.#open;
    const removed = open[index];
    for (let i = index + 1; i < this.#depth; i++) {
      open[i - 1] = open[i];
      if (!removed.reason) open[i].depth = Math.max(0, open[i].depth - 1);
    }
    open[--this.#depth] = removed;
  }

  #deliver(zone: OpenZone, parentId: number, endNs: number, endReason: DropReason): void {
    const { out } = this.scope;
    const durationNs = endNs - zone.startNs;
    const busyNs = durationNs - (this.#idleNs - zone.idleNs);
    const reason = zone.reason || endReason || (busyNs < 0 ? DropReason.Impossible : DropReason.None);
    if (reason) {
      out.drop(reason);
      return;
    }
    const row = out.addRow();
    const { columns } = out;
    columns.id[row] = zone.id;
    columns.parentId[row] = parentId;
    columns.name[row] = zone.name;
    columns.kind[row] = zone.kind;
    columns.depth[row] = parentId ? zone.depth : 0;
    columns.track[row] = this.track.index;
    columns.frame[row] = zone.frame;
    columns.submitNs[row] = zone.submitNs;
    columns.startNs[row] = zone.startNs;
    columns.durationNs[row] = durationNs;
    columns.busyNs[row] = busyNs;
    columns.selfNs[row] = zone.selfNs;
    if (zone.stack) columns.stack[row] = zone.stack;
    if (zone.bytes) columns.bytes[row] = zone.bytes;
    if (zone.flags) {
      columns.flags[row] = zone.flags;
      columns.groups[3 * row] = zone.x;
      columns.groups[3 * row + 1] = zone.y;
      columns.groups[3 * row + 2] = zone.z;
    }
  }
}
