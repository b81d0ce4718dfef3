// Turns the durations of a submission into events. Nothing says when its parts ran, so they are laid end to end.

import type { FieldWriter } from '../../format/field-writer';
import { DropReason, Kind } from '../../format/records';
import { Tally } from '../../stats/tally';
import { sum } from '../../util/sum';
import { BARRIER, DISPATCH } from '../webgpu/details';
import { Events, type Moment, NOT_SAMPLED } from '../webgpu/queries/events';
import { source } from '../webgpu/queries/source';
import type { BoundaryCost } from './boundary-cost';
import { noteShare } from './draw-priorities';
import { Grain } from './frame-lots';
import type { Run, Stretch, Submission } from './submission';
import type { Reading } from './timer';

export interface Encoded {
  /** Valid until the next submission is encoded. */
  readonly events: FieldWriter;
  readonly spanNs: number;
  /** The part of that which the boundaries of queries added. */
  readonly addedNs: number;
}

const at = (ticks: number): Moment => ({ ticks, reason: DropReason.None });
const timesOf = (readings: readonly Reading[]): number[] => readings.map(({ ns }) => ns!);

function addCommand(events: Events, run: Run, begin: Moment, end: Moment): void {
  const { kind, name, layer, stack, uploadedBytes } = run;
  if (layer >= 0) events.begin(Kind.Label, begin, layer);
  events.begin(kind, begin, name, undefined, stack, uploadedBytes);
  events.end(kind, end);
  if (layer >= 0) events.end(Kind.Label, end);
}

/** Commands that were timed together get equal parts of `ns`. Without that, they are only counted. */
function addRun(events: Events, run: Run, startNs: number, ns: number | undefined): void {
  const { count } = run;
  if (ns === undefined) {
    const { length } = events.written;
    addCommand(events, run, NOT_SAMPLED, NOT_SAMPLED);
    return void events.written.repeat(length, count);
  }
  const edge = (index: number): Moment => at(startNs + Math.round((ns * index) / count));
  for (let i = 0; i < count; i++) addCommand(events, run, edge(i), edge(i + 1));
}

/** `timesNs` has the time of each of its readings. */
function addRuns(
  events: Events,
  { runs, readings, count }: Stretch,
  startNs: number,
  timesNs: number[],
): void {
  const allNs = sum(timesNs);
  let [index, nextNs] = [0, startNs];
  for (const run of runs) {
    // A pass of one command has no boundary inside it, so that command's time is exact.
    const reading = count === 1 && timesNs.length > 0 ? readings[0] : run.reading;
    while (reading && readings[index] !== reading) nextNs += timesNs[index++];
    if (run.reading) noteShare(run, timesNs[index] / allNs);
    addRun(events, run, nextNs, reading && timesNs[index]);
  }
}

export function encodeSubmission(submission: Submission, boundaries: BoundaryCost): Encoded {
  const { wanted, lot, stretches } = submission;
  const events = new Events(wanted.detail >= BARRIER);
  const spanNs = sum(timesOf(submission.readings));
  const passesOfTitle = new Tally<number>();
  let [startNs, addedNs] = [0, 0];
  events.begin(Kind.Submit, at(0), source.definitions.submit);
  for (const stretch of wanted.detail >= BARRIER ? stretches : []) {
    const { title, count, runs } = stretch;
    const rawNs = lot.grain === Grain.Submission ? [] : timesOf(stretch.readings);
    const isWhole = rawNs.length > 0 && (count === 1 || runs.every(({ reading }) => !reading));
    const [endNs, pass] = [startNs + sum(rawNs), `${title} ${passesOfTitle.of(title)}`];
    const [begin, end] = isWhole ? [at(startNs), at(endNs)] : [NOT_SAMPLED, NOT_SAMPLED];
    const hasCommands = wanted.detail >= DISPATCH;
    const hasLabel = hasCommands && stretch.isLabelled;
    let timesNs = rawNs;
    if (title >= 0) {
      passesOfTitle.add(title, 1);
      if (isWhole) boundaries.learn(pass, sum(rawNs));
      else if (rawNs.length > 0) timesNs = boundaries.netTimesNs(pass, rawNs);
      if (hasLabel) events.begin(Kind.Label, begin, title);
      events.begin(Kind.RenderPass, begin, title);
    }
    if (hasCommands) addRuns(events, stretch, startNs, timesNs);
    if (title >= 0) {
      events.end(Kind.RenderPass, end);
      if (hasLabel) events.end(Kind.Label, end);
    }
    addedNs += sum(rawNs) - sum(timesNs);
    startNs = endNs;
  }
  events.end(Kind.Submit, at(spanNs));
  return { events: events.written, spanNs, addedNs };
}

/** The events of a submission that has no times. */
export function encodeUntimed(reason: DropReason): FieldWriter {
  const [events, moment] = [new Events(false), { ticks: 0, reason }];
  events.begin(Kind.Submit, moment, source.definitions.submit);
  events.end(Kind.Submit, moment);
  return events.written;
}
