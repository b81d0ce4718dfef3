// `run --cpu`. V8's console starts and ends profiles at once, so the last can be handed over just before a page or a
// Worker ends. Node, which has turned the profiler on, gets each with its title.

import { host } from '../sources/webgpu/queries/host';
import { tracingTime } from '../sources/webgpu/tracing-time';

/** A window that is closed loses the samples since they were last handed over. */
const [MIN_INTERVAL_MS, MAX_INTERVAL_MS] = [100, 750];
/** Handing over holds the thread up, so between those limits it is done seldom enough to take this share of the time. */
const SHARE = 0.01;
/** Where the end may be near, it may take this share. A Worker may post a message in each frame. */
const SHARE_BEFORE_END = 0.05;

/** The page may replace these. */
const { profile, profileEnd } = console;

export class Profiles {
  /** That of the profile which runs. */
  #title: string | undefined;
  #takenMs = 0;
  #costMs = 0;
  #hasStarted = false;

  /** Each title is `prefix`, and then the profile's start on the trace's clock. */
  constructor(private readonly prefix: string) {}

  start(): void {
    if (this.#hasStarted) return;
    this.#hasStarted = true;
    // The first takes long to start, so its title says little about the clocks.
    for (let i = 0; i < 3; i++) this.#take();
    this.#schedule();
  }

  /** Call this now and then. A thread that stays busy runs no timer. */
  takeIfOverdue(): void {
    if (this.#title && tracingTime.nowMs() - this.#takenMs > this.#intervalMs + MIN_INTERVAL_MS) this.#take();
  }

  takeBeforeEnd(): void {
    const isAffordable = tracingTime.nowMs() - this.#takenMs >= this.#costMs / SHARE_BEFORE_END;
    if (this.#title && (isAffordable || 'document' in globalThis)) this.#take();
  }

  stop(): void {
    if (this.#title) profileEnd(this.#title);
    [this.#title, this.#hasStarted] = [undefined, true];
  }

  get #intervalMs(): number {
    return Math.min(MAX_INTERVAL_MS, Math.max(MIN_INTERVAL_MS, this.#costMs / SHARE));
  }

  #schedule(): void {
    const onTime = (): void => {
      if (!this.#title) return;
      this.#take();
      this.#schedule();
    };
    host.backgroundTimeout(onTime, this.#intervalMs);
  }

  /** The next begins before the last ends. Otherwise V8 would drop its profiler, and with it what it knows of the code. */
  #take(): void {
    const [last, startMs] = [this.#title, tracingTime.nowMs()];
    // The clock is coarse, and V8 starts no second profile with the same title.
    const title = `${this.prefix} ${host.nowNs()}`;
    if (title === last) return;
    profile((this.#title = title));
    if (!last) return;
    profileEnd(last);
    this.#takenMs = tracingTime.nowMs();
    this.#costMs = this.#takenMs - startMs;
    tracingTime.addSince(startMs);
  }
}
