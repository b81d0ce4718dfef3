import inspector, { type Profiler } from 'node:inspector';
import { nowNs } from './clock';

/** V8's own console. Its profiles share a session's profiler with the one that Profiler.start begins. */
const { console: v8Console } = inspector as unknown as { console: Pick<Console, 'profile' | 'profileEnd'> };
const BRIDGE = 'gpu-tracer';

/** Node's own profilers print every message about a console profile to stderr. */
const HAS_NODES_PROFILER =
  Boolean(process.env.NODE_V8_COVERAGE) ||
  /--cpu[-_]prof(\s|$)/.test([...process.execArgv, process.env.NODE_OPTIONS].join(' '));

/** Runs V8's sampling profiler on this thread, and hands over its samples piece by piece. */
export class Sampler {
  /** A session on the thread's own inspector answers each request before post() returns. */
  readonly #session = new inspector.Session();
  /** The times just before and after the profile was started. */
  #startUs: [number, number] = [0, 0];
  #hasBridge = false;

  /** It takes as long as V8 needs to list all compiled code. */
  constructor() {
    this.#session.connect();
    this.#session.on('Profiler.consoleProfileStarted', ({ params }) => {
      this.#hasBridge ||= params.title === BRIDGE;
    });
    this.#session.post('Profiler.enable');
    this.#start();
  }

  /**
   * Returns the samples since the last call, and what to add to their times to give those of hrtime. If taking them now
   * would spoil later ones, it keeps them for the call that `isLast`.
   */
  take(isLast: boolean): { profile: Profiler.Profile; offsetUs: number } | undefined {
    // V8 drops its profiler with the last profile, and a new one does not learn of optimized code that belongs to no
    // function: that of a loop which was optimized while it ran. Its samples would go to the caller, or to nobody. So a
    // second profile keeps the profiler alive in between. Node starts none once the process has sent itself a signal.
    if (!isLast && !this.#hasBridge && !HAS_NODES_PROFILER) v8Console.profile(BRIDGE);
    if (!isLast && !this.#hasBridge) return undefined;
    const [beforeUs, afterUs] = this.#startUs;
    let profile: Profiler.Profile | undefined;
    this.#session.post('Profiler.stop', (_, result) => (profile = result?.profile));
    this.#start();
    if (this.#hasBridge) v8Console.profileEnd(BRIDGE);
    this.#hasBridge = false;
    if (!profile) return undefined;
    // On Linux, V8 has the clock of hrtime. Elsewhere its clock may count from another moment.
    const isSameClock = profile.startTime >= beforeUs && profile.startTime <= afterUs;
    return { profile, offsetUs: isSameClock ? 0 : beforeUs - profile.startTime };
  }

  #start(): void {
    const beforeUs = Math.floor(nowNs() / 1000);
    this.#session.post('Profiler.start');
    this.#startUs = [beforeUs, Math.ceil(nowNs() / 1000)];
  }
}
