// Waiting for the GPU after each small submit, so that the host and the GPU take turns.

import { Action } from '../../../format/records';
import type { HostSpan, ThreadInfo } from '../../../model/catalog';
import { blocksScript } from '../../../model/host-spans';
import { LazyMap } from '../../../util/lazy-map';
import { formatCount, shortName } from '../../../util/text';
import { Culprits } from '../culprits';
import { type Advice, type Context, NOTABLE_SHARE, type Rule } from '../types';

const MIN_STALLS = 10;
const MIN_SHARE = 0.005;
/** A wait after more submits than this is that of a batch. */
const MAX_SUBMITS = 3;
/** A submit that comes this soon after a wait was held by it, also if the event loop has turned. */
const MAX_RESUME_NS = 500e3;

/** Some submits of a thread, and the waits that ended before its next. */
class Turn {
  submits = 0;
  first: HostSpan | undefined;
  endNs = 0;
  /** The program reads results while later work runs. */
  isPipelined = false;
}

class Stalls {
  turn = new Turn();
  count = 0;
  /** The turns that were no stalls. */
  others = 0;
  waitingNs = 0;
  /** The host's time from each wait to the next submit, as far as it would have fitted into that wait. */
  overlapNs = 0;
  readonly culprits = new Culprits();

  endTurn(first: HostSpan, next: HostSpan): void {
    const { endNs, submits, isPipelined } = this.turn;
    this.turn = new Turn();
    // A thread that goes on by a timer or an event gains nothing.
    const wasHeld = next.use!.resumes || next.timeNs - endNs <= MAX_RESUME_NS;
    if (!wasHeld || isPipelined || submits > MAX_SUBMITS) return void this.others++;
    this.count++;
    this.waitingNs += endNs - first.timeNs;
    this.overlapNs += Math.min(next.endNs - endNs, endNs - first.timeNs);
    this.culprits.add(first);
  }
}

export class RoundTrip implements Rule {
  readonly #threads = new LazyMap((_: ThreadInfo) => new Stalls());

  addSpan(span: HostSpan): void {
    const action = span.use?.action;
    if ((action === Action.Wait || action === Action.Read) && !blocksScript(span)) {
      const { turn } = this.#threads.of(span.thread);
      if (turn.submits === 0) return;
      turn.first ??= span;
      turn.endNs = span.endNs;
      turn.isPipelined ||= span.use!.isOvertaken;
    } else if (action === Action.Submit) {
      const thread = this.#threads.of(span.thread);
      if (thread.turn.first) thread.endTurn(thread.turn.first, span);
      thread.turn.submits++;
    }
  }

  advice({ spanNs, timesNs }: Context): Advice[] {
    return [...this.#threads.values()].flatMap(
      ({ count, others, turn, waitingNs, overlapNs, culprits }): Advice[] => {
        // Without the waits, the host would work while the GPU does.
        const gainNs = Math.min(
          waitingNs,
          overlapNs + timesNs.readback,
          spanNs - timesNs.gpu - timesNs.tracer,
        );
        // Other waste may take most of the time, so the gain is judged mainly against the waits themselves.
        const isNotable = spanNs > 0 && gainNs > Math.max(NOTABLE_SHARE * waitingNs, MIN_SHARE * spanNs);
        if (count < Math.max(MIN_STALLS, 2 * others) || !isNotable) return [];
        const where = culprits.describe();
        const waits = formatCount(count + others + (turn.first ? 1 : 0));
        const message = `${waits} round trips: each submit waits for ${where.label ? `"${shortName(where.label)}"` : 'the last to finish'}`;
        const remedy = 'Submit the next work before you wait, or read results back less often.';
        return [{ type: 'roundTrip', message, remedy, gainNs, atMost: true, ...where }];
      },
    );
  }
}
