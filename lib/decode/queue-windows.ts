import { SubmissionTotal, untimedReasonOf, type SubmissionTimes } from './submission-total';
import { DropReason } from '../format/records';
import type { Window } from './window';

/** A window's state on one queue, from its first submission there to its last. */
class Member extends SubmissionTotal {
  /** How many members have this one as their nearest ancestor. */
  children = 0;
  left = false;
  /** The queue's running sums when it entered, and when it last became innermost. */
  countBefore = 0;
  busyBeforeNs = 0;
  timestampsBeforeNs = 0;
  outsideZonesBeforeNs = 0;
  /** The part of its submissions that was encoded in other windows, and why that is unknown if it is. */
  othersNs = 0;
  othersTimestampNs = 0;
  othersReason = DropReason.None;

  constructor(
    readonly window: Window,
    private above: Member | undefined,
  ) {
    super();
  }

  get parent(): Member | undefined {
    while (this.above?.left) this.above = this.above.above;
    return this.above;
  }
}

/**
 * The windows that one queue's current submission lies in. Thousands may be open at once, so a submission is not
 * added to each of them. It is added to running sums, and a window's figures are how much those grew between its
 * entering and its leaving.
 */
export class QueueWindows {
  /** For each name, how many innermost windows have it. A window is innermost if no other lies inside it. */
  readonly innermostNames = new Map<number, number>();

  readonly #members = new Map<Window, Member>();
  readonly #innermost = new Set<Member>();
  /** The members that have shared no work with an unrelated window. Each lies inside the one before. */
  #unshared: Member[] = [];

  #count = 0;
  #busyNs = 0;
  #timestampsNs = 0;
  #outsideZonesNs = 0;
  #endNs = 0;
  /** The latest submission that had no time. */
  #loss = { count: 0, reason: DropReason.None };

  get innermostCount(): number {
    return this.#innermost.size;
  }

  /** The innermost window, if all the others are around it. */
  get sole(): Window | undefined {
    if (this.#innermost.size !== 1) return undefined;
    const [{ window }] = this.#innermost;
    return window;
  }

  /** `work` is the window's first submission on this queue. Windows enter in the order in which they began. */
  enter(window: Window, work: SubmissionTimes): void {
    let around = window.ancestor();
    while (around && !this.#members.has(around)) around = around.ancestor();
    const parent = around && this.#members.get(around);
    const member = new Member(window, parent);
    member.start(work);
    member.countBefore = this.#count;
    member.busyBeforeNs = this.#busyNs;
    member.timestampsBeforeNs = this.#timestampsNs;

    member.shared = this.#members.size > 0 && (around === undefined || around !== this.sole);
    // The windows that began after its parent are unrelated to it, and now share work with it.
    const unshared = this.#unshared;
    while (unshared.length > 0 && unshared.at(-1)!.window.ordinal > (around?.ordinal ?? -1))
      unshared.pop()!.shared = true;
    if (!member.shared) unshared.push(member);

    this.#members.set(window, member);
    this.#becomeInnermost(member);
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

  /** Part of the current submission was encoded in a window, but not in any open one that began after `windowId`. */
  addWorkOf(windowId: number, busyNs: number, timestampNs: number, reason: DropReason): void {
    for (const member of this.#members.values()) {
      if (member.window.id <= windowId) continue;
      member.othersReason ||= reason;
      if (reason) continue;
      member.othersNs += busyNs;
      member.othersTimestampNs += timestampNs;
    }
  }

  /** Returns what the window held; undefined if it never entered. */
  leave(window: Window): SubmissionTotal | undefined {
    const member = this.#members.get(window);
    if (!member) return undefined;
    this.#members.delete(window);
    member.left = true;
    if (member.children === 0) this.#ceaseInnermost(member);
    const { parent } = member;
    if (parent && (parent.children += member.children - 1) === 0) this.#becomeInnermost(parent);
    if (this.#unshared.length > 2 * this.#members.size)
      this.#unshared = this.#unshared.filter(({ left }) => !left);

    member.endNs = this.#endNs;
    member.busyNs = this.#busyNs - member.busyBeforeNs;
    member.timestampNs = this.#timestampsNs - member.timestampsBeforeNs;
    if (this.#loss.count > member.countBefore) member.reason = this.#loss.reason;
    // A window that only submits keeps all that it submits.
    if (window.encodedWork) {
      member.busyNs = Math.max(0, member.busyNs - member.othersNs);
      member.timestampNs = Math.max(0, member.timestampNs - member.othersTimestampNs);
      member.selfNs = Math.min(member.selfNs, member.busyNs);
      member.reason ||= member.othersReason;
    }
    return member;
  }

  #becomeInnermost(member: Member): void {
    member.outsideZonesBeforeNs = this.#outsideZonesNs;
    this.#innermost.add(member);
    this.#countName(member, 1);
  }

  #ceaseInnermost(member: Member): void {
    member.selfNs += this.#outsideZonesNs - member.outsideZonesBeforeNs;
    this.#innermost.delete(member);
    this.#countName(member, -1);
  }

  #countName({ window: { name } }: Member, change: number): void {
    const count = (this.innermostNames.get(name) ?? 0) + change;
    if (count === 0) this.innermostNames.delete(name);
    else this.innermostNames.set(name, count);
  }
}
