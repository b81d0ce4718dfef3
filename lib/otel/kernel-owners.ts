import type { Ownership } from '../decode/queue-windows';
import type { Member } from '../decode/window-member';
import { firstIndex } from '../util/first-index';
import { BoundedMap } from './bounded-map';
import type { Receivers } from './kernel-totals';

/** A batch with more submissions than this may forget the owners of its oldest. */
const KEPT_SUBMISSIONS = 65_536;

interface Owners {
  readonly whole: Receivers | undefined;
  readonly parts: readonly (Receivers & { startNs: number; endNs: number })[];
}

const windowsOf = (members: Iterable<Member>) => Array.from(members, ({ window }) => window);

/** Keeps the ownership of one queue's submissions until the batch with their kernels comes. */
export class KernelOwners {
  /** By the time of the submit. */
  #submissions = new BoundedMap<Owners>(KEPT_SUBMISSIONS);

  add(submitNs: number, { holders, parts }: Ownership): void {
    if (!holders && parts.length === 0) return;
    this.#submissions.set(submitNs, {
      whole: holders && { owners: windowsOf(holders), others: [] },
      parts: parts.flatMap(({ work: { startNs, busyNs, reason }, owners, others }) =>
        reason
          ? []
          : { startNs, endNs: startNs + busyNs, owners: windowsOf(owners), others: windowsOf(others) },
      ),
    });
  }

  /** Undefined if the owner of the kernel with these times is unknown. */
  of(submitNs: number, startNs: number): Receivers | undefined {
    const owners = this.#submissions.get(submitNs);
    if (!owners) return undefined;
    const { parts, whole } = owners;
    const part = parts[firstIndex(parts.length, (i) => parts[i].startNs > startNs) - 1];
    return part && startNs < part.endNs ? part : whole;
  }

  clear(): void {
    this.#submissions = new BoundedMap(KEPT_SUBMISSIONS);
  }
}
