// Checks that the inputs of a diff can be compared, and chooses what their times are added up over.

import { formatDuration, formatPercent, printable } from '../../util/text';
import { mismatch } from '../../stats/verdict';
import { mean } from '../../stats/estimate';
import { commonKeys, type DiffInput, listOf, type Basis, type TraceFacts } from './input';

/** By default, frames are compared if they hold at least this share of each trace's GPU time. */
const MIN_SHARE_IN_FRAMES = 0.5;
/** A warning says so if more than this share is left out. */
const NOTED_SHARE_OUTSIDE = 0.1;

const SOFTWARE_DRIVER =
  "A software driver's times follow the load of the machine, and one trace for each side cannot show that. Use " +
  '"gpu-tracer compare".';

function shareInFrames({ trace }: DiffInput): number {
  return trace ? (trace.totalNs.frame * trace.frames) / trace.totalNs.program : 0;
}

export function chooseBasis(inputs: DiffInput[]): Basis {
  if (inputs.some(({ trace }) => trace?.hasRowsOfFrames)) return 'program';
  if (inputs.some(({ trace }) => trace?.isCut)) return 'frame';
  return inputs.every((input) => shareInFrames(input) >= MIN_SHARE_IN_FRAMES) ? 'frame' : 'program';
}

type Trace = TraceFacts & { title: string; detail: string };
type Fault = [test: (trace: Trace) => boolean, fault: string, advice: string];

const tracesOf = (inputs: DiffInput[]): Trace[] =>
  inputs.flatMap(({ title, trace, conditions: { detail } }) => (trace ? [{ title, detail, ...trace }] : []));

function firstFault(traces: Trace[], faults: Fault[]): string | undefined {
  for (const [test, fault, advice] of faults) {
    const faulty = traces.find(test);
    if (faulty) return `${faulty.title} ${fault}, so the comparison cannot be trusted. ${advice}`;
  }
  return undefined;
}

/** Says which of these inputs lacks some of the work that is to be compared, if one does. */
export function whyIncomplete(inputs: DiffInput[], per: Basis): string | undefined {
  const traces = tracesOf(inputs);
  const someEnded = traces.some(({ ended }) => ended);
  return firstFault(traces, [
    [({ damaged }) => damaged, 'is damaged', 'Trace the program again.'],
    [({ partlyRead }) => partlyRead, 'is cut short, or partly of a newer format', 'Trace the program again.'],
    [
      ({ frames, totalNs }) => per === 'frame' && (frames === 0 || totalNs.frame === 0),
      'has no GPU work in a whole frame',
      'Call tracer.frame() after each iteration, or use --per program.',
    ],
    [
      ({ isCut }) => per === 'program' && isCut === true,
      'was ended while it still drew frames',
      'Say when it is done with --until, or compare its frames.',
    ],
    [
      ({ reachedSizeLimit }) => per === 'program' && reachedSizeLimit,
      'lacks the work that did not fit its size limit',
      'Raise --max-size, or mark frames with tracer.frame().',
    ],
    [
      ({ ended }) => per === 'program' && someEnded && !ended,
      'may lack its last work, since a process in it did not end as those of the other traces did',
      'Let the program finish, and trace it again.',
    ],
  ]);
}

/** Says why the times of these inputs cannot be trusted to show a change, if they cannot. */
export function whyUntrusted(inputs: DiffInput[], per: Basis, thresholdPercent: number): string | undefined {
  const traces = tracesOf(inputs);
  return (
    whyIncomplete(inputs, per) ??
    firstFault(traces, [
      [
        ({ tooRounded }) => tooRounded,
        'has timestamps that WebGPU rounded, and work too short for them',
        'Turn rounding off, as "gpu-tracer report" says of it.',
      ],
      [
        ({ detail }) => detail !== traces[0].detail,
        `has another detail than ${traces[0]?.title}: the details are ${listOf(traces.map(({ detail }) => `"${detail}"`))}`,
        'Trace both with the same --detail.',
      ],
      [
        ({ untimed, totalNs }) => untimed.lostNs > (totalNs.program * thresholdPercent) / 100,
        'lacks the time of work that was not timed',
        'The warnings say how to time it.',
      ],
    ])
  );
}

/** Refuses an input that seems to be of another program than the first of its side. */
export function whyMixed([first, ...others]: DiffInput[]): string | undefined {
  // Every program has copies.
  const keys = [...first.rows].flatMap(([key, { kind }]) => (kind === 'copy' ? [] : [key]));
  const stray = keys.length > 0 ? others.find(({ rows }) => !keys.some((key) => rows.has(key))) : undefined;
  return (
    stray &&
    `${stray.title} and ${first.title} have no kernel, zone or measurement in common. All the files of one side must ` +
      'be of the same program.'
  );
}

/** Refuses a measurement that has lost its GPU work, and files in which no common measurement has any. */
export function whyUnmeasured(inputs: DiffInput[]): string | undefined {
  if (inputs[0].trace) return undefined;
  const lacking = (name: string): DiffInput[] => inputs.filter(({ rows }) => rows.get(name)!.medianNs === 0);
  const names = commonKeys(inputs);
  const measured = names.filter((name) => lacking(name).length < inputs.length);
  const name = (measured.length > 0 ? measured : names).find((name) => lacking(name).length > 0);
  if (name === undefined) return undefined;
  return `"${printable(name)}" has no GPU time in ${lacking(name)[0].title}, so it cannot be compared. Check that its iteration submits work.`;
}

function basisWarnings(inputs: DiffInput[], per: Basis): string[] {
  const least = inputs.reduce((share, input) => Math.min(share, shareInFrames(input)), 1);
  if (per === 'frame' && 1 - least > NOTED_SHARE_OUTSIDE) {
    return [
      `Up to ${formatPercent(1 - least)} of a trace's GPU time lies before its first frame or after its last, and is ` +
        'not in the total. Use --per program to include it.',
    ];
  }
  const frames = new Set(inputs.map(({ trace }) => trace?.frames ?? 0));
  if (per === 'frame' || frames.size === 1) return [];
  const counts = `${Math.min(...frames)} to ${Math.max(...frames)}`;
  return [`The traces have ${counts} frames, but the total is of all their work and not of one frame.`];
}

function compilingWarnings(before: DiffInput[], after: DiffInput[]): string[] {
  const [a, b] = [before, after].map((side) => mean(side.map(({ trace }) => trace?.compilingNs ?? 0)));
  if (a + b === 0) return [];
  return [
    `This driver compiles a kernel in its first run. That took about ${formatDuration(a)} before and ${formatDuration(b)} ` +
      'after, and is left out of the times.',
  ];
}

export function conditionWarnings(before: DiffInput[], after: DiffInput[], per: Basis): string[] {
  const conditionOf = (side: DiffInput[], what: keyof DiffInput['conditions']): string =>
    listOf(side.map(({ conditions }) => conditions[what]));
  const own = (side: DiffInput[], label: string): string[] =>
    [...new Set(side.flatMap(({ warnings }) => warnings))].map((text) => `(${label}) ${text}`);
  return [
    ...(['device', 'driver', 'detail'] as const).flatMap((what) =>
      mismatch(what, conditionOf(before, what), conditionOf(after, what)),
    ),
    ...basisWarnings([...before, ...after], per),
    ...(before.length + after.length === 2 && after[0].trace?.software ? [SOFTWARE_DRIVER] : []),
    ...compilingWarnings(before, after),
    ...own(before, 'before'),
    ...own(after, 'after'),
  ];
}
