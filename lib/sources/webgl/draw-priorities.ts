// Of many draws, a frame times only some. These are timed out of turn: the ones that are new, and the ones that are heavy.

import { MAX_NAMES } from '../../format/records';
import { LazyMap } from '../../util/lazy-map';

/** A draw keeps its priority for so many of the frames that time draws. Results come some frames late. */
const TURNS = 4;
/** Of its pass. */
const HEAVY_SHARE = 0.02;

/** A draw is known by its name and by that of the label around it. */
export interface Draw {
  readonly name: number;
  readonly layer: number;
}

interface History {
  turnsLeft: number;
  lastFrame?: object;
}

const histories = new LazyMap((_: number): History => ({ turnsLeft: TURNS }));

function historyOf({ name, layer }: Draw): History {
  if (histories.size > MAX_NAMES) histories.clear();
  return histories.of(name + MAX_NAMES * layer);
}

/** It is true only for the first such draw in each `frame`. */
export function hasPriority(draw: Draw, frame: object): boolean {
  const history = historyOf(draw);
  if (history.lastFrame === frame || history.turnsLeft === 0) return false;
  history.lastFrame = frame;
  history.turnsLeft--;
  return true;
}

/** Takes the share of its pass that a draw has taken. */
export function noteShare(draw: Draw, share: number): void {
  if (share >= HEAVY_SHARE) historyOf(draw).turnsLeft = TURNS;
}
