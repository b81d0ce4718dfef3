// Says what tracing cost the traced program, from what each queue's submissions report.

import type { Catalog, QueueCost, Slowdown, Track } from '../model/catalog';
import { hasTracersTimestamps } from '../model/capabilities';
import type { TracingCost } from '../model/types';
import { sum } from '../util/sum';
import { formatCount, formatDuration, formatPercent, printable } from '../util/text';

/** From this share on, a limit on the overhead is worth suggesting. */
const NOTABLE_SHARE = 0.08;
/** The limit that is suggested, in per cent. */
const SUGGESTED_LIMIT = 2;
/** With fewer timestamps for each submission, a limit finds little to leave out. */
const MIN_TIMESTAMPS_TO_SAMPLE = 3;
/** Timestamps of unknown cost, as on a queue for uploads, are mentioned from this share of all on. */
const NOTABLE_UNMEASURED_SHARE = 0.05;
/** The cost under a limit is given apart if it differs by this much from that of the whole run. */
const NOTABLE_DIFFERENCE = 0.01;

const DRIVERS_COST =
  "That leaves out what the driver's own profiling adds to each launch, which cannot be measured from inside the program.";
const HIDDEN_COST =
  "That leaves out the tracer's start, and its effect on caches, garbage collection and the driver's own threads, which " +
  'cannot be measured from inside the program.';

const newShareOf = ({ submissions, repeatedSubmissions }: QueueCost): number =>
  1 - repeatedSubmissions / (submissions || 1);

function sumOf(queues: readonly QueueCost[], valueOf: (queue: QueueCost) => number): number {
  return sum(
    queues.map((queue) =>
      queue.repeatedSubmissions ? Math.round(valueOf(queue) * newShareOf(queue)) : valueOf(queue),
    ),
  );
}

/** It counts only the queues on which the cost was measured, and is null if there are none. */
function timestampsNsOf(queues: readonly QueueCost[]): number | null {
  const measured = queues.filter(({ gpuNs, timestampNs }) => (gpuNs ?? timestampNs) !== undefined);
  return measured.length > 0
    ? sumOf(measured, ({ gpuNs, timestamps, timestampNs }) => gpuNs ?? timestamps * timestampNs!)
    : null;
}

function spanOf(catalog: Catalog): number {
  const spans = new Map<unknown, [number, number]>();
  for (const { process, cost } of catalog.tracks) {
    if (cost.timestamps === 0) continue;
    const [firstNs, lastNs] = spans.get(process) ?? [Infinity, -Infinity];
    const newFromNs =
      cost.firstSubmitNs + (1 - newShareOf(cost)) * (cost.lastCompleteNs - cost.firstSubmitNs);
    spans.set(process, [Math.min(firstNs, newFromNs), Math.max(lastNs, cost.lastCompleteNs)]);
  }
  return [...spans.values()].reduce((sum, [firstNs, lastNs]) => sum + lastNs - firstNs, 0);
}

/** A timestamp at the start of a submission lies outside its time, so a cost can exceed the time that it is part of. */
const shareOf = (ns: number, wholeNs: number): number => (wholeNs > 0 ? Math.min(1, ns / wholeNs) : 0);

type Figures = Omit<TracingCost, 'message' | 'atLeast'>;

const shareOfDelay = (all: readonly Slowdown[]): number =>
  shareOf(sum(all.map(({ delayNs }) => delayNs)), sum(all.map(({ activeNs }) => activeNs)));

function slowdownSentences({ share, limitedShare }: Figures, isWhole: boolean): string[] {
  if (share === null) return [];
  const differs = limitedShare !== null && Math.abs(share - limitedShare) >= NOTABLE_DIFFERENCE;
  const later = differs
    ? `: ${formatPercent(limitedShare)} once the limit had begun, and ${limitedShare < share ? 'more' : 'less'} before`
    : '';
  const bound = isWhole ? 'about' : 'at least';
  return [
    `Tracing took ${bound} ${formatPercent(share)} of the time in which the program was active${later}.`,
  ];
}

function unmeasuredSentences({ timestamps, gpuNs }: Figures, queues: readonly QueueCost[]): string[] {
  const unmeasured = queues.filter(({ timestampNs }) => timestampNs === undefined);
  const count = sumOf(unmeasured, ({ timestamps }) => timestamps);
  if (count < NOTABLE_UNMEASURED_SHARE * timestamps) return [];
  const { whyNoTimestampNs } = unmeasured.reduce((a, b) => (a.timestamps >= b.timestamps ? a : b));
  const why = whyNoTimestampNs ? `, because ${printable(whyNoTimestampNs)}` : '';
  if (gpuNs === null)
    return [
      `Tracing wrote ${formatCount(count)} timestamps. What one costs the GPU is unknown${why}, so times include that cost.`,
    ];
  return [
    count === timestamps
      ? `That is only the time between the parts of passes, and what timing its draws added to a pass. What a timestamp itself costs is unknown${why}.`
      : `That leaves out ${formatCount(count)} of the timestamps, whose cost on their queue is unknown${why}.`,
  ];
}

