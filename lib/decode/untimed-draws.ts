// Shares out the measured time of a render pass among its draws, if a limit on the overhead left those untimed. Timed
// draws give only the proportions, because a timestamp after each draw can make a pass much slower.

import { Kind } from '../format/records';
import { type Columns, RowFlags } from '../model/columns';
import { LazyMap } from '../util/lazy-map';
import type { OpenZone } from './open-zone';

/** The mean of some times. Those of the first pass count only until there is a second, because they hold a warm-up. */
class MeanTime {
  #ns = 0;
  #count = 0;
  #passes = 0;
  #lastPassId = NaN;

  get ns(): number {
    return this.#ns / this.#count;
  }

  add(ns: number, passId: number): void {
    if (passId !== this.#lastPassId && ++this.#passes === 2) this.#ns = this.#count = 0;
    this.#lastPassId = passId;
    this.#ns += ns;
    this.#count++;
  }
}

/** Those of one queue. */
export class UntimedDraws {
  /** By name: the time of a draw, and the time of a pass outside its draws. */
  readonly #drawTimes = new LazyMap((_: number) => new MeanTime());
  readonly #passTimes = new LazyMap((_: number) => new MeanTime());
  /** The rows that wait for the end of their pass. */
  #waiting: { columns: Columns; row: number }[] = [];

  get areWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  add(columns: Columns, row: number): void {
    this.#waiting.push({ columns, row });
  }

  /** Call this when their pass has no time, and before the rows may be handed out. */
  forget(): void {
    if (this.areWaiting) this.#waiting = [];
  }

  /** Learns from a pass without untimed draws. The zones inside it are the last `count` rows, as far as `columns` has them. */
  learn(pass: OpenZone, columns: Columns, count: number): void {
    let hasDraws = false;
    for (let row = Math.max(0, columns.length - count); row < columns.length; row++) {
      const kind: Kind = columns.kind[row];
      if (kind !== Kind.Draw || columns.submitNs[row] !== pass.submitNs) continue;
      this.#drawTimes.of(columns.name[row]).add(columns.selfNs[row], pass.id);
      hasDraws = true;
    }
    if (hasDraws) this.#passTimes.of(pass.name).add(pass.selfNs, pass.id);
  }

  /** Gives each waiting draw its part of the pass's self time, and returns the sum. The rest is clearing and storing. */
  shareOut(pass: OpenZone): number {
    const draws = this.#waiting.splice(0);
    const meansNs = draws.map(({ columns, row }) => this.#drawTimes.get(columns.name[row])?.ns);
    let [known, knownNs] = [0, 0];
    for (const ns of meansNs) {
      if (ns === undefined) continue;
      known++;
      knownNs += ns;
    }
    // A draw that was never timed counts as an average one. If nothing tells them apart, all get the same.
    const averageNs = knownNs > 0 ? knownNs / known : 1;
    const ownNs = knownNs > 0 ? (this.#passTimes.get(pass.name)?.ns ?? 0) : 0;
    const scale = pass.selfNs / (ownNs + averageNs * draws.length);
    let sharedNs = 0;
    draws.forEach(({ columns, row }, i) => {
      columns.flags[row] |= RowFlags.HasEstimate;
      columns.estimateNs[row] = Math.floor(scale * (knownNs > 0 ? (meansNs[i] ?? averageNs) : averageNs));
      sharedNs += columns.estimateNs[row];
    });
    return Math.min(sharedNs, pass.selfNs);
  }
}
