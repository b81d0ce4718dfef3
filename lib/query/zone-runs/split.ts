// Divides the time of one run of a zone between its own work, the work of others, and the host.

import type { Track } from '../../model/catalog';
import { intersectionOf, type Interval, lengthOf, touches, unionOf, without } from '../../stats/intervals';
import { firstIndex } from '../../util/first-index';
import { LazyMap } from '../../util/lazy-map';
import { MAX_PROMPT_NS } from '../gaps/explain-gap';
import type { QueueTurns } from './queue-turns';
import { OWNED_SHARE, type Turn, type ZoneRun } from './run';

export interface Split {
  readonly ownNs: number;
  readonly queuedNs: number;
  /** When it waited for the work of others, and none of its own ran. */
  readonly queued: readonly Interval[];
  /** The rest of its time. */
  readonly onHost: readonly Interval[];
  /** The part of that in which the GPU had finished, and the run's code waited for its thread to get to it. */
  readonly suspended: readonly Interval[];
}

export function splitOf(run: ZoneRun, queues: ReadonlyMap<Track, { turns: QueueTurns }>): Split {
  const turns = run.turns.sort((a, b) => a.startNs - b.startNs);
  const own = unionOf(turns.map(({ startNs, endNs }) => [startNs, endNs]));
  const byQueue = new LazyMap<Track, Turn[]>(() => []);
  const behindOthers: Interval[] = [];
  const waits = unionOf(run.waits);
  for (const turn of turns) {
    const earlier = byQueue.of(turn.track);
    if (turn.previousEndNs !== earlier.at(-1)?.endNs) behindOthers.push([turn.submitNs, turn.previousEndNs]);
    earlier.push(turn);
    // A submission may hold the work of several, who then await it as a whole, through a promise that only one of them owns.
    const last = queues.get(turn.track)!.turns.lastSubmittedBy(turn.submitNs);
    if (last && last.endNs > turn.endNs && !touches(waits, turn.endNs))
      behindOthers.push([turn.endNs, last.endNs]);
  }
  const late: Interval[] = [];
  for (const [fromNs, toNs] of run.waits) {
    // A promise also waits for what others had submitted before it was made.
    let doneNs = fromNs;
    for (const [track, ownTurns] of byQueue) {
      const ownEndNs =
        ownTurns[firstIndex(ownTurns.length, (i) => ownTurns[i].submitNs > fromNs) - 1]?.endNs ?? fromNs;
      const allEndNs = Math.min(toNs, queues.get(track)!.turns.lastSubmittedBy(fromNs)?.endNs ?? ownEndNs);
      behindOthers.push([Math.max(fromNs, ownEndNs), allEndNs]);
      doneNs = Math.max(doneNs, ownEndNs, allEndNs);
    }
    if (toNs - doneNs > MAX_PROMPT_NS) late.push([doneNs, toNs]);
  }
  const offGpu = without([[run.startNs, run.endNs]], own);
  const onHost = without(offGpu, unionOf(behindOthers));
  const queued = without(offGpu, onHost);
  const ownNs = Math.min(run.elapsedNs, byQueue.size > 1 ? Math.min(run.busyNs, lengthOf(own)) : run.busyNs);
  // Where a submission is not divided into turns, its submitter's turn holds the work that others encoded.
  const submittedForOthersNs =
    run.isWindow && OWNED_SHARE * lengthOf(own) > ownNs ? lengthOf(own) - ownNs : 0;
  const queuedNs = Math.min(lengthOf(queued) + submittedForOthersNs, run.elapsedNs - ownNs);
  return { ownNs, queuedNs, queued, onHost, suspended: intersectionOf(onHost, unionOf(late)) };
}
