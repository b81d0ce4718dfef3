// Decides which operator each dispatch of a session belongs to. Wherever there is doubt, a run gets no operators.

import type { Profile, ProfiledDispatch } from './profile';
import type { Run } from './sessions';

export type MatchedRun = Pick<Run, 'profiled' | 'shapes' | 'kernels' | 'overlaps' | 'operators'>;

/** Splits a profile wherever a node comes again, which starts a run unless the graph has loops or unnamed nodes. */
function splitAtRepeats(dispatches: ProfiledDispatch[]): ProfiledDispatch[][] {
  const lists: ProfiledDispatch[][] = [[]];
  const seen = new Set<string>();
  dispatches.forEach((dispatch, index) => {
    if (seen.has(dispatch.operator) && dispatches[index - 1].operator !== dispatch.operator) {
      lists.push([]);
      seen.clear();
    }
    seen.add(dispatch.operator);
    lists.at(-1)!.push(dispatch);
  });
  return lists;
}

/** The profile's dispatches for each of `runs`. The profile itself does not say where a run ends. */
function splitByRun(dispatches: ProfiledDispatch[], runs: MatchedRun[]): ProfiledDispatch[][] | undefined {
  const traced = runs.reduce((sum, { kernels }) => sum + kernels.length, 0);
  if (traced === dispatches.length && !runs.some(({ overlaps }) => overlaps)) {
    let at = 0;
    return runs.map(({ kernels }) => dispatches.slice(at, (at += kernels.length)));
  }
  // Some runs are missing from the trace, as with --delay.
  const lists = splitAtRepeats(dispatches);
  return lists.length === runs.length ? lists : undefined;
}

/** Whether the counts agree, and each pipeline of the profile is always the same kernel of the trace. */
function agrees(
  list: ProfiledDispatch[],
  { kernels, overlaps }: MatchedRun,
  kernelOf: Map<string, number>,
): boolean {
  if (overlaps || list.length !== kernels.length) return false;
  const added = new Map<string, number>();
  for (const [index, { pipeline }] of list.entries()) {
    if ((kernelOf.get(pipeline) ?? added.get(pipeline) ?? kernels[index]) !== kernels[index]) return false;
    added.set(pipeline, kernels[index]);
  }
  added.forEach((kernel, pipeline) => kernelOf.set(pipeline, kernel));
  return true;
}

/** Sets the `operators` of each run that can be matched. */
export function matchOperators({
  runs,
  profile,
}: {
  runs: MatchedRun[];
  profile: Profile | undefined;
}): void {
  const profiled = runs.filter((run) => run.profiled);
  const lists = profile && splitByRun(profile.dispatches, profiled);
  if (!lists) return;
  const kernelOf = new Map<string, number>();
  const assign = (run: MatchedRun, list: ProfiledDispatch[] | undefined): void => {
    if (list && agrees(list, run, kernelOf)) run.operators = list.map(({ operator }) => operator);
  };

  const byKernels = new Map<string, ProfiledDispatch[]>();
  const byShapes = new Map<number | undefined, ProfiledDispatch[]>();
  profiled.forEach((run, index) => {
    assign(run, lists[index]);
    if (run.operators) byKernels.set(run.kernels.join(), lists[index]);
    byShapes.set(run.shapes, lists[index]);
  });
  // Without branches, every run executes the same nodes in the same order. So a later run repeats a profiled one if it
  // has the same kernels, or inputs of the same shapes.
  if (profile.branches) return;
  for (const run of runs) {
    if (!run.profiled) assign(run, byKernels.get(run.kernels.join()) ?? byShapes.get(run.shapes));
  }
}
