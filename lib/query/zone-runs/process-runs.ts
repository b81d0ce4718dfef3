import { Activity, Kind } from '../../format/records';
import type { Catalog, CpuTime, HostSpan, Mark, ProcessInfo, Track } from '../../model/catalog';
import { isGpuWork } from '../../model/kinds';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import { Contents } from '../contents/contents';
import type { Ingredients } from '../contents/ingredients';
import { placeOfZone, type ZonePlace } from '../flame/zone-tree';
import { isWait } from '../gaps/explain-gap';
import type { ZoneRow } from '../zone-row';
import { QueueTurns } from './queue-turns';
import { RecentZones } from './recent-zones';
import { OWNED_SHARE, ZoneRun } from './run';

/** A run is counted once this many later turns and windows have been read, which has those that waited for it. */
const LAG = 4096;
/** A window whose work never comes is given up after this many. */
const MAX_LAG = 8 * LAG;
const MAX_OPEN = 1 << 16;
const MAX_TURNS_OF_RUN = 1 << 17;

export class QueueHistory {
  readonly turns = new QueueTurns();
  readonly zones = new RecentZones();
  /** The name of the first work in its current submission. */
  firstWork: string | undefined;
}

/** Puts together the runs of the program's own zones in one process, from their rows and marks. */
export class ProcessRuns {
  readonly queues = new LazyMap<Track, QueueHistory>(() => new QueueHistory());
  /** Its latest host spans and CPU times. */
  marks: (HostSpan | CpuTime)[] = [];
  /** How many turns and windows have been read. */
  progress = 0;
  hasFrames = false;
  readonly #open = new Map<number, ZoneRun>();
  /** In the order in which they ended. */
  readonly #ended = new Set<ZoneRun>();
  /** Those that nobody has kept. They live so long that the garbage collector would take them late. */
  readonly #spareContents: Contents[] = [];

  /** `onRun` is called with each whole run. `keepsIds` is for a reader that selects their work. */
  constructor(
    readonly catalog: Catalog,
    readonly process: ProcessInfo,
    private readonly ingredients: Ingredients,
    private readonly keepsIds: boolean,
    private readonly onRun: (run: ZoneRun) => void,
  ) {}

  /** Some of its work was left to an earlier trace that has it too. */
  get followsOtherTrace(): boolean {
    return [...this.queues.keys()].some(({ cost }) => cost.repeatedSubmissions > 0);
  }

  addWindow({ id, parentId, name, timeNs, endNs }: Extract<Mark, { type: 'window' }>): void {
    const run = this.#runOf(id);
    Object.assign(run, { name, kind: Kind.Zone, isWindow: true, startNs: timeNs, endNs });
    this.#end(run, parentId);
  }

  addSpan(span: HostSpan): void {
    if (span.activity !== Activity.Other) this.marks.push(span);
    if (!span.zoneId) return;
    const { timeNs, endNs } = span;
    const run = this.#runOf(span.zoneId);
    if (span.isAsync && isWait(span)) {
      if (run.waits.length < MAX_TURNS_OF_RUN) run.waits.push([timeNs, endNs]);
      return;
    }
    const ingredient = this.ingredients.ofSpan(span);
    if (ingredient) this.#contentsOf(run).add(ingredient, timeNs, endNs, endNs - timeNs);
  }

