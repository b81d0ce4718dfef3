// Waits for the moment at which the run of a page ends.

import { setTimeout as sleep } from 'node:timers/promises';
import { Script } from 'node:vm';
import { nowNs } from '../sources/v8/clock';
import { GpuTracerError } from '../util/errors';
import { describeException, type Incidents } from './incidents';
import { RECORDER_URL } from './recorder-script';
import { ignore, type Session } from './session';

const POLL_MS = 50;
/** A page that has failed, and has then used neither the GPU nor the network for this long, will not go on. */
export const STUCK_NS = 10e9;
/** A page that has done no GPU work for this long has probably done all that it does by itself. */
export const QUIET_NS = 2e9;

export type Ending =
  | 'until'
  | 'duration'
  | 'stopped'
  | 'closed'
  | 'crashed'
  | 'stuck'
  | 'quiet'
  | 'enough'
  | 'full'
  | 'notLoaded';

/** What the scripts that were put into a run's pages have told so far. */
export interface Progress {
  /** When work was last reported, or 0. */
  readonly lastWorkNs: number;
  readonly hasHeard: boolean;
  /** Nothing more can be taken. */
  readonly isFull: boolean;
}

export interface EndingOptions<Watcher extends Progress> {
  /** An expression, which is evaluated in the page. */
  readonly until?: string | undefined;
  /** In seconds. */
  readonly delay?: number | undefined;
  readonly duration?: number | undefined;
  /** The user has asked for the end. */
  readonly stop?: AbortSignal | undefined;
  /** It is called once if the page goes quiet, and says whether that ends the run. */
  onQuiet?(hasWorked: boolean): boolean;
  /** It is asked again and again whether the run can end. The page has used neither GPU nor network for `idleNs`. */
  hasEnough?(recording: Watcher, idleNs: number): boolean;
}

/** Asks the page, again and again, whether the expression is true. */
class Condition {
  isMet = false;
  /** What it threw the last time, as it may while the page loads. */
  error: string | undefined;
  #isAsking = false;

  constructor(private readonly expression: string) {}

  ask(page: Session): void {
    if (this.#isAsking) return;
    this.#isAsking = true;
    const expression = `(async () => Boolean(await (${this.expression}\n)))()\n//# sourceURL=${RECORDER_URL}`;
    void page
      .send('Runtime.evaluate', { expression, awaitPromise: true, silent: true })
      .then(({ result, exceptionDetails }) => {
        this.isMet ||= result.value === true;
        this.error = exceptionDetails && describeException(exceptionDetails);
      }, ignore)
      .finally(() => (this.#isAsking = false));
  }
}

/** It throws unless the text is an expression. Nothing of it is run. */
export function checkExpression(text: string): void {
  try {
    new Script(`async () => (${text}\n)`);
  } catch (cause) {
    const message = `--until is not an expression: ${(cause as Error).message}. Give one such as 'document.title === "done"'.`;
    throw new GpuTracerError('ERR_USAGE', message, { cause });
  }
}

export interface Watched<Watcher extends Progress> {
  /** Those that are still open. */
  readonly pages: ReadonlySet<Session>;
  /** Resolves once the page has come, or to why it did not. */
  readonly loading: Promise<string | undefined>;
  readonly recording: Watcher;
  readonly incidents: Incidents;
}

export interface End {
  readonly ending: Ending;
  readonly endNs: number;
  /** Why the page did not load. */
  readonly loadError: string | undefined;
  /** What the expression of `until` last threw. */
  readonly untilError: string | undefined;
}

export async function waitForEnd<Watcher extends Progress>(
  { pages, loading, recording, incidents }: Watched<Watcher>,
  options: EndingOptions<Watcher>,
): Promise<End> {
  const { until, delay = 0, duration = Infinity, stop } = options;
  const startNs = nowNs();
  const conditions = new WeakMap<Session, Condition>();
  let untilError: string | undefined;
  let wasQuiet = false;
  let loadError: string | undefined = 'its server had not answered when the run ended';
  let isLoading = true;
  void loading.then((error) => ([isLoading, loadError] = [false, error]));

  function isMet(page: Session): boolean {
    const condition = conditions.get(page) ?? new Condition(until!);
    conditions.set(page, condition);
    condition.ask(page);
    untilError = condition.error;
    return condition.isMet;
  }

  function findEnding(): Ending | undefined {
    if (stop?.aborted) return 'stopped';
    if (incidents.hasCrashed) return 'crashed';
    if (pages.size === 0) return 'closed';
    if (recording.isFull) return 'full';
    if (!isLoading && loadError) return 'notLoaded';
    if (until !== undefined && !isLoading && [...pages].some(isMet)) return 'until';
    if (nowNs() >= startNs + 1e9 * (delay + duration)) return 'duration';
    const { lastWorkNs } = recording;
    const idleNs = nowNs() - Math.max(startNs, lastWorkNs, incidents.lastNetworkNs);
    if (options.hasEnough?.(recording, idleNs)) return 'enough';
    const hasFailed = incidents.thrown.length > 0 || incidents.failedScript !== undefined;
    if (until !== undefined && hasFailed && idleNs > STUCK_NS) return 'stuck';
    if (wasQuiet || idleNs < (lastWorkNs ? QUIET_NS : STUCK_NS)) return undefined;
    wasQuiet = true;
    return options.onQuiet?.(lastWorkNs > 0) ? 'quiet' : undefined;
  }

  for (;;) {
    await sleep(POLL_MS);
    const ending = findEnding();
    if (ending)
      return {
        // A page whose first script never yields is traced before it says that it has come.
        ending: isLoading && ending !== 'closed' && !recording.hasHeard ? 'notLoaded' : ending,
        endNs: nowNs(),
        loadError,
        untilError,
      };
  }
}
