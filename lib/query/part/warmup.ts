// Finds where a program's warm-up ends: after the first run of each kernel that it then keeps running, and after any
// slow runs that follow the first.

import { Kind } from '../../format/records';
import { isGpuWork } from '../../model/kinds';
import { LazyMap } from '../../util/lazy-map';
import type { Frame } from '../frames/frame-list';
import { EARLY_EXECUTIONS, SlowStartDetector } from '../slow-start';
import type { ZoneRow } from '../zone-row';

/** A kernel that first runs within this many submits or frames of the warm-up so far prolongs it. */
const CALM_SUBMITS = 10;
const CALM_FRAMES = 3;
/** After this many submits with nothing new, the program has settled, however seldom the next kernel runs. */
const SETTLED_SUBMITS = 32;

/** The submissions that one submit made to a queue. */
export interface Submit {
  /** Its number on the queue. */
  readonly index: number;
  readonly timeNs: number;
  readonly frame: Frame | undefined;
  /** When the queue's next submit came, or Infinity. */
  nextNs: number;
}

/** A submit that did something for the first time. */
interface FirstRun {
  readonly first: Submit;
  /** The most submits from one run of it to the next. */
  readonly period: number;
  lastSlowRun(): Submit;
}

/** The runs of one kernel on one queue. */
class Runs implements FirstRun {
  period = 0;
  #lastIndex: number;
  #detector: SlowStartDetector | undefined;
  #size: number | undefined;
  readonly #early: { submit: Submit; durationNs: number }[] = [];

  constructor(readonly first: Submit) {
    this.#lastIndex = first.index;
  }

  add(submit: Submit, durationNs: number, size: number): void {
    this.period = Math.max(this.period, submit.index - this.#lastIndex);
    this.#lastIndex = submit.index;
    (this.#detector ??= new SlowStartDetector((this.#size = size))).add(durationNs, size);
    if (size === this.#size && this.#early.length < EARLY_EXECUTIONS)
      this.#early.push({ submit, durationNs });
  }

  lastSlowRun(): Submit {
    const slowRuns = this.#detector?.slowStart()?.slowRuns ?? 0;
    const slow = this.#early.toSorted((a, b) => b.durationNs - a.durationNs).slice(0, slowRuns);
    return slow.reduce((last, { submit }) => later(last, submit), this.first);
  }
}

function later(a: Submit, b: Submit): Submit {
  return b.index > a.index ? b : a;
}

export interface QueueWarmup {
  /** The last submit of the warm-up. */
  readonly last: Submit;
  /** When each kernel first ran. It is empty if the trace does not show the queue's kernels. */
  readonly firstRunsNs: number[];
}

/** Follows the submits of one queue. */
export class WarmupDetector {
  /** By the kernel's identity, since several names may run one kernel, or else by name. */
  readonly #kernels = new LazyMap((_: string) => new Runs(this.#submit!));
  #submit: Submit | undefined;
  /** These stand in for the kernels where the trace shows none: whole submits, and those that follow a compilation. */
  #wholeSubmits: Runs | undefined;
  #submitBusyNs = 0;
  readonly #afterCompiling: Submit[] = [];
  #compilationsSeen = 0;

  /** `compilationsNs` holds the times at which the process created pipelines, and grows as the trace is read. */
  constructor(private readonly compilationsNs: readonly number[]) {}

  get hasKernels(): boolean {
    return this.#kernels.size > 0;
  }

  get submitNs(): number {
    return this.#submit?.timeNs ?? -Infinity;
  }

  beginSubmit(timeNs: number, frame: Frame | undefined): void {
    const previous = this.#submit;
    if (previous) {
      previous.nextNs = timeNs;
      (this.#wholeSubmits ??= new Runs(previous)).add(previous, this.#submitBusyNs, 0);
    }
    this.#submit = { index: (previous?.index ?? -1) + 1, timeNs, frame, nextNs: Infinity };
    this.#submitBusyNs = 0;
    const seen = this.#compilationsSeen;
    while (this.compilationsNs[this.#compilationsSeen] <= timeNs) this.#compilationsSeen++;
    if (this.#compilationsSeen > seen) this.#afterCompiling.push(this.#submit);
  }

  addZone({ name, kind, selfNs, busyNs, workgroups }: ZoneRow): void {
    this.#submitBusyNs += selfNs;
    // A copy needs no pipeline, so its first run is like any other.
    if (isGpuWork(kind) && kind !== Kind.Copy)
      this.#kernels.of(name.kernel?.identity ?? name.text).add(this.#submit!, busyNs, workgroups);
  }

  /** Returns undefined if nothing runs in more than one submit. */
  warmup(): QueueWarmup | undefined {
    const kernels = [...this.#kernels.values()];
    // A kernel that only one submit runs, such as one that sums up the results, says nothing of where a loop begins.
    const firstRuns = this.hasKernels ? kernels.filter(({ period }) => period > 0) : this.#standIns();
    if (firstRuns.length === 0) return undefined;
    let last = firstRuns[0].first;
    const halfway = (last.index + this.#submit!.index) / 2;
    for (const run of firstRuns) {
      const { index, frame } = run.first;
      // A kernel that runs once in every long iteration comes late in the first iteration too.
      const soon =
        frame && last.frame && frame.ordinal > 0
          ? frame.ordinal - last.frame.ordinal <= CALM_FRAMES
          : index - last.index <= Math.max(CALM_SUBMITS, Math.min(run.period, SETTLED_SUBMITS));
      if (soon && index <= halfway) last = later(last, run.lastSlowRun());
    }
    return { last, firstRunsNs: kernels.map(({ first }) => first.timeNs) };
  }

  #standIns(): FirstRun[] {
    if (!this.#wholeSubmits) return [];
    if (this.#afterCompiling.length === 0) return [this.#wholeSubmits];
    return this.#afterCompiling.map((first) => ({ first, period: 0, lastSlowRun: () => first }));
  }
}
