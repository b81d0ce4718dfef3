// Names the native code that a thread ran while the GPU waited for it.

import { Activity } from '../../format/records';
import type { HostSpan, StackFrame } from '../../model/catalog';
import { timesOfClaims } from '../../query/gaps/causes';
import type { Gap } from '../../query/gaps/process-gaps';
import { Tally } from '../../stats/tally';
import { shortName } from '../../util/text';

const MAX_FUNCTIONS = 10;

/** A native function that ran while the GPU was idle, on the thread that submitted next. */
export interface NativeFunction {
  /** Without it, this stands for all the code of the library that has no symbol. */
  function?: string;
  /** The name of its file, without the folder. It is empty for code that was generated at run time. */
  library: string;
  /** An estimate from samples. It leaves out the functions that it called, and the kernel. */
  idleNs: number;
}

export class NativeFunctions {
  /** The time of host code and of recording on threads that could not be sampled, by the reason. */
  readonly unsampled = new Tally<string>();
  readonly #frames = new Tally<StackFrame>();

  add({ submit, claims, spans, cpuTimes, of }: Gap): void {
    if (!submit || of.sampledThreads.has(submit.thread)) return;
    const { thread } = submit;
    if (thread.whyNoSamples !== undefined) {
      const { cpu, recording } = timesOfClaims(claims);
      this.unsampled.add(thread.whyNoSamples, cpu + recording);
    }
    // The time of any other call has a cause of its own.
    const isCall = (span: HostSpan): boolean =>
      span.thread === thread && !span.isAsync && span.activity !== Activity.Record;
    for (const { thread: sampledThread, sampled, timeNs, cpuNs } of cpuTimes) {
      if (!sampled || sampledThread !== thread || timeNs >= submit.timeNs) continue;
      if (!claims.some(({ cause }) => cause === 'cpu' || cause === 'recording')) return;
      if (!spans.some((span) => span.timeNs <= timeNs && timeNs < span.endNs && isCall(span)))
        this.#frames.add(sampled, cpuNs);
    }
  }

  /** The costliest first. A function that ran in several processes is listed once. */
  hottest(): NativeFunction[] {
    const merged = new Map<string, NativeFunction>();
    for (const [{ function: name, file: library }, ns] of this.#frames.ranked()) {
      const key = JSON.stringify([library, name]);
      if (!merged.has(key)) merged.set(key, { ...(name && { function: name }), library, idleNs: 0 });
      merged.get(key)!.idleNs += ns;
    }
    return [...merged.values()].sort((a, b) => b.idleNs - a.idleNs).slice(0, MAX_FUNCTIONS);
  }
}

/** As in "ggml_view_3d (libggml-base.so)". */
export function describeNativeFunction({ function: name, library }: NativeFunction): string {
  if (name) return `${shortName(name)} (${shortName(library)})`;
  return library ? `unnamed code of ${shortName(library)}` : 'code that was generated at run time';
}
