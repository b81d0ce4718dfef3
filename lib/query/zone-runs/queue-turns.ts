import { Kind } from '../../format/records';
import { isGpuWork } from '../../model/kinds';
import { firstIndex } from '../../util/first-index';
import type { ZoneRow } from '../zone-row';
import type { Turn, ZoneRun } from './run';

/** With more than this, the older half is forgotten. */
const MAX_TURNS = 1 << 15;

/** Whose work one queue ran lately, in order. */
export class QueueTurns {
  #turns: Turn[] = [];
  #firstOfSubmission: Turn | undefined;

  /** Takes a timed zone. Returns the turn that begins with it, if one does. */
  add(zone: ZoneRow, owner: ZoneRun | undefined): Turn | undefined {
    const { track, submitNs, startNs, endNs } = zone;
    const last = this.#turns.at(-1);
    const previousEndNs = last?.endNs ?? -Infinity;
    const continues = last?.submitNs === submitNs;
    // A submission comes after the zones inside it, and begins before them.
    const first = this.#firstOfSubmission;
    if (first && continues && zone.kind === Kind.Submit) {
      first.startNs = Math.min(first.startNs, Math.max(startNs, first.previousEndNs));
      first.tracingNs = zone.hostNs;
    }
    if (endNs <= previousEndNs) return undefined;
    const isNew = !continues || last.owner !== owner;
    const turn = isNew
      ? {
          track,
          owner,
          submitNs,
          startNs: continues ? previousEndNs : Math.max(startNs, previousEndNs),
          endNs,
          previousEndNs,
          tracingNs: continues ? 0 : zone.hostNs,
          work: undefined,
          workNs: -1,
        }
      : last;
    turn.endNs = endNs;
    if (isGpuWork(zone.kind) && zone.busyNs > turn.workNs)
      [turn.work, turn.workNs] = [zone.name, zone.busyNs];
    if (!isNew) return undefined;
    if (!continues) this.#firstOfSubmission = turn;
    if (this.#turns.push(turn) > MAX_TURNS) this.#turns = this.#turns.slice(MAX_TURNS / 2);
    return turn;
  }

  /** Those that overlap a time. */
  between(fromNs: number, toNs: number): Turn[] {
    const turns = this.#turns;
    const first = firstIndex(turns.length, (i) => turns[i].endNs > fromNs);
    return turns.slice(
      first,
      firstIndex(turns.length, (i) => turns[i].startNs >= toNs),
    );
  }

  /** The last that had been submitted by some time. */
  lastSubmittedBy(timeNs: number): Turn | undefined {
    const turns = this.#turns;
    return turns[firstIndex(turns.length, (i) => turns[i].submitNs > timeNs) - 1];
  }

  /** Those that ran after one, and were submitted before it had ended. */
  behind({ endNs }: Turn): Turn[] {
    const turns = this.#turns;
    const first = firstIndex(turns.length, (i) => turns[i].endNs > endNs);
    return turns.slice(
      first,
      firstIndex(turns.length, (i) => turns[i].submitNs >= endNs),
    );
  }
}
