// Labels the dispatches of onnxruntime-node for a tracer. Only its profile lists their operators, and that can be read
// only once. So the first runs of a session are profiled, and their zones wait until the profile ends. A later run gets
// the labels of a profiled one that had the same kernels.

import { clearTimeout, setTimeout } from 'node:timers';
import { realNowMs } from '../../util/real-clock';
import { labelling } from '../labelling';
import { attempt, type Fail } from '../watching';
import {
  checkUsesVulkan,
  hasOwnProfile,
  LABELLED_LIVE,
  type Options,
  PROFILED_RUNS,
  sessionClassOf,
  SEVERAL_THREADS,
  usesWebgpu,
  withProfile,
} from './binding';
import { labelProfiledRuns, type ModelRuns } from './live-model';
import { ProfileFile } from './profile-file';

/** The profile ends this long after the first run, so that no zone waits much longer. */
const PROFILED_MS = 1000;

const NO_TRACER =
  'a session was made while no tracer with the detail "dispatch" or "draw" was open. Create the tracer first';

const USED_BEFORE =
  'it was loaded, and the GPU was in use, before there was a tracer. Create the tracer first';

export interface LiveHost {
  readonly modelRuns: ModelRuns;
  /** Whether `modelRuns` knows which threads call onnxruntime. A profiled run can crash if another one does. */
  readonly knowsCallers: boolean;
  /** This thread had loaded it, and some thread may have been running a model, when the hook came. */
  readonly wasUsedBefore: boolean;
  readonly fail: Fail;
  internLabel(text: string): number;
  addTracingTime(ns: number): void;
}

/** What a session must give back, even if it is collected without a release. */
interface Labelled {
  readonly model: number;
  readonly file: ProfileFile;
}

interface Profiling {
  runs: number;
  endMs: number;
  timer?: NodeJS.Timeout;
}

/** Replaces the class of sessions among the exports of the addon. */
export function labelSessions(exports: Record<string, unknown>, host: LiveHost): void {
  const { modelRuns, fail } = host;
  // Sessions that are older than this hook never pass through it, and only `run` can have traced their device.
  if (host.wasUsedBefore && labelling.forRun && labelling.layerTracers > 0) fail(USED_BEFORE);
  const forget = ({ model, file }: Labelled): void => {
    modelRuns.removeModel(model);
    attempt(fail, () => file.close());
  };
  const unreleased = new FinalizationRegistry(forget);

  class InferenceSession extends sessionClassOf(exports) {
    #labelled: Labelled | undefined;
    /** Undefined unless the tracer's profile is being taken. */
    #profile: Profiling | undefined;
    /** It uses WebGPU, and no tracer wanted its labels when it was made. */
    #cameEarly = false;

    override loadModel(...args: unknown[]): unknown {
      const options = args.at(-1) as Options;
      let file: ProfileFile | undefined;
      attempt(fail, () => (file = this.#prepareProfile(options)));
      if (!file) return super.loadModel(...args);
      this.#labelled = { model: modelRuns.addModel(), file };
      this.#profile = { runs: 0, endMs: Infinity };
      unreleased.register(this, this.#labelled, this);
      const profiled = Object.defineProperty(withProfile(options, file.prefix), LABELLED_LIVE, {
        value: true,
      });
      try {
        return super.loadModel(...args.with(-1, profiled));
      } catch (error) {
        this.#profile = undefined;
        throw error;
      } finally {
        modelRuns.endAlone();
        attempt(fail, () => file!.unlink());
        if (!this.#profile) this.#stopLabelling();
      }
    }

    override run(...args: unknown[]): unknown {
      const isWanted = labelling.layerTracers > 0;
      if (this.#cameEarly && isWanted) fail(NO_TRACER);
      if (!this.#labelled) return super.run(...args);
      // `gpu-tracer run` has left this session to the tracer, and may go on after it.
      if (!isWanted && !labelling.forRun) {
        this.#endProfile();
        return super.run(...args);
      }
      if (this.#profile && !modelRuns.beginAlone()) {
        if (this.#profile.runs === 0) this.#giveUp(SEVERAL_THREADS);
        else this.#endProfile();
      }
      modelRuns.beginRun(this.#labelled?.model ?? 0);
      try {
        const result = super.run(...args);
        if (result instanceof Promise) this.#giveUp('a session runs asynchronously in this version');
        return result;
      } finally {
        modelRuns.endRun();
        if (this.#profile) this.#countProfiledRun(this.#profile);
      }
    }

    override endProfiling(...args: unknown[]): unknown {
      // This is what a session without a profile returns.
      return this.#profile ? '' : super.endProfiling(...args);
    }

    override dispose(...args: unknown[]): unknown {
      this.#endProfile();
      this.#stopLabelling();
      return super.dispose(...args);
    }

    /** Returns nothing if the session is not to be labelled. Otherwise this thread is alone in onnxruntime. */
    #prepareProfile(options: Options): ProfileFile | undefined {
      if (!usesWebgpu(options) || LABELLED_LIVE in options) return undefined;
      this.#cameEarly = labelling.layerTracers === 0;
      if (this.#cameEarly) return undefined;
      checkUsesVulkan();
      if (hasOwnProfile(options)) throw new Error('the program takes a profile of its own');
      if (!host.knowsCallers) throw new Error('it cannot be told which threads use it in this version');
      if (!modelRuns.beginAlone()) throw new Error(host.wasUsedBefore ? USED_BEFORE : SEVERAL_THREADS);
      try {
        return new ProfileFile();
      } catch (error) {
        modelRuns.endAlone();
        throw error;
      }
    }

    #countProfiledRun(profile: Profiling): void {
      if (++profile.runs === 1) {
        profile.endMs = realNowMs() + PROFILED_MS;
        profile.timer = setTimeout(this.#endProfile, PROFILED_MS).unref();
        labelling.beforeRead.add(this.#endProfile);
      }
      if (profile.runs === PROFILED_RUNS || realNowMs() >= profile.endMs) this.#endProfile();
      modelRuns.endAlone();
    }

    readonly #endProfile = (): void => {
      const [profile, startMs] = [this.#profile, realNowMs()];
      if (!profile) return;
      const { model, file } = this.#labelled!;
      this.#profile = undefined;
      clearTimeout(profile.timer);
      labelling.beforeRead.delete(this.#endProfile);
      try {
        modelRuns.beginAlone();
        super.endProfiling();
        labelProfiledRuns(host, model, profile.runs, file.read());
        file.close();
      } catch (error) {
        this.#giveUp(error);
      } finally {
        modelRuns.endAlone();
      }
      host.addTracingTime(1e6 * (realNowMs() - startMs));
    };

    #giveUp(cause: unknown): void {
      fail(cause);
      // Without its model in the core library, no second warning follows.
      if (this.#labelled) modelRuns.removeModel(this.#labelled.model);
      this.#endProfile();
      this.#stopLabelling();
    }

    #stopLabelling(): void {
      if (this.#labelled) forget(this.#labelled);
      this.#labelled = undefined;
      unreleased.unregister(this);
    }
  }
  exports.InferenceSession = InferenceSession;
}
