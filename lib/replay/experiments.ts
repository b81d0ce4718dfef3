// Chooses the experiments that a kernel's counts call for, and runs them.

import { activeShareOf, isContended, isScattered } from '../analysis/limits/suspects';
import type { Experiment, ExperimentName, Experiments, Timing } from '../analysis/limits/types';
import { median } from '../stats/estimate';
import { compareInTurns, type Verdict } from '../stats/verdict';
import { messageOf } from '../util/errors';
import { sum } from '../util/sum';
import { printable } from '../util/text';
import type { AccessProfile } from '../wgsl/access-profile';
import type { Counts } from '../wgsl/counts';
import {
  emptyKernel,
  inStep,
  OWN_ATOMICS_BYTES,
  sideBySide,
  smallestDispatch,
  withNeighbouringAccess,
  withoutReads,
  withOwnAtomics,
} from '../wgsl/experiments';
import { Kernel, type KernelCode } from '../wgsl/kernel';
import type { Access } from '../wgsl/operations';
import type { Profile } from '../wgsl/profile';
import { count } from './count';
import type { Program } from './gpu/dispatch';
import { boundBytesOf, freeBinding, programOf } from './programs';
import { Replay } from './replay';

const EACH_MS = 150;
/** Of withoutChecks(). */
const [TURNS, TURN_MS, SAME_CLOCKS] = [4, 50, 0.15];
/** The copies side by side are enough to fill any GPU several times, and still far from its watchdog. */
const [FULL_INVOCATIONS, MIN_COPIES, MAX_COPIES, MAX_COPIES_NS] = [2 ** 22, 4, 64, 600e6];
const MAX_WORKGROUPS_IN_A_DIMENSION = 65_535;
/** A copy reads other values, and so may take other paths. It is of use if its counts stay this near the original's. */
const SAME_WORK = 0.1;
/** They bound the rounds of loops in doesSameWork(). */
const [SPARE_ROUNDS, MAX_SKEW, HARMLESS_ROUNDS] = [16, 50, 1e9];
/** With more of the lanes at work, divergence cannot account for a notable share. */
const MOSTLY_ACTIVE = 0.75;

interface Plan {
  readonly name: ExperimentName;
  readonly code: KernelCode;
  readonly scratch?: Program['scratch'];
  readonly copies?: number;
  /** The counts that must stay as they are. */
  readonly keeps: readonly (keyof Counts)[];
}

const ACCESSES = ['bytesRead', 'bytesWritten', 'workgroupBytesWritten', 'textureReads'] as const;

function plansFor({ capture }: Replay, kernel: Kernel, profile: Profile, medianNs: number): Plan[] {
  const chosen = (test: (access: AccessProfile) => boolean): Access[] =>
    kernel.source.accesses.filter((_, index) => test(profile.accesses[index]));
  const [scattered, contended, binding] = [
    chosen(isScattered),
    chosen(isContended),
    freeBinding(capture, kernel),
  ];
  const wanted = Math.max(MIN_COPIES, Math.min(MAX_COPIES, FULL_INVOCATIONS / kernel.invocations));
  const copies = Math.floor(
    Math.min(wanted, MAX_COPIES_NS / medianNs, MAX_WORKGROUPS_IN_A_DIMENSION / kernel.code.workgroups[2]),
  );
  const plans: (Plan | false)[] = [
    { name: 'smallestDispatch', code: smallestDispatch(kernel), keeps: [] },
    { name: 'emptyKernel', code: emptyKernel(kernel), keeps: [] },
    copies > 1 && {
      name: 'sideBySide',
      code: sideBySide(kernel, copies),
      copies,
      keeps: ['flops', 'atomics', ...ACCESSES],
    },
    { name: 'withoutReads', code: withoutReads(kernel), keeps: ['flops', 'integerOps', ...ACCESSES] },
    activeShareOf(profile) < MOSTLY_ACTIVE && {
      name: 'inStep',
      code: inStep(kernel),
      keeps: ['flops', 'integerOps', ...ACCESSES],
    },
    scattered.length > 0 && {
      name: 'neighbouringAccess',
      code: withNeighbouringAccess(kernel, scattered, (variable) => boundBytesOf(capture, variable)),
      keeps: ['flops', ...ACCESSES],
    },
    // A loop that tries an exchange until it succeeds does fewer flops, which is the gain.
    contended.length > 0 && {
      name: 'ownAtomics',
      code: withOwnAtomics(kernel, contended, binding),
      scratch: [{ binding, bytes: OWN_ATOMICS_BYTES }],
      keeps: ['bytesRead', 'bytesWritten'],
    },
  ];
  return plans.filter((plan) => plan !== false);
}