  addZone(zone: ZoneRow): void {
    const { kind, isWindow } = zone;
    const ownerId = kind === Kind.Zone ? zone.id : zone.zoneId;
    const owner = ownerId ? this.#runOf(ownerId) : undefined;
    const queue = this.queues.of(zone.track);
    this.ingredients.learn(zone);
    if (!isWindow) queue.zones.add(zone);
    if (isGpuWork(kind)) queue.firstWork ??= zone.name.text;
    // A window has time of its own only where submissions are no zones.
    const turn = zone.isTimed && (zone.selfNs > 0 || kind === Kind.Submit) && queue.turns.add(zone, owner);
    if (turn) this.progress++;
    if (!owner) return;
    if (turn && owner.turns.length < MAX_TURNS_OF_RUN) owner.turns.push(turn);
    if (kind !== Kind.Zone || zone.selfNs > 0) this.ingredients.addZone(this.#contentsOf(owner), zone);
    if (kind === Kind.Submit) owner.tracingNs += zone.timestampNs;
    if (kind === Kind.Zone) this.#addOwnRow(owner, zone);
  }

  /** A run for a label, a submission or a piece of work, which must be the zone that was added last. It has no contents. */
  runAround(zone: ZoneRow): ZoneRun {
    const run = new ZoneRun(this.catalog, this.process, zone.id);
    [run.name, run.kind] = [zone.name, zone.kind];
    run.automaticIds = [zone.id, this.queues.of(zone.track).zones.lastAutomaticId];
    run.progress = this.progress;
    if (zone.kind === Kind.Submit) run.tracingNs = zone.timestampNs;
    this.#cover(run, zone);
    this.#claimAllTurns(run, zone);
    return run;
  }

  /** Counts the runs that are whole, or with `all` every one that has ended. */
  countEnded(all: boolean): void {
    for (const run of this.#ended) {
      const lag = this.progress - run.progress;
      if (!all && lag < (run.places.length > 0 ? LAG : MAX_LAG)) return;
      this.#ended.delete(run);
      if (this.#open.get(run.id) === run) this.#open.delete(run.id);
      this.#passUp(run);
      this.#claimUnowned(run);
      if (run.places.length > 0) this.onRun(run);
      if (run.contents && !run.contents.isSettled) {
        run.contents.clear();
        this.#spareContents.push(run.contents);
      }
      // The turns of the queues still refer to it.
      [run.contents, run.turns, run.waits, run.innerIds] = [undefined, [], [], []];
    }
  }

  #contentsOf(run: ZoneRun): Contents {
    return (run.contents ??= this.#spareContents.pop() ?? new Contents());
  }

  #runOf(id: number): ZoneRun {
    const open = this.#open;
    let run = open.get(id);
    if (run) return run;
    if (open.size === MAX_OPEN) for (const old of [...open.keys()].slice(0, MAX_OPEN / 2)) open.delete(old);
    open.set(id, (run = new ZoneRun(this.catalog, this.process, id)));
    return run;
  }

  #end(run: ZoneRun, parentId: number): void {
    const parent = parentId && parentId !== run.id ? this.#runOf(parentId) : undefined;
    // A zone that outlasts the one in which it began is not part of that.
    if (parent && !(parent.isWindow && parent.endNs < run.endNs) && !parent.liesIn(run)) run.parent = parent;
    run.progress = ++this.progress;
    this.#ended.add(run);
  }

  #addOwnRow(run: ZoneRun, zone: ZoneRow): void {
    this.#cover(run, zone);
    run.progress = this.progress;
    run.isShared ||= zone.isShared;
    if (!run.isWindow) {
      // Each submission of its command buffer is a run of its own.
      [run.name, run.kind] = [zone.name, zone.kind];
      this.#open.delete(run.id);
      this.#end(run, zone.zoneId);
    }
  }

  /** A window of beginZone(), or a shared one, holds submissions that name no owner or another. */
  #claimUnowned(run: ZoneRun): void {
    const ownedNs = sum(run.turns.map(({ startNs, endNs }) => endNs - startNs));
    if (!run.isWindow || ownedNs >= OWNED_SHARE * run.busyNs || run.turns.length === MAX_TURNS_OF_RUN) return;
    if (ownedNs > 0 && !run.isShared && this.followsOtherTrace) return;
    [run.turns, run.contents] = [[], undefined];
    for (const place of run.places) {
      const first = run.turns.length;
      this.#claimAllTurns(run, place);
      const turns = run.turns.slice(first);
      if (turns.length > 0)
        run.wholeSubmits.push({ place, submitsNs: [turns[0].submitNs, turns.at(-1)!.submitNs] });
    }
  }

  #cover(run: ZoneRun, zone: ZoneRow): void {
    if (run.places.length < MAX_TURNS_OF_RUN) run.places.push(placeOfZone(zone));
    run.busyNs += zone.busyNs;
    run.startNs = Math.min(run.startNs, zone.submitNs, zone.startNs);
    run.endNs = Math.max(run.endNs, zone.endNs);
  }

  #claimAllTurns(run: ZoneRun, { track, startNs, durationNs }: ZonePlace): void {
    const endNs = startNs + durationNs;
    for (const turn of this.queues.of(track).turns.between(startNs, endNs)) {
      const fromNs = Math.max(startNs, turn.startNs);
      const previousEndNs = fromNs > turn.startNs ? fromNs : turn.previousEndNs;
      run.turns.push({ ...turn, startNs: fromNs, endNs: Math.min(endNs, turn.endNs), previousEndNs });
    }
  }

  #passUp(run: ZoneRun): void {
    const { parent } = run;
    if (!parent) return;
    if (run.contents) this.#contentsOf(parent).addAll(run.contents);
    parent.tracingNs += run.tracingNs;
    for (const turn of run.turns) if (parent.turns.length < MAX_TURNS_OF_RUN) parent.turns.push(turn);
    for (const wait of run.waits) if (parent.waits.length < MAX_TURNS_OF_RUN) parent.waits.push(wait);
    if (this.keepsIds) for (const id of [run.id, ...run.innerIds]) parent.innerIds.push(id);
  }
}
