// Advice from the causes of the verdict, for the time that no rule of waste explains.

import { INDIRECT_CHECK } from '../../model/launch';
import { describePlace } from '../../model/place-names';
import { type Cause, CAUSE_NAMES, CAUSES, SAMPLED_CAUSES } from '../../query/gaps/causes';
import { isUnnamedKernel } from '../../query/row-names';
import { siteAt } from '../../query/sites';
import { sum } from '../../util/sum';
import { formatPercent, shortName } from '../../util/text';
import { describeUnknown, type Facts, ownNsOf, REMEDIES } from '../verdict/message';
import { type Advice, type Context, NOTABLE_SHARE } from './types';

/** Time without a known cause is listed only from this share on, because nothing but a closer look follows from it. */
const NOTABLE_UNKNOWN_SHARE = 0.2;

/** With the rest of its message and a place, this fills a line of the first screen. */
const MAX_SUBJECT_LENGTH = 36;

/** A cause is left out if this waste explains half of it. */
const EXPLAINED_BY: Partial<Record<Cause, Advice['type'][]>> = {
  compile: ['rebuilt', 'lateCompile'],
  upload: ['repeatedUpload'],
  readback: ['roundTrip', 'blockingCall'],
};

const WHAT: Partial<Record<Cause, string>> = {
  compile: 'compiling kernels',
  readback: 'waiting for results',
  upload: 'uploading data',
  allocation: 'allocating GPU memory',
  submit: 'submitting work',
  recording: 'recording commands',
  sleep: 'the GPU is idle while the program sleeps or waits for I/O',
  display: 'the program keeps up with the display, and waits for it',
  cpu: 'the GPU is idle while code runs on the CPU',
  waiting: 'the GPU is idle while the host waits for I/O, a timer or a thread',
};

const SPEED_UP = 'Make it faster, or run it less often or on less data.';
const DISPATCH_DIRECTLY = 'Dispatch directly wherever the host knows the size.';
const WARM_UP = 'Run each kernel once, before the work that must be fast.';
const CREATE_EARLY = 'Create each once, ahead of its use. If a library creates them, warm it up first.';
const LARGER_STEPS = 'Give each step more work, such as a larger batch.';

/** For the calls that no line of the program made, which its author can change only from outside. */
const REMEDIES_FROM_OUTSIDE: Partial<Record<Cause, string>> = {
  upload: 'If that is loading, it is paid once. Otherwise keep data on the GPU.',
  allocation: 'If that is loading, it is paid once. Otherwise reuse what is allocated.',
  compile: CREATE_EARLY,
  readback: LARGER_STEPS,
  submit: LARGER_STEPS,
  recording: LARGER_STEPS,
};

const asSentence = (text: string): string => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** As in "heavy in shadows" for a draw, or "MatMul in layer3" for a zone. The work is left out if it adds nothing, or too much. */
function describePart(part: string, isDraw: boolean, work: string): string {
  const both = isDraw ? `${part} in ${work}` : `${work} in ${part}`;
  const workTells = !isUnnamedKernel(work) && !part.startsWith(`${work} `);
  return shortName(workTells && both.length <= MAX_SUBJECT_LENGTH ? both : part);
}

function kernelAdvice(
  { costliest, mainPart, workNs, timesNs }: Facts,
  { launches, findings }: Context,
): Advice[] {
  if (!costliest || !(ownNsOf(costliest) > 0)) return [];
  const { name, estimated } = costliest;
  const [subject, ownNs] = mainPart?.name
    ? [
        mainPart.isSpread ? shortName(mainPart.name) : describePart(mainPart.name, mainPart.isDraw, name),
        mainPart.ownNs,
      ]
    : [shortName(name), ownNsOf(costliest)];
  const share = Math.min(1, ownNs / workNs);
  const measured = findings.filter((each) => each.type === 'kernelLimit').find((each) => each.name === name);
  return [
    {
      type: 'gpu',
      message: `${subject} is ${estimated ? 'about ' : ''}${formatPercent(share)} of the kernels' time`,
      remedy: name === INDIRECT_CHECK ? DISPATCH_DIRECTLY : (measured?.limit.remedy ?? SPEED_UP),
      gainNs: share * Math.min(workNs, timesNs.gpu),
      atMost: true,
      ...(estimated && { estimated }),
      kernel: name,
      ...(mainPart?.line
        ? siteAt(mainPart.line)
        : launches.of(name, mainPart?.isDraw ? mainPart.name : undefined)),
    },
  ];
}

