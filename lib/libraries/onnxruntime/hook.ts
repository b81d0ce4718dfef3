// onnxruntime-node has its own Dawn linked in, so its WebGPU calls cannot be labelled as they are made. This file turns
// on its profile, which lists the operator of each dispatch, and logs when each run took place. `gpu-tracer run` matches
// both with the trace afterwards.

import { randomUUID } from 'node:crypto';
import { appendFileSync, copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { realHrtimeNs } from '../../util/real-clock';
import type { Fail } from '../watching';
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
import { LOG_SUFFIX, type LoggedRun, OPERATORS_VARIABLE } from './log';
import { ThreadClaim } from './threads';

/** Replaces the class of sessions among the exports of the addon. */
export function profileSessions(
  addon: Record<string, unknown>,
  variables: NodeJS.ProcessEnv,
  fail: Fail,
): void {
  /** The sessions whose profile is still to be written at exit. One that is collected writes its own. */
  const unwritten = new Set<WeakRef<InferenceSession>>();
  let writesAtExit = false;
  let claim: ThreadClaim | undefined;

  class InferenceSession extends sessionClassOf(addon) {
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
      checkUsesVulkan();
      // Nothing sees its work if --api leaves out the layer.
      if (!variables.GPU_TRACER_RUN_API?.includes('vulkan')) return options;
      const folder = variables[OPERATORS_VARIABLE];
      if (LABELLED_LIVE in options) {
        // No other thread may take a profile either.
        if (folder) claim ??= new ThreadClaim(folder);
        return options;
      }
      if (!folder) throw new Error('that needs --detail dispatch or draw, and a temporary folder');
      // Bun's hrtime counts from the start of the process, so its runs could not be found in the trace.
      if (process.versions.bun) throw new Error('that needs Node, and this is Bun');
      claim ??= new ThreadClaim(folder);
      if (!claim.isFirst) throw new Error(SEVERAL_THREADS);
      const stem = join(folder, randomUUID());
      writeFileSync(stem + LOG_SUFFIX, '');
      this.#stem = stem;
      this.#profiler = hasOwnProfile(options) ? 'program' : 'tracer';
      if (this.#profiler === 'program') return options;
      unwritten.add(this.#reference);
      if (!writesAtExit) process.on('exit', InferenceSession.#writeProfiles);
      writesAtExit = true;
      return withProfile(options, stem);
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
