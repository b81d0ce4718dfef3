// Puts a verdict into words: what the time went to, where, the most that could be gained, and the usual remedy.

import { DropReason } from '../../format/records';
import { formatBytes, formatCounted, formatDuration, formatPercent, shortName } from '../../util/text';
import { type Cause, CAUSE_NAMES, largestCause, SAMPLED_CAUSES } from '../../query/gaps/causes';
import type { Evidence } from './evidence';
import { describeLine, describePlace } from '../../model/place-names';
import type { NamedWork } from './busy-parts';
import { describeFunction, type HotFunction } from './hot-functions';
import { describeNativeFunction, type NativeFunction } from './native-functions';
import type { MainPart } from './work-parts';
import type { Tally } from '../../stats/tally';

/** If at least this share of the time has no known cause or was not seen, the message says why. */
const NOTABLE_UNKNOWN_SHARE = 0.1;

export interface Facts {
  spanNs: number;
  /** How many processes' times are added up in it. */
  processes: number;
  timesNs: Record<Cause, number>;
  /** The part of each of those that lies in gaps. */
  idleNs: Record<Cause, number>;
  evidence: Evidence;
  functions: HotFunction[];
  /** Those of the causes `cpu` and `recording`, on threads that have no samples of JavaScript. */
  nativeFunctions: NativeFunction[];
  /** The work that took longest apart from compiling, and how much of its total was compiling in first runs. */
  costliest: (NamedWork & { compilingNs: number }) | undefined;
  /** The draw or the zone that has most of its time. */
  mainPart: MainPart | undefined;
  /** The sum of ownNsOf() for all work. Estimates may make it more than the GPU was busy. */
  workNs: number;
  /** The time of compiling, by the kernel's name. */
  compiled: Tally<string>;
  /** The part of the time of compiling that lies in first runs. */
  firstRunsNs: number;
  hasSamples: boolean;
  /** The name of a software driver that ran some of the work. */
  software: string | undefined;
}

/** The time of some work without what compiling and timestamps added. */
export const ownNsOf = ({ totalNs, compilingNs, timestampNs }: NonNullable<Facts['costliest']>): number =>
  totalNs - compilingNs - timestampNs;

const WHAT: Record<Cause, string> = {
  gpu: "The GPU's own work takes",
  compile: 'Compiling and loading kernels takes',
  readback: "Waiting for the GPU's results, which leaves it nothing to do, takes",
  upload: 'Uploading data takes',
  allocation: 'Allocating and freeing GPU memory takes',
  submit: 'The GPU waits while the driver submits or launches its work, for',
  javascript: 'The GPU waits for JavaScript for',
  gc: 'The GPU waits for garbage collection for',
  sleep: 'The GPU waits while the program sleeps, on timers, I/O or its other threads, for',
  display: 'The GPU waits for the display for',
  untimed: 'GPU work that has no time takes up to',
  tracer: 'Tracing itself takes',
  unknown: 'The GPU is idle, for a reason that the trace does not show, for',
  recording: 'The GPU waits while its commands are recorded, for',
  cpu: 'The GPU waits for code that runs on the CPU for',
  waiting:
    'The GPU waits for a thread that is itself waiting, on another thread, a timer, I/O or a free core, for',
};

export const REMEDIES: Record<Exclude<Cause, 'gpu' | 'untimed' | 'tracer' | 'unknown'>, string> = {
  compile: 'create each pipeline or module once, ahead of its use, and reuse it',
  readback: 'submit more work before you wait, or read results back less often',
  upload: 'keep data on the GPU, and upload only what has changed',
  allocation: 'create buffers and textures once, and reuse them',
  submit: 'put more work in each call: fewer submits, larger kernels, or a graph of them',
  javascript: 'make that code faster, or run it while the GPU works',
  gc: 'make fewer objects, and reuse arrays',
  sleep: 'shorten those waits, or submit work before them',
  display: 'that is no fault. To run faster than the display, choose a present mode that does not wait',
  recording:
    'record fewer commands, with larger kernels or batches, or record them once and submit them again',
  cpu: 'make that code faster, or run it while the GPU works',
  waiting: 'shorten those waits, or submit more work in each step',
};

