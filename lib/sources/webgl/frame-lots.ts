// Chooses how finely each frame is timed, within the limit on cost. Without animation frames, each task counts as one.

import { DEFAULT_OVERHEAD } from '../../format/records';
import { Random } from '../../util/random';
import { BARRIER, DISPATCH } from '../webgpu/details';
import { host } from '../webgpu/queries/host';
import { type Client, source } from '../webgpu/queries/source';
import { type Draw, hasPriority } from './draw-priorities';

/** What gets a query of its own. */
export const enum Grain {
  Submission,
  Pass,
  Draw,
}

/** A frame whose draws are timed gives no other time, so few are. More are while there are new draws to learn of. */
const [USUAL_CHANCE, EAGER_CHANCE] = [1 / 16, 1 / 4];
const EAGER_FRAMES = 64;
const LEAST_PASS_CHANCE = 1 / 64;
/** One frame times only so many draws in their turn, and as many out of it. The next such frame goes on from there. */
const DRAWS_IN_TURN = 96;
/** Each of passes and draws may take this part of the limit. */
const BUDGET = 0.4;
/** Until timing has cost the limit's share of this time, it is not limited. */
const ALLOWANCE_NS = 1e9;
/** The tasks of one animation frame come within this time, and a longer pause earns no more budget. */
const LONGEST_FRAME_NS = 250e6;
const MEMORY = 0.75;

export const REPEATS_CHANCE = 1 / 8;
let lotCount = 0;

/** How one frame is timed, and what that has cost so far. */
export class FrameLot {
  /** How many of its draws and copies could have been timed singly. */
  places = 0;
  /** What its queries for passes cost, or would have. */
  passesNs = 0;
  /** What its queries for single draws cost. */
  drawsNs = 0;
  /** It is one of those in which repeated draws are looked for. */
  readonly seeksRepeats = lotCount++ % (1 / REPEATS_CHANCE) === 2;
  #outOfTurn = 0;

  constructor(
    readonly grain: Grain,
    readonly chance: number,
    private readonly firstPlace = 0,
  ) {}

  get nextFirstPlace(): number {
    return this.firstPlace + DRAWS_IN_TURN < this.places ? this.firstPlace + DRAWS_IN_TURN : 0;
  }

  /** Whether this draw, which is the next, is to be timed. */
  takes(draw: Draw): boolean {
    const place = this.places++ - this.firstPlace;
    const isInTurn = place >= 0 && place < DRAWS_IN_TURN;
    if (!(this.#outOfTurn < DRAWS_IN_TURN && hasPriority(draw, this))) return isInTurn;
    if (!isInTurn) this.#outOfTurn++;
    return true;
  }
}

/** Laid end to end, the chances fill one whole after another, and one choice falls at a random place in each. */
class Chooser {
  #filled = 0;
  #next = 0;
  readonly #random = new Random(host.nowNs() % 2 ** 32);

  choose(chance: number, mayChoose = true): boolean {
    if ((this.#filled += chance) < this.#next || !mayChoose) return false;
    // The first holds a warm-up, so the second comes soon.
    this.#next = this.#next === 0 ? 0.5 : Math.floor(this.#next) + 1 + this.#random.fraction();
    return true;
  }
}

/** A page's own tracer has a limit only if it asks for one, but timing draws is never worth more than the default. */
function shareOf({ overhead, acceptsDelay }: Client): number {
  return overhead?.share ?? (acceptsDelay ? Infinity : DEFAULT_OVERHEAD / 100);
}

class FrameLots {
  #current: FrameLot | undefined;
  /** The latest whose draws were timed. */
  #detailed: FrameLot | undefined;
  #isInTask = false;
  #hasDrawn = false;
  #frame = 0;
  #startNs = 0;
  #periodNs = 0;
  #spentNs = 0;
  #eagerFrames = EAGER_FRAMES;
  readonly #passes = new Chooser();
  readonly #draws = new Chooser();

  /** Call this when a program is first drawn with. */
  noteNewDraw(): void {
    this.#hasDrawn = true;
    this.#eagerFrames = Math.max(this.#eagerFrames, 2 / EAGER_CHANCE);
  }

  /** The lot of work that begins now. */
  lotAt(nowNs: number, wanted: Client): FrameLot {
    const { frame } = source.definitions.counters;
    const elapsedNs = Math.min(nowNs - this.#startNs, LONGEST_FRAME_NS);
    const isSameFrame = frame > 0 && frame === this.#frame && elapsedNs < LONGEST_FRAME_NS;
    if (this.#current && (isSameFrame || (this.#isInTask && frame === this.#frame))) return this.#current;
    this.#periodNs = this.#current ? MEMORY * this.#periodNs + (1 - MEMORY) * elapsedNs : 0;
    [this.#frame, this.#startNs, this.#isInTask] = [frame, nowNs, true];
    void Promise.resolve().then(() => (this.#isInTask = false));
    return (this.#current = this.#choose(wanted));
  }

  #choose(wanted: Client): FrameLot {
    if (wanted.detail < BARRIER) return new FrameLot(Grain.Submission, 1);
    // A library's start may only upload. The first frame that draws is timed in detail, however many came before it.
    if (this.#current?.grain === Grain.Draw && !this.#hasDrawn)
      return new FrameLot(Grain.Draw, this.#current.chance);
    const [last, detailed, share] = [this.#current, this.#detailed, shareOf(wanted)];
    if (last && last.grain !== Grain.Submission) this.#spentNs += last.passesNs + last.drawsNs;
    const budgetNs = this.#spentNs < share * ALLOWANCE_NS ? Infinity : BUDGET * share * this.#periodNs;
    const affordable = (costNs = 0): number => Math.min(1, budgetNs / (costNs || 1));

    const firstPlace = detailed?.nextFirstPlace ?? 0;
    const most = this.#eagerFrames > 0 || firstPlace > 0 ? EAGER_CHANCE : USUAL_CHANCE;
    this.#eagerFrames = Math.max(0, this.#eagerFrames - 1);
    const ofDraws = wanted.detail >= DISPATCH ? Math.min(most, affordable(detailed?.drawsNs)) : 0;
    if (ofDraws > 0 && this.#draws.choose(ofDraws, last?.grain !== Grain.Draw))
      return (this.#detailed = new FrameLot(Grain.Draw, ofDraws, firstPlace));
    const ofPasses = Math.max(LEAST_PASS_CHANCE, affordable(last?.passesNs));
    return ofPasses === 1 || this.#passes.choose(ofPasses)
      ? new FrameLot(Grain.Pass, ofPasses * (1 - ofDraws))
      : new FrameLot(Grain.Submission, 1);
  }
}

export const frameLots = new FrameLots();
