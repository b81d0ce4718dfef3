// Calls that hold the program's thread until the GPU or its driver has answered, and that it makes again and again.

import { Action } from '../../../format/records';
import type { HostSpan, ThreadInfo } from '../../../model/catalog';
import { blocksScript } from '../../../model/host-spans';
import { LazyMap } from '../../../util/lazy-map';
import { formatCount, shortName } from '../../../util/text';
import { Culprits } from '../culprits';
import type { Advice, Context, Rule } from '../types';

const MIN_CALLS = 5;
/** Of the time from the thread's first submit to its last. */
const MIN_SHARE = 0.01;

const READ_LATER = 'Read into a buffer, and fetch that once a fence has passed. Or read less often.';
const ASK_LESS = 'Call it once at the start, or only in a build for debugging.';

class Calls {
  count = 0;
  ns = 0;
  action = Action.Wait;
  readonly culprits = new Culprits();
}

class Thread {
  submits = 0;
  firstNs = NaN;
  lastNs = NaN;
  readonly calls = new LazyMap((_: string) => new Calls());
}

export class BlockingCall implements Rule {
  readonly #threads = new LazyMap((_: ThreadInfo) => new Thread());

  addSpan(span: HostSpan): void {
    if (span.use?.action === Action.Submit) {
      const thread = this.#threads.of(span.thread);
      if (thread.submits++ === 0) thread.firstNs = span.timeNs;
      thread.lastNs = span.timeNs;
    }
    // What a program asks while it sets up is paid once.
    const thread = blocksScript(span) ? this.#threads.get(span.thread) : undefined;
    if (!thread || thread.submits < 2) return;
    const calls = thread.calls.of(span.name.text);
    calls.count++;
    calls.ns += span.endNs - span.timeNs;
    calls.action = span.use!.action;
    calls.culprits.add(span);
  }

  advice({ spanNs, timesNs }: Context): Advice[] {
    // The GPU's own work would still take its time.
    const mostNs = spanNs > 0 ? spanNs - timesNs.gpu - timesNs.tracer : Infinity;
    return [...this.#threads.values()].flatMap(({ firstNs, lastNs, calls }) =>
      [...calls].flatMap(([name, { count, ns, action, culprits }]): Advice[] => {
        if (count < MIN_CALLS || ns < MIN_SHARE * (lastNs - firstNs)) return [];
        const where = { ...culprits.describe(), label: undefined };
        const calls = `${action === Action.Ask ? 'at least ' : ''}${formatCount(count)} calls`;
        const remedy = action === Action.Read ? READ_LATER : ASK_LESS;
        return [
          {
            type: 'blockingCall',
            message: `${shortName(name)} stops the script until the GPU answers, in ${calls}`,
            remedy: where.library ? `${shortName(where.library)} calls it. ${remedy}` : remedy,
            gainNs: Math.min(ns, mostNs),
            atMost: true,
            ...where,
          },
        ];
      }),
    );
  }
}
