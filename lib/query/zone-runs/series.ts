import { Distribution } from '../../stats/distribution';
import { lengthOf } from '../../stats/intervals';
import type { Contents } from '../contents/contents';
import { Typical } from '../contents/typical';
import type { HostTime, HostTimes } from './host-causes';
import type { Others } from './neighbours';
import type { ZoneRun } from './run';
import type { Split } from './split';

/** With fewer runs, nothing is typical. */
export const MIN_RUNS = 20;
const KEPT_OF_EACH_ORDER = 4;

/** What a run is ranked by. */
export interface Figures {
  readonly ownNs: number;
  /** Its time apart from waiting for the work of others. */
  readonly apartNs: number;
  /** That, less the time in which its code was not given its thread. */
  readonly activeNs: number;
}

const ORDERS = ['ownNs', 'apartNs', 'activeNs'] as const;

export function figuresOf({ elapsedNs }: ZoneRun, { ownNs, queuedNs, suspended }: Split): Figures {
  const apartNs = elapsedNs - queuedNs;
  return { ownNs, apartNs, activeNs: apartNs - lengthOf(suspended) };
}

/** One of the slowest runs, with all that is needed to explain it. */
export interface SlowRun extends Figures {
  readonly run: ZoneRun;
  readonly split: Split;
  readonly contents: Contents | undefined;
  readonly host: HostTime;
  readonly innerIds: readonly number[];
  /** These three are filled in once the trace has been read past it. */
  ahead?: Others[];
  behind?: Others[];
  hostTimesNs?: HostTimes;
}

/** The runs of one name. */
export class Series {
  readonly elapsed = new Distribution();
  readonly own = new Distribution();
  readonly apart = new Distribution();
  readonly typical = new Typical();
  queuedNs = 0;
  /** For each order, the slowest first. */
  readonly #slowest = ORDERS.map((): SlowRun[] => []);

  /** Those that lead in some order. */
  get slowRuns(): SlowRun[] {
    return [...new Set(this.#slowest.flat())];
  }

  add(elapsedNs: number, { ownNs, apartNs }: Figures): void {
    this.elapsed.add(Math.round(elapsedNs));
    this.own.add(Math.round(ownNs));
    this.apart.add(Math.round(apartNs));
    this.queuedNs += elapsedNs - apartNs;
  }

  /** It calls `make` only if the run is among the slowest so far. */
  offer(figures: Figures, make: () => SlowRun): void {
    let made: SlowRun | undefined;
    for (let i = 0; i < ORDERS.length; i++) {
      const [order, list] = [ORDERS[i], this.#slowest[i]];
      if (list.length === KEPT_OF_EACH_ORDER && figures[order] <= list.at(-1)![order]) continue;
      list.push((made ??= make()));
      list.sort((a, b) => b[order] - a[order]).splice(KEPT_OF_EACH_ORDER);
    }
  }
}
