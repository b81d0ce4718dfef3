import { type Profiler, Session } from 'node:inspector';
import { nowNs } from './clock';

/** Runs V8's sampling profiler on this thread, and hands over its samples piece by piece. */
export class Sampler {
  /** A session on the thread's own inspector answers each request before post() returns. */
  readonly #session = new Session();
  /** The times just before and after the profiler was started. */
  #startUs: [number, number] = [0, 0];

  constructor() {
    this.#session.connect();
    this.#session.post('Profiler.enable');
  }

  /** It takes as long as V8 needs to list all compiled code. */
  start(): void {
    const beforeUs = Math.floor(nowNs() / 1000);
    this.#session.post('Profiler.start');
    this.#startUs = [beforeUs, Math.ceil(nowNs() / 1000)];
  }

  /** Returns the samples since start(), and what to add to their times to give those of hrtime. */
  stop(): { profile: Profiler.Profile; offsetUs: number } | undefined {
    let profile: Profiler.Profile | undefined;
    this.#session.post('Profiler.stop', (_, result) => (profile = result?.profile));
    if (!profile) return undefined;
    // On Linux, V8 has the clock of hrtime. Elsewhere its clock may count from another moment.
    const [beforeUs, afterUs] = this.#startUs;
    const isSameClock = profile.startTime >= beforeUs && profile.startTime <= afterUs;
    return { profile, offsetUs: isSameClock ? 0 : beforeUs - profile.startTime };
  }
}
