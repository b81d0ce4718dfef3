// Keeps timing by queries within a limit, by having only the work of some submits timed in detail.
// native/vulkan/detail_sampler.h follows the same rules for the layer, and explains them.

import { LONGEST_ACTIVE_GAP_NS, MAX_NAMES } from '../../../format/records';
import { Random } from '../../../util/random';

const MEMORY_NS = 250e6;
const CHOSEN_MEMORY = 0.97;
const USED_BUDGET = 0.8;
const LEAST_FOR_DETAIL = 0.25;
const ALLOWANCE_NS = 1e9;
const ROUND_NS = 1e9;
const MOST_FOR_RARE = 0.125;
const RARE_RUNS = 3;
const SHAPE_BITS = 9;

export interface OverheadLimit {
  /** Of the time in which the program is active. */
  readonly share: number;
  /** Only a default limit has this. It begins after this time, and once the detail has cost its share of a second. */
  readonly notBeforeNs?: number;
}

/** Whether some work is timed in detail, and the chance that it had of that. */
export interface Lot {
  readonly chance: number;
  readonly isChosen: boolean;
}

export const CERTAIN: Lot = { chance: 1, isChosen: true };

/** What it cost to trace one submission, and how much work that was for. */
export interface Lesson {
  readonly submitNs: number;
  readonly busyNs: number;
  readonly spentNs: number;
  /** The part of that which it cost only because it was chosen. */
  readonly chosenNs: number;
  readonly chosenZones: number;
  readonly zones: number;
}

/** Returns false once there have been enough runs. */
function countRun(runs: Uint8Array, index: number): boolean {
  return runs[index] < RARE_RUNS && ++runs[index] > 0;
}

export class DetailSampler {
  #chance = 1 / 32;
  #timesInFull = true;
  /** How far the chances have filled the current whole, and where in it the choice falls. */
  #filled = 0;
  #choice: number;
  readonly #random: Random;

  #spentOnDetailNs = 0;
  #reachedNs = Infinity;
  // Sums over the recent submissions, and over the recent chosen ones.
  #untracedNs = 0;
  #fixedNs = 0;
  #zones = 0;
  #chosenNs = 0;
  #chosenZones = 0;

  readonly #runsByName = new Uint8Array(MAX_NAMES);
  readonly #runsByShape = new Uint8Array(2 ** SHAPE_BITS);
  #rareInRound = 0;
  #roundStartNs = 0;
  #allowedInRoundNs = 0;

  /** `zoneNs` is roughly what it costs to time one more zone. */
  constructor(
    private readonly zoneNs: number,
    seed: number,
  ) {
    this.#random = new Random(seed);
    this.#choice = this.#random.fraction();
  }

  /** Laid end to end, the chances fill one whole after another, and one choice falls at a random place in each. */
  choose(limit: OverheadLimit | undefined): Lot {
    if (!limit || this.#chance === 1 || (this.#timesInFull && limit.notBeforeNs !== undefined))
      return CERTAIN;
    const [chance, before] = [this.#chance, this.#filled];
    let isChosen = before <= this.#choice && this.#choice < before + chance;
    if ((this.#filled += chance) >= 1) {
      this.#filled -= 1;
      // The rest of its chance reaches into the next whole. Once that has its choice, the place of it is passed.
      const joins = !isChosen && this.#random.fraction() * before < this.#filled;
      this.#choice = joins ? -1 : this.#filled + (1 - this.#filled) * this.#random.fraction();
      isChosen ||= joins;
    }
    return { chance, isChosen };
  }

  /** Whether this work should be timed although it was not chosen. `shape` may be any number. */
  isRare(name: number, shape: number): boolean {
    const isRareName = countRun(this.#runsByName, name);
    const slot = Math.imul(shape ^ (name << 20), 0x9e3779b1) >>> (32 - SHAPE_BITS);
    if (!countRun(this.#runsByShape, slot) && !isRareName) return false;
    this.#rareInRound++;
    return true;
  }

  learn({ share, notBeforeNs = 0 }: OverheadLimit, lesson: Lesson): void {
    const { submitNs, busyNs, spentNs, chosenNs } = lesson;
    const gapNs = Math.max(0, submitNs - this.#reachedNs);
    this.#reachedNs = (this.#reachedNs < Infinity ? Math.max(this.#reachedNs, submitNs) : submitNs) + busyNs;
    const activeNs = Math.min(gapNs, LONGEST_ACTIVE_GAP_NS) + busyNs;
    const untracedNs = Math.max(0, activeNs - spentNs, busyNs - chosenNs);
    const kept = MEMORY_NS / (MEMORY_NS + activeNs);
    this.#untracedNs = kept * this.#untracedNs + untracedNs;
    this.#fixedNs = kept * this.#fixedNs + spentNs - chosenNs;
    this.#zones = kept * this.#zones + lesson.zones;
    if (lesson.chosenZones > 0) {
      this.#chosenNs = CHOSEN_MEMORY * this.#chosenNs + chosenNs;
      this.#chosenZones = CHOSEN_MEMORY * this.#chosenZones + lesson.chosenZones;
    }
    this.#spentOnDetailNs += chosenNs;
    this.#startRoundIfDue(submitNs, USED_BUDGET * share * untracedNs);

    const everythingNs =
      this.#zones * (this.#chosenZones > 0 ? this.#chosenNs / this.#chosenZones : this.zoneNs);
    const allowedNs = USED_BUDGET * share * this.#untracedNs;
    const leftNs = Math.max(allowedNs - this.#fixedNs, LEAST_FOR_DETAIL * allowedNs);
    if (allowedNs > 0) this.#chance = leftNs < everythingNs ? Math.max(1e-6, leftNs / everythingNs) : 1;
    if (submitNs > notBeforeNs && this.#spentOnDetailNs > share * ALLOWANCE_NS) this.#timesInFull = false;
  }

  #startRoundIfDue(nowNs: number, allowedNs: number): void {
    this.#roundStartNs ||= nowNs;
    this.#allowedInRoundNs += allowedNs;
    // Each takes a part of its own, and one for the work after it.
    const spentNs = 2 * this.zoneNs * this.#rareInRound;
    if (nowNs - this.#roundStartNs < ROUND_NS || spentNs > MOST_FOR_RARE * this.#allowedInRoundNs) return;
    this.#runsByName.fill(0);
    this.#runsByShape.fill(0);
    this.#rareInRound = this.#allowedInRoundNs = 0;
    this.#roundStartNs = nowNs;
  }
}