const ADD_CPU =
  'For a Node program or a page, run --cpu tells JavaScript, garbage collection and sleep apart, and names the functions.';

const ADD_CPU_FOR_NAMES = 'To see which functions ran meanwhile, run with --cpu.';

const WHY_UNKNOWN = {
  unsampled: 'The samples of JavaScript do not cover that time.',
  native:
    'The work is submitted by a thread that has no samples. It runs native code, so use a profiler such as perf.',
  runtime:
    'The program was inside Node or a native addon, so use a native profiler, such as perf, to see what it does.',
  mixed:
    'The thread that submitted next both ran and waited around that time, and its CPU clock does not say which came first.',
  submitted:
    'Its work had been submitted, and was waiting for something else, such as a semaphore, another process, or a browser that compiles its pipelines.',
};

const UNTIMED_WORK: Partial<Record<DropReason, string>> = {
  [DropReason.OnlyPasses]:
    "The GPU had copies or uploads to run, which WebGPU's timestamps cannot time. Outside a page the Vulkan layer can, with --api vulkan.",
  [DropReason.UnknownLaunch]: 'That is work launched by the GPU itself, of which the driver gives no record.',
};

const quote = (name: string): string => `"${shortName(name)}"`;

/** As in ": 1.20 s for 200 calls of mapAsync (app.mjs:48)". */
function describeCalls(cause: Cause, { evidence, timesNs, idleNs }: Facts): string {
  const [largest] = [...evidence.calls(cause)].sort((a, b) => b[1].ns - a[1].ns);
  const copiesNs = timesNs[cause] - idleNs[cause];
  const copies =
    cause !== 'compile' && copiesNs >= timesNs[cause] / 10
      ? `${formatDuration(copiesNs)} in the GPU's copies`
      : '';
  if (!largest) return copies && `: ${copies}`;
  const [name, { ns, count, bytes, callers }] = largest;
  const caller = callers.largest();
  const details = [
    caller && describeLine(caller),
    cause !== 'readback' && bytes > 0 && formatBytes(bytes),
  ].filter(Boolean);
  const calls = `${formatDuration(ns)} for ${formatCounted(count, 'call')} of ${shortName(name)}`;
  return `: ${calls}${details.length > 0 ? ` (${details.join(', ')})` : ''}${copies && `, and ${copies}`}`;
}

function describeCompiling(facts: Facts): string {
  const { compiled, evidence, firstRunsNs, timesNs } = facts;
  const kernel = compiled.largest();
  const parts = [describeCalls('compile', facts).slice(2)];
  if (firstRunsNs >= timesNs.compile / 10)
    parts.push(`${formatDuration(firstRunsNs)} in first runs, where this driver compiles`);
  const which =
    evidence.pipelines > 1 ? `Of ${formatCounted(evidence.pipelines, 'pipeline')}, those of` : 'That of';
  const text = parts.filter(Boolean).join(', and ');
  return (text && `: ${text}`) + (kernel === undefined ? '' : `. ${which} ${quote(kernel)} cost the most`);
}

function describeWhere(cause: Cause, facts: Facts): string {
  if (cause === 'compile') return describeCompiling(facts);
  const [other, otherNs = 0] = facts.evidence.duringSleep.ranked().at(0) ?? [];
  const asleepNs = facts.timesNs.sleep + facts.timesNs.waiting;
  if ((cause === 'sleep' || cause === 'waiting') && other && otherNs >= asleepNs / 4)
    return `. It may be waiting for another thread, which spent ${formatDuration(otherNs)} of that in ${describePlace(other)}`;
  if (cause === 'waiting' && facts.evidence.handedOverNs >= asleepNs / 2)
    return ". Several threads take turns to submit, as those of Node's pool do, so it may be the time to get from one to the next";
  if (cause === 'cpu' || cause === 'recording') {
    const [native] = facts.nativeFunctions;
    return native
      ? `. The hottest native code is ${describeNativeFunction(native)}, with about ${formatDuration(native.idleNs)}`
      : '';
  }
  const [hottest] = facts.functions;
  if (cause !== 'javascript') return describeCalls(cause, facts);
  return hottest ? `: ${formatDuration(hottest.idleNs)} in ${describeFunction(hottest)}` : '';
}

