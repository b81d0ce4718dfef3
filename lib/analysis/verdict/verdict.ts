// Says what the time from the first submit to the last completion went to.

import type { NameInfo } from '../../model/catalog';
import { ByName } from '../../query/by-name';
import {
  type Cause,
  CAUSE_NAMES,
  CAUSES,
  largestCause,
  SAMPLED_CAUSES,
  zeroForEachCause,
} from '../../query/gaps/causes';
import type { Gaps } from '../../query/gaps/gaps';
import type { Reading } from '../../query/reading';
import type { WorkRow } from '../../query/work';
import { Tally } from '../../stats/tally';
import { sum } from '../../util/sum';
import { formatDuration, formatPercent, printable } from '../../util/text';
import { BusyParts } from './busy-parts';
import { Evidence } from './evidence';
import { describeFunction, type HotFunction, hotFunctions } from './hot-functions';
import { describeSpan, type Facts, ownNsOf, verdictMessage } from './message';
import { describeNativeFunction, type NativeFunction } from './native-functions';
import { WorkParts } from './work-parts';

/** A trace of one submission that is shorter than this has nothing to explain. */
const MIN_SPAN_NS = 1e6;

/** Causes and functions below this share of the time are left out of messages. */
const MIN_SHOWN_SHARE = 0.005;
const SHOWN_FUNCTIONS = 3;

export type VerdictFinding = { message: string } & (
  | { type: 'verdict'; cause: Cause; share: number; estimated?: true }
  | { type: 'causes'; spanNs: number; timesNs: Record<Cause, number> }
  | { type: 'javascript'; functions: HotFunction[] }
  | { type: 'native'; functions: NativeFunction[] }
);

export class Verdict {
  /** It must be given every gap. */
  readonly evidence = new Evidence();
  /** What the findings rest on, once they have been asked for. */
  facts: Facts | undefined;
  readonly #parts = new BusyParts();
  readonly #workParts = new WorkParts();
  /** The names under which kernels ran. */
  readonly #names = new ByName((name) => name);

  constructor(private readonly reading: Reading) {}

  addZone(zone: WorkRow): void {
    this.#parts.add(zone);
    this.#workParts.add(zone);
    if (zone.name.kernel) this.#names.of(zone);
  }

  /** There are none unless every submission was timed, as it is from the detail `submit` on. */
  findings(gaps: Gaps): VerdictFinding[] {
    const facts = (this.facts = this.#facts(gaps));
    if (!facts) return [];
    const { spanNs, timesNs } = facts;
    const cause = largestCause(timesNs);
    const estimate = SAMPLED_CAUSES.includes(cause) ? { estimated: true as const } : {};
    return [
      {
        type: 'verdict',
        cause,
        share: timesNs[cause] / spanNs,
        ...estimate,
        message: verdictMessage(cause, facts),
      },
      { type: 'causes', spanNs, timesNs, message: causesMessage(facts) },
      ...javascriptFindings(facts),
      ...nativeFindings(facts),
    ];
  }

  /** The times of several processes are added up. */
  #facts(gaps: Gaps): Facts | undefined {
    const active = [...gaps.processes.values()].filter(({ wholeSubmissions }) => wholeSubmissions > 0);
    const spanNs = sum(active.map((each) => each.spanNs));
    if (spanNs === 0 || (spanNs < MIN_SPAN_NS && sum(active.map((each) => each.wholeSubmissions)) === 1))
      return undefined;
    const idleNs = zeroForEachCause();
    for (const cause of CAUSES) idleNs[cause] = sum(active.map((each) => each.idleNs[cause]));

    const { evidence, reading } = this;
    const firstRuns = new Tally<string>();
    const compiling = new Tally<NameInfo>();
    for (const { name, compilingNs } of reading.firstRunsInPart) {
      if (!(compilingNs > 0)) continue;
      firstRuns.add(name.text, compilingNs);
      compiling.add(name, compilingNs);
    }
    const busyNs = spanNs - sum(Object.values(idleNs));
    const { summedNs } = reading.busy;
    const { uploadNs, readbackNs } = this.#parts.copies(summedNs);
    // Queues that run at once share the time that passes.
    const passed = (ns: number): number => Math.floor(ns * Math.min(1, busyNs / (summedNs || 1)));
    const firstRunsNs = passed(firstRuns.total);
    const timesNs = { ...idleNs };
    timesNs.compile += firstRunsNs;
    timesNs.upload += passed(uploadNs);
    timesNs.readback += passed(readbackNs);
    const workNs = busyNs - firstRunsNs - passed(uploadNs) - passed(readbackNs);
    const tracingNs = Math.min(Math.max(0, workNs), passed(reading.busy.tracingNs));
    timesNs.tracer += tracingNs;
    timesNs.gpu += workNs - tracingNs;

    // A pipeline often gets its label only after it was compiled.
    const labels = new Map(this.#names.all.toReversed().map(({ kernel, text }) => [kernel, text]));
    const compiled = new Tally<string>();
    for (const [{ kernel, text }, ns] of evidence.kernels.ranked())
      compiled.add(labels.get(kernel) ?? text, ns);
    for (const [name, ns] of firstRuns.ranked()) compiled.add(name, ns);
    const work = this.#parts.work().map((each) => ({
      ...each,
      // A render pass holds the first runs of its draws.
      compilingNs: Math.max(firstRuns.of(each.name), this.#workParts.compilingNs(each.name, compiling)),
    }));
    const costliest = work.sort((a, b) => ownNsOf(b) - ownNsOf(a)).at(0);
    const inner = costliest && this.#workParts.mainPart(costliest.name, ownNsOf(costliest), compiling);
    const leastNs = inner?.name ? inner.ownNs : costliest ? ownNsOf(costliest) : Infinity;
    return {
      spanNs,
      processes: active.length,
      timesNs,
      idleNs,
      evidence,
      functions: hotFunctions(evidence),
      nativeFunctions: evidence.native.hottest(),
      costliest,
      mainPart: this.#workParts.spreadPart(leastNs, compiling) ?? inner,
      workNs: sum(work.map(ownNsOf)),
      compiled,
      firstRunsNs,
      hasSamples: active.some(({ isSampled }) => isSampled),
      software: active.flatMap(({ process }) => process.devices).find((device) => device.software)?.name,
    };
  }
}

