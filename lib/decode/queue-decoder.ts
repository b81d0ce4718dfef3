import type { QueueClock, RawTimes } from './clock/queue-clock';
import type { BatchBuilder } from './batch-builder';
import type { Track } from '../model/catalog';
import { RowFlags, SEVERAL_WINDOWS } from '../model/columns';
import type { Cursor } from '../format/cursor';
import { type OuterZone, SubmissionTotal, type SubmissionTimes } from './submission-total';
import { DropReason, Kind } from '../format/records';
import { ZoneEvent } from './event';
import { mayBeLeaf, readLeaves, DecodeState } from './fast-path';
import { isLlamaKernelLabel } from './llama-labels';
import type { QueueWindows } from './queue-windows';
import type { Window } from './window';
import type { DecodedQueue, Windows } from './windows';

/** Past this many open zones on a queue, the outermost is dropped and counted. The program evidently never ends it. */
const MAX_OPEN = 1024;

/** A zone that has begun. These are reused, so decoding allocates nothing for each zone. */
class OpenZone {
  id = 0;
  kind = Kind.Zone;
  name = 0;
  /** The id of its submission, queue label or window. That is its parent, unless another open zone is around it. */
  rootId = 0;
  depth = 0;
  sequence = 0;
  frame = 0;
  submitNs = 0;
  startNs = 0;
  /** The queue's total idle time when the zone began. */
  idleNs = 0;
  selfNs = 0;
  reason = DropReason.None;
  flags = 0;
  x = 0;
  y = 0;
  z = 0;
  stack = 0;
  /** Its value in the column of that name. */
  enclosing = 0;
  /** Whether its name goes into that column for the zones inside it. */
  encloses = false;
  bytes = 0;
  onlyMarksOwner = false;
}

export interface SubmissionHeader extends RawTimes {
  sequence: number;
  frame: number;
  /** The detail at which it was submitted. At 0, it is no zone itself, and only windows use its times. */
  detail: number;
}

/** A submission that has just been decoded. */
export interface Submitted {
  track: Track;
  submitNs: number;
  /** Its duration. If it has no timestamps of its own, this is the time of its zones. */
  busyNs: number;
  /** The windows that it lies in. `entered` are those for which it is the first submission on its queue. */
  windows: QueueWindows;
  entered: readonly Window[];
}

/** A submission whose events are being decoded. A large one has several records. */
interface Decoding {
  readonly header: SubmissionHeader;
  /** Why its timestamps cannot be converted to host time, or None if they can. */
  readonly clockFailure: DropReason;
  readonly submit: OpenZone;
  readonly work: SubmissionTimes;
  readonly entered: readonly Window[];
  submitBegun: boolean;
}

/** What the queues of one process share. */
export interface ProcessScope {
  readonly out: BatchBuilder;
  readonly windows: Windows;
  /** Whether the zones that a source adds by itself are wanted, and not only the program's own. */
  readonly automaticZones: boolean;
  /** The last id given to such a zone. These ids are even, and the program's own are odd. */
  lastId: number;
  readonly onSubmission: ((submitted: Submitted) => void) | undefined;
}

/** Pairs up the begin and end events of one queue's submissions, in the order in which they ran. */
export class QueueDecoder implements DecodedQueue {
  sequence = -1;

  /** The first `#depth` are open, outermost first. */
  readonly #open: OpenZone[] = [];
  #depth = 0;
  readonly #labels: (OuterZone & { total: SubmissionTotal })[] = [];
  /** How many of the program's zones were counted as dropped while still open. Their ends must not count again. */
  #countedEarly = 0;
  readonly #state = new DecodeState();
  readonly #event = new ZoneEvent();
  #decoding: Decoding | undefined;
  #idleNs = 0;
  #lastEndNs = NaN;

