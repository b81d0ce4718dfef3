// Shares out the measured time of a render pass among its draws, if a limit on the overhead left those untimed. Timed
// draws give only the proportions, because a timestamp after each draw can make a pass much slower.

import type { Kind } from '../format/records';
import { type Columns, RowFlags } from '../model/columns';
import { isInPass } from '../model/kinds';
import { median } from '../stats/estimate';
import { LazyMap } from '../util/lazy-map';
import type { OpenZone } from './open-zone';

/** A scene changes, and any one pass may have been held up. */
const RECENT_PASSES = 5;

/** The median of its means in the latest passes. The first pass counts only until there is a second, because it holds a warm-up. */
class TypicalTime {
  readonly #meansNs: number[] = [];
  #count = 0;
  #passes = 0;
  #lastPassId = NaN;
  #ns: number | undefined;

  get ns(): number {
    return (this.#ns ??= median(this.#meansNs));
  }

  add(ns: number, passId: number): void {
    const meansNs = this.#meansNs;
    if (passId !== this.#lastPassId) {
      if (++this.#passes === 2 || meansNs.length === RECENT_PASSES) meansNs.shift();
      meansNs.push(0);
      [this.#lastPassId, this.#count] = [passId, 0];
    }
    const last = meansNs.length - 1;
    meansNs[last] += (ns - meansNs[last]) / ++this.#count;
    this.#ns = undefined;
  }
}

/** Of the draws of one place in a pass, so many have a mean each. They may differ in what the trace does not show. */
const MAX_TOLD_APART = 16;

/** The draws that have one name, one label around them and one stack. */
class Place {
  readonly all = new TypicalTime();
  readonly inOrder: TypicalTime[] = [];
  #passId = NaN;
  #count = 0;

  /** How many came before this one in its pass. */
  nextIn(passId: number): number {
    if (passId !== this.#passId) [this.#passId, this.#count] = [passId, 0];
    return Math.min(this.#count++, MAX_TOLD_APART);
  }
}

const placeKeyOf = ({ name, enclosing, stack }: Columns, row: number): number =>
  name[row] + 2 ** 16 * (enclosing[row] % 2 ** 18) + 2 ** 34 * stack[row];

/** Those of one queue. */
export class UntimedDraws {
  /** By name: the time of a draw, and the time of a pass outside its draws. */
  readonly #drawTimes = new LazyMap((_: number) => new TypicalTime());
  readonly #places = new LazyMap((_: number) => new Place());
  readonly #passTimes = new LazyMap((_: number) => new TypicalTime());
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

  /** Learns from the timed draws of a pass. The zones inside it are the last `count` rows, as far as `columns` has them. */
  learn(pass: OpenZone, columns: Columns, count: number): void {
    const isWhole = !this.areWaiting && count <= columns.length;
    let hasDraws = false;
    this.forget();
    for (let row = Math.max(0, columns.length - count); row < columns.length; row++) {
      const kind: Kind = columns.kind[row];
      if (!isInPass(kind, columns.flags[row]) || columns.submitNs[row] !== pass.submitNs) continue;
      const place = this.#places.of(placeKeyOf(columns, row));
      const means = [this.#drawTimes.of(columns.name[row]), place.all];
      if (isWhole) means.push((place.inOrder[place.nextIn(pass.id)] ??= new TypicalTime()));
      for (const mean of means) mean.add(columns.selfNs[row], pass.id);
      hasDraws = true;
    }
    if (hasDraws && !pass.reason) this.#passTimes.of(pass.name).add(pass.selfNs, pass.id);
  }

  /**
   * Gives each waiting draw its part of the pass's self time, and returns the sum. The rest is clearing and storing, and what would take
   * the draws past `mostScale` times their known times.
   */
  shareOut(pass: OpenZone, mostScale = Infinity): number {
    const draws = this.#waiting.splice(0);
    const meansNs = draws.map(({ columns, row }) => {
      const place = this.#places.get(placeKeyOf(columns, row));
      return (place?.inOrder[place.nextIn(pass.id)] ?? place?.all ?? this.#drawTimes.get(columns.name[row]))
        ?.ns;
    });
    let [known, knownNs] = [0, 0];
    for (const ns of meansNs) {
      if (ns === undefined) continue;
      known++;
      knownNs += ns;
    }
    // A draw that was never timed counts as an average one. If nothing tells them apart, all get the same.
    const averageNs = knownNs > 0 ? knownNs / known : 1;
    const ownNs = knownNs > 0 ? (this.#passTimes.get(pass.name)?.ns ?? 0) : 0;
    const scale = Math.min(mostScale, pass.selfNs / (ownNs + averageNs * draws.length));
    const unknownNs = knownNs > 0 || mostScale === Infinity ? averageNs : 0;
    let [sharedNs, exactNs] = [0, 0];
    draws.forEach(({ columns, row }, i) => {
      exactNs += scale * (knownNs > 0 ? (meansNs[i] ?? unknownNs) : unknownNs);
      columns.flags[row] |= RowFlags.HasEstimate;
      columns.estimateNs[row] = Math.max(0, Math.round(exactNs) - sharedNs);
      sharedNs += columns.estimateNs[row];
    });
    return Math.min(sharedNs, pass.selfNs);
  }
}
