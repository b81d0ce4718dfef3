import { CommonWork } from './common-work';
import type { SubmissionTimes } from './submission-total';
import type { Window } from './window';
import { Member, type OwnedWork } from './window-member';

/** A list may hold this many more members that have left, so that a short one is not filtered all the time. */
const SLACK = 32;

/** Which windows a submission belongs to. */
export interface Ownership {
  /** Those that hold it, if its submitter is known. Otherwise every open window does. */
  readonly holders: ReadonlySet<Member> | undefined;
  /** Without `holders`: the windows for which it is the first such submission on its queue. */
  readonly joined: readonly Member[];
  /** The holders that no other holder lies inside. It is valid until the next submission. */
  readonly innermost: ReadonlySet<Member>;
  /** The parts of it that were encoded in other windows than its holders. */
  readonly parts: Part[];
}

export interface Part {
  readonly work: OwnedWork;
  readonly owners: ReadonlySet<Member>;
  /** The holders that are not among those. */
  readonly others: readonly Member[];
}

/**
 * Gives one queue's submissions to the windows that are open. A submission belongs to the windows in whose async context
 * it was made, and each part of it to those in which that was encoded.
 *
 *     windows.enter(window);                // before its first submission
 *     windows.begin(work, submitters);      // for each submission
 *     windows.addOwned(part);
 *     windows.add(work);
 *     windows.leave(window);                // after its last
 */
export class QueueWindows {
  readonly #common = new CommonWork();
  /** That of the current submission. */
  ownership: Ownership = { holders: undefined, joined: [], innermost: this.#common.innermost, parts: [] };

  /** By the window's id. */
  readonly #members = new Map<number, Member>();
  /** Those that have not joined the common work, oldest first. Some have left. */
  #waiting: Member[] = [];
  /** The windows of beginZone() that were begun outside every zone(). They hold all submissions. */
  readonly #unscoped = new Set<Member>();
  /** The window that made the current submission, if no other holds it. */
  #loneSubmitter: Member | undefined;

  /** The innermost window of the current submission, if there is only one. */
  get sole(): Window | undefined {
    if (this.#loneSubmitter) return this.#loneSubmitter.window;
    const { innermost } = this.ownership;
    return innermost.size === 1 ? innermost.values().next().value!.window : undefined;
  }

  /** For each name, how many of the current submission's innermost windows have it. */
  innermostNames(): ReadonlyMap<number, number> {
    if (!this.ownership.holders) return this.#common.innermostNames;
    const names = new Map<number, number>();
    for (const { window } of this.ownership.innermost)
      names.set(window.name, (names.get(window.name) ?? 0) + 1);
    return names;
  }

  liesDirectlyIn(id: number, outerId: number): boolean {
    return this.#members.get(id)?.window.ancestor()?.id === outerId;
  }

  /** Windows enter in the order in which they began. */
  enter(window: Window): void {
    const member = new Member(window);
    this.#members.set(window.id, member);
    if (this.#waiting.push(member) > 2 * this.#members.size + SLACK)
      this.#waiting = this.#waiting.filter(({ left }) => !left);
    if (!window.begin.isScoped) this.#placeUnscoped(member, this.#around(member));
  }

  /** `submitters` are the ids that Submitters has for it. */
  begin(work: SubmissionTimes, submitters: readonly number[]): void {
    this.#loneSubmitter = undefined;
    if (submitters.length === 0) {
      const joined = this.#waiting.filter(({ left }) => !left);
      for (const member of joined) this.#common.join(member, this.#around(member), work);
      if (this.#waiting.length > 0) this.#waiting = [];
      this.ownership = { holders: undefined, joined, innermost: this.#common.innermost, parts: [] };
      return;
    }
    const holders = new Set<Member>();
    for (const id of submitters) this.#addOwners(holders, id, Infinity);
    const submitter = this.#members.get(submitters.at(-1)!);
    const inside = submitter ? submitter.unscoped : this.#unscoped;
    if (holders.size === 1) this.#loneSubmitter = submitter;
    const innermost = this.#loneSubmitter
      ? holders
      : new Set(submitter && inside?.size !== 1 ? [submitter] : inside);
    for (const member of holders)
      member.shared ||= !member.window.begin.isScoped && !(innermost.size === 1 && innermost.has(member));
    this.ownership = { holders, joined: [], innermost, parts: [] };
  }

  addOwned(work: OwnedWork): void {
    const { holders, parts } = this.ownership;
    // Most work is submitted in the window in which it was encoded.
    if (this.#loneSubmitter?.window.id === work.owner) return;
    const owners = this.#addOwners(new Set(), work.owner, work.lastId);
    const others = [...(holders ?? this.#members.values())].filter((member) => !owners.has(member));
    if (others.length > 0 || (holders && holders.size < owners.size)) parts.push({ work, owners, others });
  }

  /** Call this when the submission has been decoded. */
  add(submission: SubmissionTimes): void {
    const { holders, innermost, parts } = this.ownership;
    let { outsideZonesNs } = submission;
    for (const { work, owners, others } of parts) {
      const { startNs, busyNs, timestampNs, reason } = work;
      for (const member of others) {
        member.othersReason ||= reason;
        if (reason) continue;
        member.othersNs += busyNs;
        member.othersTimestampNs += timestampNs;
      }
      for (const member of owners) {
        if (!holders || holders.has(member)) continue;
        const selfNs = member.window.id === work.owner && !reason ? Math.min(outsideZonesNs, busyNs) : 0;
        outsideZonesNs -= selfNs;
        member.add({ ...submission, startNs, endNs: startNs + busyNs, timestampNs, reason }, selfNs);
      }
    }
    if (!holders) return this.#common.add(submission);
    for (const member of holders) member.add(submission, innermost.has(member) ? outsideZonesNs : 0);
  }

  /** Returns what the window held; undefined if it never entered. */
  leave(window: Window): Member | undefined {
    const member = this.#members.get(window.id);
    if (member?.window !== window) return undefined;
    this.#members.delete(window.id);
    member.among?.delete(member);
    member.left = true;
    if (member.unscoped)
      for (const inside of member.unscoped) this.#placeUnscoped(inside, this.#around(member));
    this.#common.leave(member);
    // A window that only submits keeps all that it submits.
    if (window.encodedWork) {
      member.busyNs = Math.max(0, member.busyNs - member.othersNs);
      member.timestampNs = Math.max(0, member.timestampNs - member.othersTimestampNs);
      member.selfNs = Math.min(member.selfNs, member.busyNs);
      member.reason ||= member.othersReason;
    }
    return member;
  }

  /** The nearest member that it lies inside. */
  #around({ window }: Member): Member | undefined {
    for (let outer = window.ancestor(); outer; outer = outer.ancestor()) {
      const member = this.#members.get(outer.id);
      if (member?.window === outer) return member;
    }
    return undefined;
  }

  #placeUnscoped(member: Member, around: Member | undefined): void {
    (member.among = around ? (around.among ?? (around.unscoped ??= new Set())) : this.#unscoped).add(member);
  }

  /** Adds the members that code in the scoped window `id` was inside, before any with an id above `lastId` began. */
  #addOwners(owners: Set<Member>, id: number, lastId: number): Set<Member> {
    const addEarlier = (unscoped: Set<Member>): void => {
      for (const member of unscoped) if (member.window.id <= lastId) owners.add(member);
    };
    for (let member = this.#members.get(id); member; member = this.#around(member)) {
      owners.add(member);
      if (member.unscoped) addEarlier(member.unscoped);
    }
    if (this.#unscoped.size > 0) addEarlier(this.#unscoped);
    return owners;
  }
}
