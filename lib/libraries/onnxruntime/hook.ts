// onnxruntime-node has its own Dawn linked in, so its WebGPU calls cannot be labelled as they are made. This file turns
// on its profile, which lists the operator of each dispatch, and logs when each run took place. `gpu-tracer run` matches
// both with the trace afterwards.

import { randomUUID } from 'node:crypto';
import { appendFileSync, copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { realHrtimeNs } from '../../util/real-clock';
import type { Fail } from '../watching';
import { LOG_SUFFIX, type LoggedRun, OPERATORS_VARIABLE } from './log';
import { ThreadClaim } from './threads';

/**
 * Profiling ends after this many runs of a session, and cannot begin again. It slows each run, holds every event in
 * memory, and prints an error after a million of them.
 */
const PROFILED_RUNS = 32;

const SEVERAL_THREADS = 'several threads use it, and its profile is safe with one only';

const METHODS = ['loadModel', 'run', 'endProfiling', 'dispose'] as const;
declare class Native {
  loadModel(...args: unknown[]): unknown;
  run(...args: unknown[]): unknown;
  endProfiling(...args: unknown[]): unknown;
  dispose(...args: unknown[]): unknown;
}

interface Options {
  executionProviders?: (string | { name?: string } | undefined)[];
  enableProfiling?: unknown;
}

const usesWebgpu = (options?: Options): boolean =>
  Array.isArray(options?.executionProviders) &&
  options.executionProviders.some((each) => (typeof each === 'string' ? each : each?.name) === 'webgpu');

const OTHER_BACKENDS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'on macOS that uses Metal',
  win32: 'on Windows that uses Direct3D 12',
};

/** Replaces the class of sessions among the exports of the addon. Its methods are read-only, so it is extended. */
export function profileSessions(
  addon: Record<string, unknown>,
  variables: NodeJS.ProcessEnv,
  fail: Fail,
): void {
  const Base = addon.InferenceSession as typeof Native | undefined;
  const missing = METHODS.find((name) => typeof Base?.prototype?.[name] !== 'function');
  if (missing) throw new Error(`a session has no method ${missing}() in this version`);
  /** The sessions whose profile is still to be written at exit. One that is collected writes its own. */
  const unwritten = new Set<WeakRef<InferenceSession>>();
  let writesAtExit = false;
  let claim: ThreadClaim | undefined;

  class InferenceSession extends Base! {
    /** The path of its files, less their endings. It is empty if the session is not watched. */
    #stem = '';
    /** Who turned on the profile that is being taken, if one is. */
    #profiler: 'tracer' | 'program' | undefined;
    #runs = 0;
    readonly #shapes = new Map<string, number>();
    readonly #reference = new WeakRef<InferenceSession>(this);

    override loadModel(...args: unknown[]): unknown {
      try {
        const options = args.at(-1) as Options | undefined;
        if (usesWebgpu(options)) args[args.length - 1] = this.#watch(options!);
      } catch (error) {
        fail(error);
      }
      return super.loadModel(...args);
    }

    override run(...args: unknown[]): unknown {
      if (!this.#stem) return super.run(...args);
      const isClaimed = this.#profiler === 'tracer';
      if (isClaimed) this.#claimRun();
      const startNs = realHrtimeNs();
      try {
        const result = super.run(...args);
        if (result instanceof Promise) this.#giveUp('a session runs asynchronously in this version');
        return result;
      } finally {
        if (isClaimed) claim!.endRun();
        if (this.#stem) this.#log(startNs, realHrtimeNs(), args[0]);
      }
    }

    override endProfiling(...args: unknown[]): unknown {
      // This is what a session without a profile returns.
      if (this.#profiler === 'tracer') return '';
      const file = super.endProfiling(...args);
      this.#ended(file);
      return file;
    }

    override dispose(...args: unknown[]): unknown {
      // Disposing would write the profile too, but would not say where.
      this.#writeProfile();
      return super.dispose(...args);
    }

    /** Returns the options with which to load the model. */
    #watch(options: Options): Options {
      const backend = OTHER_BACKENDS[process.platform];
      if (backend) {
        throw new Error(
          `its work is not traced. It has a WebGPU of its own, which is seen only through Vulkan, and ${backend}`,
        );
      }
      // Nothing sees its work if --api leaves out the layer.
      if (!variables.GPU_TRACER_RUN_API?.includes('vulkan')) return options;
      const folder = variables[OPERATORS_VARIABLE];
      if (!folder) throw new Error('that needs --detail dispatch or draw, and a temporary folder');
      // Bun's hrtime counts from the start of the process, so its runs could not be found in the trace.
      if (process.versions.bun) throw new Error('that needs Node, and this is Bun');
      claim ??= new ThreadClaim(folder);
      if (!claim.isFirst) throw new Error(SEVERAL_THREADS);
      const stem = join(folder, randomUUID());
      writeFileSync(stem + LOG_SUFFIX, '');
      this.#stem = stem;
      // A value that is not a boolean must cause the same error as ever.
      this.#profiler =
        'enableProfiling' in options && options.enableProfiling !== false ? 'program' : 'tracer';
      if (this.#profiler === 'program') return options;
      unwritten.add(this.#reference);
      if (!writesAtExit) process.on('exit', InferenceSession.#writeProfiles);
      writesAtExit = true;
      const added = { enableProfiling: { value: true }, profileFilePrefix: { value: stem } };
      return Object.create(options, added) as Options;
    }

    #claimRun(): void {
      try {
        if (!claim!.beginRun()) this.#giveUp(SEVERAL_THREADS);
      } catch (error) {
        this.#giveUp(error);
      }
    }

    #log(startNs: bigint, endNs: bigint, feeds: unknown): void {
      try {
        const profiled = this.#profiler !== undefined;
        const slowed = this.#profiler === 'tracer';
        const inputs = Object.entries((feeds ?? {}) as Record<string, { dims?: number[] } | undefined>);
        const key = inputs.map(([name, tensor]) => `${name}:${tensor?.dims?.join()}`).join();
        if (profiled && !this.#shapes.has(key)) this.#shapes.set(key, this.#shapes.size);
        const times = { startNs: `${startNs}`, endNs: `${endNs}` };
        const run: LoggedRun = {
          pid: process.pid,
          ...times,
          profiled,
          slowed,
          shapes: this.#shapes.get(key),
        };
        appendFileSync(this.#stem + LOG_SUFFIX, `${JSON.stringify(run)}\n`);
        if (++this.#runs === PROFILED_RUNS && this.#profiler === 'tracer') this.#writeProfile();
      } catch (error) {
        this.#giveUp(error);
      }
    }

    #giveUp(cause: unknown): void {
      if (this.#profiler === 'tracer') this.#writeProfile();
      this.#stem = '';
      fail(cause);
    }

    #writeProfile(): void {
      try {
        if (this.#profiler) this.#ended(super.endProfiling());
      } catch {
        // Its model did not load. If a profile is missing for any other reason, `run` says so.
        this.#profiler = undefined;
      }
    }

    #ended(file: unknown): void {
      const isPrograms = this.#profiler === 'program';
      this.#profiler = undefined;
      unwritten.delete(this.#reference);
      try {
        // The program may move or delete its own profile.
        if (isPrograms && this.#stem) copyFileSync(file as string, `${this.#stem}_copy.json`);
      } catch (error) {
        fail(error);
      }
    }

    static #writeProfiles(this: void): void {
      for (const reference of unwritten) {
        const session = reference.deref();
        if (session) session.#writeProfile();
      }
    }
  }
  addon.InferenceSession = InferenceSession;
}