/** With other values a loop may never end, so a copy first runs with a limit on its loops. */
async function doesSameWork(
  replay: Replay,
  { name, code, scratch, copies = 1, keeps }: Plan,
  kernel: Kernel,
  { counts, mostRuns }: Profile,
): Promise<boolean> {
  if (keeps.length === 0) return true;
  const maxRounds = 2 * mostRuns.ofOne + SPARE_ROUNDS;
  // If a few invocations do most of the work, even that limit is too much for all of them.
  const readsOtherValues = name !== 'sideBySide' && name !== 'inStep';
  if (readsOtherValues && kernel.invocations * mostRuns.ofOne > MAX_SKEW * mostRuns.ofAll + HARMLESS_ROUNDS)
    return false;
  const { profile } = await count(replay, new Kernel(code), { scratch, maxRounds });
  // What the copy adds comes after the kernel's last line.
  const lastLine = kernel.module.lineOf({ start: Infinity });
  const own = profile.lines.filter(({ line }) => line <= lastLine);
  const isKept = (count: keyof Counts): boolean =>
    Math.abs(sum(own.map((line) => line[count])) / copies - counts[count]) <= SAME_WORK * counts[count];
  return !profile.wasCutShort && keeps.every(isKept);
}

function toExperiment({ ratio, interval }: Verdict, copies?: number): Experiment {
  return {
    ratio,
    interval: [interval[0], Math.min(interval[1], Number.MAX_SAFE_INTEGER)],
    ...(copies && { copies }),
  };
}

/**
 * Dawn takes the toggle only for a whole instance, so this needs a host of its own. The two hosts take turns. A turn counts
 * if the smallest dispatch takes as long in both, which shows that the GPU's clocks were alike.
 */
async function withoutChecks(
  replay: Replay,
  kernel: Kernel,
  { counts }: Profile,
): Promise<Experiment | undefined> {
  const unchecked = new Replay(replay.startHost, replay.stored, { toggles: ['disable_robustness'] });
  const programs = [kernel.code, smallestDispatch(kernel)].map((code) => programOf(replay.capture, code));
  try {
    if (counts.atomics === 0 && (await unchecked.checkOriginal()).level === 'differs') return undefined;
    const ratios = [];
    for (let turn = 0; turn < TURNS; turn++) {
      const [before, after] = [
        await replay.time(programs, TURN_MS, 3),
        await unchecked.time(programs, TURN_MS, 3),
      ];
      const [ratio, ofSmallest] = after.map(({ medianNs }, index) => medianNs / before[index].medianNs);
      if (Math.abs(ofSmallest - 1) <= SAME_CLOCKS) ratios.push(ratio);
    }
    return ratios.length > 1
      ? { ratio: median(ratios), interval: [Math.min(...ratios), Math.max(...ratios)] }
      : undefined;
  } finally {
    await unchecked.close();
  }
}

/**
 * `timing` is the kernel's own. The result has a better one, from among the experiments: a GPU that has been idle may run a
 * first measurement at a low clock. An experiment that fails costs only itself, and adds a warning.
 */
export async function runExperiments(
  replay: Replay,
  kernel: Kernel,
  profile: Profile,
  timing: Timing,
  warnings: string[],
): Promise<{ experiments: Experiments; timing: Timing }> {
  const experiments: Experiments = {};
  const attempt = <T>(what: string, promise: Promise<T>): Promise<T | void> =>
    promise.catch(
      (error: unknown) =>
        void warnings.push(`The experiment ${what} failed: ${printable(messageOf(error))}.`),
    );
  const valid: Plan[] = [];
  for (const plan of plansFor(replay, kernel, profile, timing.medianNs))
    if (await attempt(plan.name, doesSameWork(replay, plan, kernel, profile))) valid.push(plan);

  const programs = [kernel.code, ...valid.map(({ code }) => code)].map((code, index) =>
    programOf(replay.capture, code, valid[index - 1]?.scratch),
  );
  const [original = timing, ...timings] =
    (await attempt('with all the copies', replay.time(programs, EACH_MS))) ?? [];
  timings.forEach((each, index) => {
    // A timer may be too coarse for an empty kernel.
    const verdict = each.medianNs > 0 ? compareInTurns(original, each, 0) : undefined;
    if (verdict) experiments[valid[index].name] = toExperiment(verdict, valid[index].copies);
  });
  // Without the checks, an index past the end of a buffer could reach anything.
  const hasChecks = !replay.capture.origin.dawnFlags.some((flag) => /^enable.*disable_robustness/.test(flag));
  const unchecked =
    hasChecks &&
    profile.overruns.length === 0 &&
    !profile.hasUnknownAddresses &&
    (await attempt('withoutChecks', withoutChecks(replay, kernel, profile)));
  return {
    experiments: { ...experiments, ...(unchecked && { withoutChecks: unchecked }) },
    timing: original,
  };
}
