// Waiting for the GPU after each small submit, so that the host and the GPU take turns.

import { Action, Activity } from '../../../format/records';
import type { HostSpan, ThreadInfo } from '../../../model/catalog';
import { isSampled } from '../../../model/host-spans';
import { LazyMap } from '../../../util/lazy-map';
import { formatCount, shortName } from '../../../util/text';
import { Culprits } from '../culprits';
import { type Advice, type Context, NOTABLE_SHARE, type Rule } from '../types';

const MIN_STALLS = 10;
/** A wait after more submits than this is that of a batch. */
const MAX_SUBMITS = 3;
/** A thread that goes on later than this was held by something else, such as a timer, and gains nothing. */
const MAX_RESUME_NS = 1e6;

class Stalls {
  hasUses = false;
  submits = 0;
  lastSubmitNs = -Infinity;
  /** The wait since the last submit, and whether the thread's next call came at once. */
  wait: HostSpan | undefined;
  resumed: boolean | undefined;
  count = 0;
  waitingNs = 0;
  /** The host's time from each wait to the next submit, as far as it would have fitted into that wait. */
  overlapNs = 0;
  readonly culprits = new Culprits();
  held = 0;
}

export class RoundTrip implements Rule {
  readonly #threads = new LazyMap((_: ThreadInfo) => new Stalls());

  addSpan(span: HostSpan): void {
    const { use, activity, timeNs, endNs } = span;
    const thread = this.#threads.of(span.thread);
    // The driver's calls below the program's are the same waits again.
    if ((thread.hasUses ||= use !== undefined) !== (use !== undefined) || isSampled(span)) return;
    if (use?.action === Action.Destroy || use?.action === Action.Collect || activity === Activity.Tracer)
      return;
    if (activity === Activity.Wait || activity === Activity.Readback) {
      if (thread.lastSubmitNs <= timeNs && thread.submits > 0) thread.wait ??= span;
      if (thread.wait && thread.resumed === undefined) thread.wait = { ...thread.wait, endNs };
      return;
    }
    const { wait } = thread;
    if (wait) thread.resumed ??= timeNs - wait.endNs <= MAX_RESUME_NS;
    if (use ? use.action !== Action.Submit : activity !== Activity.Submit) return;
    if (wait && thread.resumed && thread.submits <= MAX_SUBMITS) {
      thread.count++;
      thread.waitingNs += wait.endNs - wait.timeNs;
      thread.overlapNs += Math.min(endNs - wait.endNs, wait.endNs - wait.timeNs);
      thread.culprits.add(wait);
    } else if (wait) thread.held++;
    thread.submits = wait ? 1 : thread.submits + 1;
    thread.lastSubmitNs = timeNs;
    thread.wait = thread.resumed = undefined;
  }

  advice({ spanNs, timesNs }: Context): Advice[] {
    return [...this.#threads.values()].flatMap(
      ({ count, held, wait, waitingNs, overlapNs, culprits }): Advice[] => {
        // Without the waits, the host would work while the GPU does.
        const gainNs = Math.min(
          waitingNs,
          overlapNs + timesNs.readback,
          spanNs - timesNs.gpu - timesNs.tracer,
        );
        if (count < Math.max(MIN_STALLS, held) || !(gainNs > NOTABLE_SHARE * spanNs)) return [];
        const where = culprits.describe();
        const waits = formatCount(count + held + (wait ? 1 : 0));
        const message = `${waits} round trips: each submit waits for ${where.label ? `"${shortName(where.label)}"` : 'the last to finish'}`;
        const remedy = 'Submit the next work before you wait, or read results back less often.';
        return [{ type: 'roundTrip', message, remedy, gainNs, atMost: true, ...where }];
      },
    );
  }
}