function gpuSentences({ costliest, workNs, timesNs, spanNs }: Facts): string {
  const host = `Faster host code could gain at most ${formatDuration(spanNs - timesNs.gpu - timesNs.tracer)}`;
  if (!costliest || ownNsOf(costliest) <= 0)
    return `. ${host}. To see which kernel to speed up, trace with the detail "dispatch".`;
  const { name, totalNs, compilingNs, estimated } = costliest;
  const isScaled = estimated && workNs > timesNs.gpu;
  const ownNs = ownNsOf(costliest) * (isScaled ? timesNs.gpu / workNs : 1);
  const [own, total] = [ownNs, totalNs].map(formatDuration);
  const added = compilingNs > 0 ? 'compiling in its first run' : 'its timestamps';
  const why = isScaled ? 'as if every run had been timed' : `with ${added}`;
  const inTable = own === total ? '' : `, which is ${total} in the table, ${why}`;
  // Its runs may have overlapped.
  const gain = ownNs > timesNs.gpu ? formatDuration(timesNs.gpu) : 'That';
  return (
    `: ${estimated ? 'about ' : ''}${own} in ${quote(name)}${inTable}. ${inTable && gain === 'That' ? own : gain} is the most to gain by ` +
    'making it faster, or by running it less often or on less data.'
  );
}

export function describeUnknown(why: keyof typeof WHY_UNKNOWN, hasSamples: boolean): string {
  return why === 'unsampled' && !hasSamples ? ADD_CPU : WHY_UNKNOWN[why];
}

export function describeUntimed(reason = DropReason.None): string {
  return UNTIMED_WORK[reason] ?? 'Some submissions have no time, so the GPU may have been busy with those.';
}

function whyUnknown({ evidence, hasSamples }: Facts): string {
  return describeUnknown(evidence.unknown.largest() ?? 'unsampled', hasSamples);
}

function unknownSentences(facts: Facts): string {
  const { timesNs, spanNs } = facts;
  const known = largestCause({ ...timesNs, untimed: 0, tracer: 0, unknown: 0 });
  return `. ${whyUnknown(facts)} The largest known part is ${CAUSE_NAMES[known]}, at ${formatPercent(timesNs[known] / spanNs)}.`;
}

export function describeSpan({ spanNs, processes }: Facts): string {
  return formatDuration(spanNs) + (processes > 1 ? ` (the sum of ${processes} processes)` : '');
}

export function verdictMessage(cause: Cause, facts: Facts): string {
  const { timesNs, spanNs, software } = facts;
  const about = SAMPLED_CAUSES.includes(cause) ? 'about ' : '';
  const whyUntimed = describeUntimed(facts.evidence.untimed.largest());
  let text = `${WHAT[cause]} ${about}${formatPercent(timesNs[cause] / spanNs)} of ${describeSpan(facts)}`;
  if (cause === 'tracer') {
    const ofProgram = verdictMessage(largestCause({ ...timesNs, tracer: -1 }), facts);
    return `${text}, which is no fault of the program's. ${ofProgram}`;
  }
  if (cause === 'gpu') text += gpuSentences(facts);
  else if (cause === 'unknown') text += unknownSentences(facts);
  else if (cause === 'untimed') text += `. ${whyUntimed}`;
  else
    text += `${describeWhere(cause, facts)}. To gain at most ${formatDuration(timesNs[cause])}, ${REMEDIES[cause]}.`;

  if ((cause === 'cpu' || cause === 'waiting') && !facts.hasSamples) text += ` ${ADD_CPU_FOR_NAMES}`;
  if (cause !== 'unknown' && timesNs.unknown >= NOTABLE_UNKNOWN_SHARE * spanNs)
    text += ` Another ${formatPercent(timesNs.unknown / spanNs)} is idle for an unknown reason. ${whyUnknown(facts)}`;
  if (cause !== 'untimed' && timesNs.untimed >= NOTABLE_UNKNOWN_SHARE * spanNs)
    text += ` Up to ${formatPercent(timesNs.untimed / spanNs)} is GPU work that has no time. ${whyUntimed}`;
  if (software !== undefined)
    text += ` These times are from a software driver, ${shortName(software)}, and tell little about a GPU.`;
  return text;
}
