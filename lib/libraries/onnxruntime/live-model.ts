// Tells the core library the operators of one session. That holds back the zones of the profiled runs until it knows
// them, and labels each later run by itself.

import { matchOperators, type MatchedRun } from './match';
import type { Profile } from './profile';
import { OPERATORS } from './binding';

/** ModelRuns and AddonCallers in native/session/addon_api.h say what the methods do. */
export interface ModelRuns {
  addModel(): number;
  removeModel(model: number): void;
  beginRun(model: number): void;
  endRun(): void;
  kernelsOf(model: number, run: number): Uint32Array;
  labelRun(model: number, run: number, labels: Uint32Array, repeats: boolean): void;
  endProfile(model: number, warning: string): void;
  watchCallers(path: string, mayBeInUse: boolean): boolean;
  beginAlone(): boolean;
  endAlone(): void;
}

const ONLY_FIRST_RUNS = `${OPERATORS} are not named in some runs, because only the first runs of a session are profiled`;
const BRANCHES = `${ONLY_FIRST_RUNS}, and its graph has branches or loops.`;
const OTHER_KERNELS =
  `${ONLY_FIRST_RUNS}, and these could not be shown to repeat one of them. Begin with a run for each shape of ` +
  'input, all within a second and before the tracer is read.';

/** `count` is how many runs the profile holds. */
export function labelProfiledRuns(
  { modelRuns, internLabel }: { modelRuns: ModelRuns; internLabel(text: string): number },
  model: number,
  count: number,
  profile: Profile,
): void {
  const runs = Array.from({ length: count }, (_, run): MatchedRun => {
    return { profiled: true, overlaps: false, kernels: [...modelRuns.kernelsOf(model, run)] };
  });
  matchOperators({ runs, profile });
  // If two runs have the same kernels for other operators, a later run could be either.
  const operatorsByKernels = new Map<string, Set<string>>();
  for (const { kernels, operators } of runs) {
    const known = operatorsByKernels.get(kernels.join()) ?? new Set();
    if (operators) operatorsByKernels.set(kernels.join(), known.add(JSON.stringify(operators)));
  }
  runs.forEach(({ kernels, operators }, run) => {
    if (!operators) return;
    const repeats = !profile.branches && operatorsByKernels.get(kernels.join())!.size === 1;
    modelRuns.labelRun(model, run, Uint32Array.from(operators, internLabel), repeats);
  });
  modelRuns.endProfile(model, profile.branches ? BRANCHES : OTHER_KERNELS);
}