/** Only the calls that have a stack are named. The others are a driver's, which the program did not write. */
function whereOf(
  cause: Cause,
  { evidence, functions: [hot], compiled, firstRunsNs, timesNs, nativeFunctions, hasSamples }: Facts,
): Partial<Advice> {
  const what = WHAT[cause] ?? `the GPU is idle during ${CAUSE_NAMES[cause]}`;
  if (cause === 'javascript' && hot) {
    const place =
      hot.caller ??
      ((hot.hottestLine ?? hot.line) === hot.line ? hot : { file: hot.file, line: hot.hottestLine! });
    const most = hot.idleNs > timesNs.javascript / 2 ? 'mostly' : 'most of all';
    return {
      message: `${what}, ${most} ${hot.function ? shortName(hot.function) : describePlace(hot, hot.hottestLine)}`,
      ...siteAt(place),
    };
  }
  if (cause === 'cpu') {
    const named = nativeFunctions.find((each) => each.function && each.idleNs >= timesNs.cpu / 10);
    const message = named ? `${what}, most of all ${shortName(named.function!)}` : what;
    return hasSamples
      ? { message }
      : { message, remedy: 'To see which functions those are, run with --cpu.' };
  }
  const [name, calls] =
    [...evidence.calls(cause)]
      .filter(([, { callers }]) => callers.total > 0)
      .sort((a, b) => b[1].ns - a[1].ns)[0] ?? [];
  const kernel = cause === 'compile' ? compiled.largest() : undefined;
  const site = siteAt(calls?.callers.largest());
  if (kernel !== undefined) {
    const longest = `${shortName(kernel)} the longest`;
    return firstRunsNs > timesNs.compile / 2
      ? { message: `compiling in first runs, ${longest}`, remedy: WARM_UP, kernel }
      : { message: `${what}, ${longest}`, remedy: CREATE_EARLY, kernel, ...site };
  }
  if (calls && calls.ns >= timesNs[cause] / 4) return { message: `${what}, in ${shortName(name)}`, ...site };
  // Threads that take turns wait for each other once in each step.
  const takesTurns = cause === 'waiting' && evidence.handedOverNs >= timesNs.waiting / 2;
  const remedy = takesTurns ? LARGER_STEPS : REMEDIES_FROM_OUTSIDE[cause];
  return { message: what, ...(remedy && { remedy }) };
}

function adviceOf(cause: Cause, facts: Facts): Advice[] {
  const { spanNs, timesNs, evidence, hasSamples } = facts;
  const figures = { gainNs: timesNs[cause], atMost: true as const };
  if (cause === 'gpu' || cause === 'tracer' || cause === 'untimed') return [];
  if (cause === 'unknown') {
    if (timesNs.unknown < NOTABLE_UNKNOWN_SHARE * spanNs) return [];
    const remedy = describeUnknown(evidence.unknown.largest() ?? 'unsampled', hasSamples);
    return [
      {
        type: cause,
        message: 'the GPU is idle, for a reason that the trace does not show',
        remedy,
        ...figures,
      },
    ];
  }
  const estimate = SAMPLED_CAUSES.includes(cause) && { estimated: true as const };
  return [
    {
      type: cause,
      message: '',
      remedy: asSentence(REMEDIES[cause]),
      ...figures,
      ...estimate,
      ...whereOf(cause, facts),
    },
  ];
}

export function causeAdvice(facts: Facts, waste: readonly Advice[], context: Context): Advice[] {
  const explains = (advice: Advice, each: Advice): boolean =>
    advice.type === 'gpu'
      ? each.kernel === advice.kernel
      : (EXPLAINED_BY[advice.type as Cause]?.includes(each.type) ?? false);
  const hasSameLine = (advice: Advice, each: Advice): boolean =>
    advice.type !== 'gpu' &&
    advice.line !== undefined &&
    each.line === advice.line &&
    each.file === advice.file;
  const isExplained = (advice: Advice): boolean =>
    waste.some((each) => explains(advice, each) && hasSameLine(advice, each)) ||
    sum(waste.map((each) => (explains(advice, each) ? (each.gainNs ?? 0) : 0))) >= advice.gainNs! / 2;
  return [...kernelAdvice(facts, context), ...CAUSES.flatMap((cause) => adviceOf(cause, facts))].filter(
    (advice) => advice.gainNs! >= NOTABLE_SHARE * facts.spanNs && !isExplained(advice),
  );
}