  constructor(
    readonly track: Track,
    readonly device: number,
    readonly automatic: boolean,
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
    if (!this.scope.automaticZones) return;
    if (this.#labels.length === MAX_OPEN) this.#labels.shift();
    const parent = this.#labels.at(-1);
    const [id, parentId, depth] = [(this.scope.lastId += 2), parent?.id ?? 0, this.#labels.length];
    this.#labels.push({ id, parentId, depth, name, kind: Kind.Label, total: new SubmissionTotal() });
  }

  endLabel(): void {
    const label = this.#labels.pop();
    if (label && !Number.isNaN(label.total.startNs)) label.total.deliver(this.scope.out, this.track, label);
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
    const clockFailure = Number.isNaN(header.spanTicks) ? DropReason.Unfinished : clock.place(header);
    const { startNs } = clock;
    if (!clockFailure && startNs > this.#lastEndNs) this.#idleNs += startNs - this.#lastEndNs;
    this.#state.start(header, clock);

    const work = {
      sequence,
      frame,
      submitNs,
      startNs,
      endNs: startNs,
      outsideZonesNs: 0,
      reason: DropReason.Unfinished,
    };
    const entered = scope.windows.enter(this, work);
    this.sequence = sequence;
    const windows = scope.windows.of(this);
    const outer = this.#labels.at(-1) ?? windows.sole;
    const submit = new OpenZone();
    submit.enclosing = outer ? outer.name + 1 : windows.innermostCount > 1 ? SEVERAL_WINDOWS : 0;
    submit.rootId = outer?.id ?? 0;
    submit.depth = outer ? outer.depth + 1 : 0;
    if (header.detail > 0 && scope.automaticZones) submit.id = scope.lastId += 2;
    return { header, clockFailure, submit, work, entered, submitBegun: false };
  }

  #finish({ clockFailure, submit, work, entered }: Decoding): void {
    const { scope } = this;
    this.#decoding = undefined;
    if (!clockFailure) this.#lastEndNs = this.#state.reachedNs;
    scope.onSubmission?.(this.#describe(work, entered));
    if (submit.id) work.outsideZonesNs = 0;
    for (let i = this.#labels.length - 1; i >= 0; i--) {
      this.#labels[i].total.add(work);
      work.outsideZonesNs = 0;
    }
    scope.windows.addSubmission(this, work);
  }

  #describe(
    { submitNs, startNs, endNs, outsideZonesNs, reason }: SubmissionTimes,
    entered: readonly Window[],
  ): Submitted {
    const busyNs = reason ? this.#state.reachedNs - startNs - outsideZonesNs : endNs - startNs;
    const windows = this.scope.windows.of(this);
    return { track: this.track, submitNs, busyNs: busyNs > 0 ? busyNs : 0, windows, entered };
  }

  #events(decoding: Decoding, events: Cursor): void {
    const { scope } = this;
    const { clockFailure, submit, work } = decoding;
    const { sequence, frame, submitNs } = decoding.header;
    const { process } = this.track;
    const open = this.#open;
    const rootId = submit.id || submit.rootId;
    const rootDepth = submit.id ? submit.depth + 1 : submit.depth;
    const state = this.#state;
    const { startNs, nsPerTick, maxTicks } = state;
    // Each record counts from the submission's base.
    state.ticks = state.programId = 0;
    while (!events.done) {
      if (!clockFailure && this.#depth < MAX_OPEN && mayBeLeaf(events, scope.automaticZones)) {
        const parent = this.#timedAbove(this.#depth);
        state.parentId = parent ? parent.id : rootId;
        state.enclosing = this.#enclosing(submit);
        state.depth = parent ? parent.depth + 1 : rootDepth;
        readLeaves(events, state, this.track, scope);
        if (parent) parent.selfNs += state.outsideZonesNs;
        else work.outsideZonesNs += state.outsideZonesNs;
        if (events.done) break;
      }
      const event = this.#event.read(events, process);
      const { kind } = event;
      const ticks = (state.ticks += event.tickStep);
      let reason = event.reason || clockFailure;
      if (!reason && !(ticks >= 0 && ticks <= maxTicks)) reason = DropReason.Impossible;
      state.programId += event.idStep;
      const { programId, reachedNs } = state;

      const timeNs = startNs + Math.floor(ticks * nsPerTick + 0.5);
      if (!reason && timeNs > reachedNs) {
        const owner = this.#timedAbove(this.#depth);
        if (owner) owner.selfNs += timeNs - reachedNs;
        else work.outsideZonesNs += timeNs - reachedNs;
        state.reachedNs = timeNs;
      }
      const wanted = scope.automaticZones || kind === Kind.Zone;

      if (event.isEnd) {
        if (kind === Kind.Submit) {
          // Its first record may be missing, because of a size limit.
          if (!decoding.submitBegun) continue;
          decoding.submitBegun = false;
          work.endNs = timeNs;
          work.reason = submit.reason || reason;
          submit.selfNs = work.outsideZonesNs;
          if (submit.id) this.#deliver(submit, submit.rootId, timeNs, reason);
        } else if (wanted) {
          this.#end(kind, programId, timeNs, reason);
        }
        continue;
      }

      const zone = kind === Kind.Submit ? submit : (open[this.#depth] ??= new OpenZone());
      zone.name = event.name;
      zone.flags = (event.hasGroups ? RowFlags.Groups : 0) | event.direction;
      zone.x = event.x;
      zone.y = event.y;
      zone.z = event.z;
      zone.stack = event.stack;
      zone.bytes = event.bytes;
      zone.onlyMarksOwner = event.onlyMarksOwner;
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
      zone.enclosing = this.#enclosing(submit);
      zone.encloses = kind === Kind.Zone || (kind === Kind.Label && !this.#repeatsKernel(event.name));
      zone.depth = parent ? parent.depth + 1 : rootDepth;
      if (++this.#depth > MAX_OPEN) this.#dropOutermost();
    }
  }

  #repeatsKernel(label: number): boolean {
    const { names } = this.track.process;
    return this.#labels.length > 0 && isLlamaKernelLabel(names[label], names[this.#labels[0].name]);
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

  #end(kind: Kind, programId: number, timeNs: number, reason: DropReason): void {
    const open = this.#open;
    let index = this.#depth - 1;
    while (index >= 0 && (open[index].kind !== kind || (kind === Kind.Zone && open[index].id !== programId)))
      index--;
    if (index < 0) {
      // A program may end a label that it began before tracing did, or never. No zone is lost then.
      if (kind !== Kind.Zone) return;
      if (this.#countedEarly > 0) this.#countedEarly--;
      else this.scope.out.drop(DropReason.Unpaired);
      return;
    }
    const zone = open[index];
    // The parent is the innermost zone that began earlier and is still open. The submission is the parent only if it
    // holds both ends.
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

  #deliver(zone: OpenZone, parentId: number, endNs: number, endReason: DropReason): void {
    const { out } = this.scope;
    const durationNs = endNs - zone.startNs;
    const busyNs = durationNs - (this.#idleNs - zone.idleNs);
    const reason = zone.reason || endReason || (busyNs < 0 ? DropReason.Impossible : DropReason.None);
    if (zone.onlyMarksOwner) return this.scope.windows.of(this).addWorkOf(zone.id, busyNs, reason);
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
