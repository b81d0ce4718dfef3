import { DropReason } from '../format/records';
import { type SubmissionTimes, untimedReasonOf } from './submission-total';
import type { Member } from './window-member';

/** A member's place among the others, and the running sums when it joined or last became innermost. */
class Place {
  /** How many places have this one as their nearest ancestor. */
  children = 0;
  countBefore = 0;
  busyBeforeNs = 0;
  timestampsBeforeNs = 0;
  outsideZonesBeforeNs = 0;

  constructor(
    readonly member: Member,
    private above: Place | undefined,
  ) {}

  get parent(): Place | undefined {
    while (this.above?.member.left) this.above = this.above.above;
    return this.above;
  }
}

/**
 * The submissions to one queue whose submitter is unknown, and which so count for every open window. Thousands may be
 * open at once, so a submission is not added to each of them. It is added to running sums, and a window gets as much as
 * those grew between its joining and its leaving.
 */
export class CommonWork {
  /** For each name, how many innermost windows have it. A window is innermost if no other lies inside it. */
  readonly innermostNames = new Map<number, number>();
  readonly innermost = new Set<Member>();

  readonly #places = new Map<Member, Place>();
  /** The members that have shared no work with an unrelated window. Each lies inside the one before. */
  #unshared: Member[] = [];

  #count = 0;
  #busyNs = 0;
  #timestampsNs = 0;
  #outsideZonesNs = 0;
  #endNs = 0;
  /** The latest submission that had no time. */
  #loss = { count: 0, reason: DropReason.None };

  /** `work` is the member's first such submission. Members join in the order in which their windows began. */
  join(member: Member, around: Member | undefined, work: SubmissionTimes): void {
    const parent = around && this.#places.get(around);
    const place = new Place(member, parent);
    member.start(work);
    place.countBefore = this.#count;
    place.busyBeforeNs = this.#busyNs;
    place.timestampsBeforeNs = this.#timestampsNs;

    const isNested = around !== undefined && this.innermost.size === 1 && this.innermost.has(around);
    const isAlone = this.#places.size === 0 || isNested;
    // The windows that began after its parent are unrelated to it, and now share work with it.
    const unshared = this.#unshared;
    while (unshared.length > 0 && unshared.at(-1)!.window.ordinal > (around?.window.ordinal ?? -1))
      unshared.pop()!.shared = true;
    if (isAlone) unshared.push(member);
    else member.shared = true;

    this.#places.set(member, place);
    this.#becomeInnermost(place);
    if (parent && parent.children++ === 0) this.#ceaseInnermost(parent);
  }

  add(work: SubmissionTimes): void {
    this.#count++;
    const reason = untimedReasonOf(work);
    if (reason) {
      this.#loss = { count: this.#count, reason };
      return;
    }
    this.#busyNs += work.endNs - work.startNs;
    this.#outsideZonesNs += work.outsideZonesNs;
    this.#timestampsNs += work.timestampNs;
    this.#endNs = work.endNs;
  }

  /** Adds to the member what it has had since it joined, if it has. */
  leave(member: Member): void {
    const place = this.#places.get(member);
    if (!place) return;
    this.#places.delete(member);
    if (place.children === 0) this.#ceaseInnermost(place);
    const { parent } = place;
    if (parent && (parent.children += place.children - 1) === 0) this.#becomeInnermost(parent);
    if (this.#unshared.length > 2 * this.#places.size)
      this.#unshared = this.#unshared.filter(({ left }) => !left);

    member.endNs = Math.max(member.endNs, this.#endNs);
    member.busyNs += this.#busyNs - place.busyBeforeNs;
    member.timestampNs += this.#timestampsNs - place.timestampsBeforeNs;
    if (this.#loss.count > place.countBefore) member.reason = this.#loss.reason;
  }

  #becomeInnermost(place: Place): void {
    place.outsideZonesBeforeNs = this.#outsideZonesNs;
    this.innermost.add(place.member);
    this.#countName(place.member, 1);
  }

  #ceaseInnermost({ member, outsideZonesBeforeNs }: Place): void {
    member.selfNs += this.#outsideZonesNs - outsideZonesBeforeNs;
    this.innermost.delete(member);
    this.#countName(member, -1);
  }

  #countName({ window: { name } }: Member, change: number): void {
    const count = (this.innermostNames.get(name) ?? 0) + change;
    if (count === 0) this.innermostNames.delete(name);
    else this.innermostNames.set(name, count);
  }
}