/** Those that the message of the finding `javascript` or `native` names. */
export function functionsWorthNaming<Hot extends { idleNs: number }>(
  functions: Hot[],
  spanNs: number,
): Hot[] {
  return functions.filter(({ idleNs }) => idleNs >= MIN_SHOWN_SHARE * spanNs).slice(0, SHOWN_FUNCTIONS);
}

function listFunctions<Hot extends { idleNs: number }>(
  functions: Hot[],
  spanNs: number,
  describe: (hot: Hot) => string,
): string {
  return functionsWorthNaming(functions, spanNs)
    .map((hot) => `about ${formatDuration(hot.idleNs)} in ${describe(hot)}`)
    .join('; ');
}

function javascriptFindings({ functions, spanNs }: Facts): VerdictFinding[] {
  const list = listFunctions(functions, spanNs, describeFunction);
  return list
    ? [{ type: 'javascript', functions, message: `While the GPU was idle, JavaScript spent ${list}.` }]
    : [];
}

function nativeFindings({ nativeFunctions: functions, evidence, spanNs }: Facts): VerdictFinding[] {
  const list = listFunctions(functions, spanNs, describeNativeFunction);
  const sentences = list ? [`While the GPU was idle, native code spent ${list}.`] : [];
  const { unsampled } = evidence.native;
  if (unsampled.total >= MIN_SHOWN_SHARE * spanNs)
    sentences.push(
      `The native functions behind ${formatDuration(unsampled.total)} of idle time are not named, because ${printable(unsampled.largest()!)}.`,
    );
  return sentences.length > 0 ? [{ type: 'native', functions, message: sentences.join(' ') }] : [];
}

function causesMessage(facts: Facts): string {
  const { spanNs, timesNs } = facts;
  const parts = CAUSES.filter((cause) => timesNs[cause] >= MIN_SHOWN_SHARE * spanNs)
    .sort((a, b) => timesNs[b] - timesNs[a])
    .map(
      (cause) =>
        `${CAUSE_NAMES[cause]} ${SAMPLED_CAUSES.includes(cause) ? 'about ' : ''}${formatPercent(timesNs[cause] / spanNs)}`,
    );
  return `The ${describeSpan(facts)} from the first submit to the last completion: ${parts.join(', ')}.`;
}