function gpuSentence(
  gpuNs: number,
  { timestamps, busyNs, lostOverlapNs, mostLostOverlapNs }: Figures,
): string {
  const whole = `Tracing cost the GPU about ${formatDuration(gpuNs)}, ${formatPercent(shareOf(gpuNs, busyNs))} of its busy time`;
  const written = `for ${formatCount(timestamps)} timestamps`;
  if (mostLostOverlapNs === 0) return `${whole}, ${written}.`;
  return (
    `${whole}: ${formatDuration(gpuNs - lostOverlapNs)} ${written}, and ${formatDuration(lostOverlapNs)} (at most ` +
    `${formatDuration(mostLostOverlapNs)}) for keeping apart work that might have overlapped. Such work has no net time.`
  );
}

function hostSentence({ hostNs, backgroundNs, spanNs }: Figures, subject: string): string {
  if (hostNs === null) return 'Its cost on the host is measured only through the layer.';
  return (
    `On the host ${subject} cost the program's threads about ${formatDuration(hostNs)}, ${formatPercent(shareOf(hostNs, spanNs))} of the ` +
    `time from the first submit to the last result${backgroundNs ? `, and a thread of its own ${formatDuration(backgroundNs)}` : ''}.`
  );
}

function librarySentences(queues: readonly QueueCost[]): string[] {
  const libraryNs = sumOf(queues, ({ libraryNs }) => libraryNs);
  if (libraryNs === 0) return [];
  return [
    `Of the threads' time, ${formatDuration(libraryNs)} is assumed for the labels that a library makes only when it is traced. --no-names, or a tracer's names: false, saves that.`,
  ];
}

/** Says how to lower a notable cost, or why no limit can. */
function advice({ share, limitedShare, timestamps }: Figures, tracks: readonly Track[]): string[] {
  const isDetailed = tracks.some(({ process }) => process.detail !== 'zones' && process.detail !== 'submit');
  if ((limitedShare ?? share ?? 0) <= NOTABLE_SHARE || !isDetailed) return [];
  const submissions = sum(tracks.map(({ cost }) => cost.submissions));
  if (limitedShare !== null || timestamps < MIN_TIMESTAMPS_TO_SAMPLE * submissions)
    return [
      'No limit removes the cost of timing each submit and counting each call. A coarser --detail lowers it.',
    ];
  const atBarrier = tracks.some(({ process }) => process.detail === 'barrier');
  return [
    `To time only a sample of the work, run with --overhead ${SUGGESTED_LIMIT}${atBarrier ? ' at the default detail' : ''}.`,
  ];
}

/** Returns null if no submission says what it cost, as in a trace of an earlier release. */
export function tracingCost(catalogs: readonly Catalog[]): TracingCost | null {
  const tracks = catalogs.flatMap(({ tracks }) => tracks).filter(({ cost }) => cost.timestamps > 0);
  if (tracks.length === 0) return null;
  const ownTracks = tracks.filter(hasTracersTimestamps);
  const queues = tracks.map(({ cost }) => cost);
  // The GPU's cost is known only for the tracer's own timestamps, and so is a share of those queues' time.
  const costed = ownTracks.length > 0 ? ownTracks.map(({ cost }) => cost) : queues;
  const timestampsNs = timestampsNsOf(queues);
  const lostOverlapNs = sumOf(queues, ({ lostOverlapNs }) => lostOverlapNs);
  const hostNs = sumOf(queues, ({ hostNs }) => hostNs) || null;
  const limited = queues.filter(({ sampled }) => sampled).map(({ limited }) => limited);
  const figures = {
    share: hostNs && shareOfDelay(queues.flatMap(({ inFull, limited }) => [inFull, limited])),
    limitedShare: limited.length > 0 ? shareOfDelay(limited) : null,
    timestamps: sumOf(costed, ({ timestamps }) => timestamps),
    busyNs: sumOf(costed, ({ busyNs }) => busyNs),
    gpuNs: timestampsNs === null ? null : timestampsNs + lostOverlapNs,
    lostOverlapNs,
    mostLostOverlapNs: sumOf(queues, ({ mostLostOverlapNs }) => mostLostOverlapNs),
    hostNs,
    backgroundNs: hostNs && sumOf(queues, ({ backgroundNs }) => backgroundNs),
    spanNs: catalogs.reduce((sum, catalog) => sum + spanOf(catalog), 0),
  };
  const unmeasured = ownTracks.length > 0 ? unmeasuredSentences(figures, costed) : [];
  const isWhole = unmeasured.length === 0 && ownTracks.length === tracks.length;
  const sentences = [
    ...slowdownSentences(figures, isWhole),
    ...(figures.gpuNs === null ? [] : [gpuSentence(figures.gpuNs, figures)]),
    ...unmeasured,
    hostSentence(figures, ownTracks.length > 0 ? 'it' : 'tracing'),
    ...librarySentences(queues),
    ...(ownTracks.length < tracks.length ? [DRIVERS_COST] : hostNs ? [HIDDEN_COST] : []),
    ...advice(figures, ownTracks),
  ];
  return { message: sentences.join(' '), ...figures, ...(!isWhole && { atLeast: true }) };
}
