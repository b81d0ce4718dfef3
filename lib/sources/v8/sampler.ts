import { console as inspectorConsole, type Profiler, Session } from 'node:inspector';

/** Node documents `inspector.console` only as an object. It is V8's console, which has these two. */
const profiles = inspectorConsole as unknown as Record<'profile' | 'profileEnd', (title: string) => void>;

const nowUs = (): number => Number(process.hrtime.bigint() / 1000n);

/**
 * Runs V8's sampling profiler on this thread, and hands over its samples piece by piece.
 *
 * To start the profiler takes as long as listing all compiled code, so it must never stop. That is why it uses the
 * console's profiles: several of those may run at once, and the next begins before the last ends.
 */
export class Sampler {
  readonly #session = new Session();
  #count = 0;
  #title: string;
  /** The times just before and after the running profile began. */
  #startUs: [number, number] = [0, 0];
  #finished: Profiler.Profile | undefined;

  constructor() {
    this.#session.connect();
    this.#session.post('Profiler.enable');
    this.#session.on('Profiler.consoleProfileFinished', ({ params }) => {
      if (params.title === this.#title) this.#finished = params.profile;
    });
    this.#title = this.#begin();
  }

  /** Returns the samples since the last call, and what to add to their times to give those of hrtime. */
  take(): { profile: Profiler.Profile; offsetUs: number } | undefined {
    const [beforeUs, afterUs] = this.#startUs;
    const next = this.#begin();
    profiles.profileEnd(this.#title);
    this.#title = next;
    const profile = this.#finished;
    this.#finished = undefined;
    if (!profile) return undefined;
    // On Linux, V8 has the clock of hrtime. Elsewhere its clock may count from another moment.
    const isSameClock = profile.startTime >= beforeUs && profile.startTime <= afterUs + 1;
    return { profile, offsetUs: isSameClock ? 0 : beforeUs - profile.startTime };
  }

  #begin(): string {
    const title = `gpu-tracer ${this.#count++}`;
    const beforeUs = nowUs();
    profiles.profile(title);
    this.#startUs = [beforeUs, nowUs()];
    return title;
  }
}
