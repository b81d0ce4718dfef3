import type { UnseenWork } from '../../model/catalog';

/** Is told of a time between timed work. With `unseen`, work that has no time may have run in it. */
export type OnGap = (startNs: number, endNs: number, unseen?: UnseenWork) => void;

/** Passes through submissions in the order of their starts, and finds the times between them. */
export class Sweep {
  /** The end of all that it has passed. */
  reachedNs = -Infinity;
  /** Of the unseen work that it has passed, that which may last longest. */
  #unseen: UnseenWork | undefined;

  constructor(private readonly onGap: OnGap) {}

  /** Nothing before `firstNs` is a gap. Unseen work is passed as a submission of no length, at its start. */
  pass(firstNs: number, startNs: number, endNs: number, unseen: UnseenWork | undefined): void {
    this.passUnseen(startNs);
    if (unseen && unseen.endNs > (this.#unseen?.endNs ?? -Infinity)) this.#unseen = unseen;
    const idleFromNs = Math.max(this.reachedNs, firstNs);
    this.reachedNs = Math.max(this.reachedNs, endNs, firstNs);
    if (startNs > idleFromNs) this.onGap(idleFromNs, startNs);
  }

  /** Goes on through the time in which unseen work may still have run, but not beyond `untilNs`. */
  passUnseen(untilNs: number): void {
    const [startNs, endNs] = [this.reachedNs, Math.min(this.#unseen?.endNs ?? -Infinity, untilNs)];
    if (endNs <= startNs) return;
    this.reachedNs = endNs;
    this.onGap(startNs, endNs, this.#unseen);
  }
}
