// Who was ahead of one run of a zone in its queues, and who waited behind it.

import type { Track } from '../../model/catalog';
import { type Interval, lengthOf, unionOf, without } from '../../stats/intervals';
import { LazyMap } from '../../util/lazy-map';
import type { QueueTurns } from './queue-turns';
import type { Turn, ZoneRun } from './run';

/** The others of one name. */
export interface Others {
  name: string;
  /** Work that is in no zone counts by its submissions, and has the name of its longest piece. */
  kind: 'zone' | 'submit';
  count: number;
  /** For those ahead, the time for which the run waited for them. For those behind, the sum of their waits for it. */
  totalNs: number;
  /** The most of any one of them. */
  maxNs: number;
  /** The id of that one, if it is a zone of the program's. */
  id?: number;
}

type Queues = ReadonlyMap<Track, { turns: QueueTurns }>;

const MAX_NAMES = 3;
/** Of a run with more turns than this, only the longest are looked behind. */
const MAX_TURNS = 256;

/** Each item is a turn of another's, and some times that count for it. */
function byName(run: ZoneRun, items: [Turn, Interval[]][]): Others[] {
  const each = new LazyMap<ZoneRun | Turn, Interval[]>(() => []);
  for (const [turn, times] of items) {
    const other = turn.owner?.beside(run);
    each.of(other?.name && !run.liesIn(other) ? other : turn).push(...times);
  }
  const names = new Map<string, Others>();
  for (const [other, times] of each) {
    const ns = lengthOf(unionOf(times));
    if (ns === 0) continue;
    const [kind, name] =
      'id' in other ? (['zone', other.name.text] as const) : (['submit', other.work?.text ?? ''] as const);
    const others = names.get(kind + name) ?? { name, kind, count: 0, totalNs: 0, maxNs: 0 };
    names.set(kind + name, others);
    others.count++;
    others.totalNs += ns;
    if (ns > others.maxNs) [others.maxNs, others.id] = [ns, 'id' in other ? other.id : undefined];
  }
  return [...names.values()].sort((a, b) => b.totalNs - a.totalNs).slice(0, MAX_NAMES);
}

/** `queued` are the times in which it waited for others. */
export function othersAhead(
  run: ZoneRun,
  turns: readonly Turn[],
  queued: readonly Interval[],
  queues: Queues,
): Others[] {
  const tracks = [...new Set(turns.map(({ track }) => track))];
  return byName(
    run,
    queued.flatMap(([fromNs, toNs]) =>
      tracks
        .flatMap((track) => queues.get(track)!.turns.between(fromNs, toNs))
        .map((turn): [Turn, Interval[]] => [
          turn,
          [[Math.max(fromNs, turn.startNs), Math.min(toNs, turn.endNs)]],
        ]),
    ),
  );
}

export function othersBehind(run: ZoneRun, turns: readonly Turn[], queues: Queues): Others[] {
  const ownEndsNs = new Set(turns.map(({ endNs }) => endNs));
  const longest = turns.toSorted((a, b) => b.endNs - b.startNs - (a.endNs - a.startNs)).slice(0, MAX_TURNS);
  return byName(
    run,
    longest.flatMap((own) =>
      queues
        .get(own.track)!
        .turns.behind(own)
        .filter(({ startNs, endNs }) => startNs >= own.endNs && !ownEndsNs.has(endNs))
        .map((turn): [Turn, Interval[]] => [
          turn,
          without([[own.startNs, own.endNs]], [[-Infinity, turn.submitNs]]),
        ]),
    ),
  );
}
