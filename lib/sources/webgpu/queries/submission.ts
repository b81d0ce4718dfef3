// One call of queue.submit(), from the call until its record is written.

import type { TickRange } from '../../../format/cursor';
import type { FieldWriter } from '../../../format/field-writer';
import { DropReason, Kind } from '../../../format/records';
import { BARRIER } from '../details';
import { type Enclosure, Events, laterEnd, type Moment, type Span, unsampledIn } from './events';
import { type Draws, type Recording, SHOWN_NAMES, type Work } from './recording';
import { source } from './source';
import { WindowZones } from './window-zones';

/** Two timestamps of one submission are never further apart. */
const MAX_TICKS = 2 ** 50;

const START: Moment = { ticks: 0, reason: DropReason.None };

export interface Piece {
  readonly work: Work;
  /** The zones around its pass. */
  readonly around: readonly Enclosure[];
  readonly isZone: boolean;
}

/** The times of a submission's pieces. `ticks` is undefined if none has a time. */
export interface Times {
  readonly ticks: TickRange | undefined;
  readonly spans: readonly Span[];
  /** For each piece that has timed draws, the span of each of its `draws`. */
  readonly drawSpans: readonly (readonly Span[] | undefined)[];
}

function nameOf({ names, kind }: Work): number {
  if (names.length === 1) return names[0].id;
  const texts = names.map(({ text }, index) => (index < SHOWN_NAMES ? text : 'more'));
  return source.definitions.name(texts.join(' + ') || (kind === Kind.Dispatch ? 'dispatch' : 'render pass'));
}

const joined = <T>(a: readonly T[], b: readonly T[]): readonly T[] => (b.length === 0 ? a : [...a, ...b]);

function untimedSpan(reason: DropReason): Span {
  const moment = { ticks: 0, reason };
  return { begin: moment, end: moment };
}

/** `ticksOf` takes a query. A pass that has no time gives its reason to its draws. */
function spanOfDraw({ begin, end }: Draws, pass: Span, ticksOf: (query: number) => number): Span {
  if (pass.begin.reason) return pass;
  if (end < 0) return untimedSpan(DropReason.NoQueries);
  const [from, to] = [ticksOf(begin), ticksOf(end)];
  // A draw may end with the one before it, because a GPU works on several at once.
  if (from < pass.begin.ticks || to < from || to > pass.end.ticks) return untimedSpan(DropReason.Impossible);
  return { begin: { ticks: from, reason: DropReason.None }, end: { ticks: to, reason: DropReason.None } };
}

/** It keeps no recording, and so none of the program's objects, while it waits for its results. */
export class Submission {
  readonly pieces: Piece[] = [];
  readonly queries: number[] = [];
  readonly detail: number = 0;
  /** The chance that its work had of being timed in detail, if anything depended on that. */
  readonly chance: number | undefined;
  /** How many dispatches, draws and passes it holds, and how many of those were chosen to be timed in detail. */
  readonly count: number = 0;
  readonly chosenCount: number = 0;
  readonly #draws: number = 0;
  /** How many timed passes and further parts it has, and how many of each only because it was chosen. */
  readonly pairs: number = 0;
  readonly parts: number = 0;
  readonly chosenPasses: number = 0;
  readonly chosenParts: number = 0;
  readonly chosenSplittingNs: number = 0;

  /** Call this during the submit, because it looks at which windows are open around that. */
  constructor(recordings: readonly Recording[]) {
    let windowZones: WindowZones | undefined;
    for (const recording of recordings) {
      const { wanted, lot } = recording;
      let [count, parts] = [0, 0];
      for (const work of recording.work) {
        const windows = work.windows === '' ? [] : (windowZones ??= new WindowZones()).around(work.windows);
        const isZone = wanted.detail >= BARRIER && work.kind !== Kind.Submit;
        this.pieces.push({ work, around: joined(work.outerLabels, windows), isZone });
        if (work.kind !== Kind.Submit)
          count += work.unsampled?.reduce((sum, each) => sum + each.count, 0) ?? 1;
        if (work.continues) parts++;
        const draws = work.draws?.reduce((sum, each) => sum + each.count, 0) ?? 0;
        count += draws;
        this.#draws += draws;
        if (!work.hasUnsampledDraws) parts += draws;
        // What is timed among untimed work was sure to be.
        if (work.unsampled || work.hasUnsampledDraws || work.reason === DropReason.NotSampled)
          this.chance ??= 1;
      }
      for (const query of recording.queries) this.queries.push(query);
      this.detail = Math.max(this.detail, wanted.detail);
      this.count += count;
      this.pairs += recording.pairs;
      this.parts += parts;
      if (!lot.isChosen) continue;
      this.chosenCount += count;
      this.chosenPasses += recording.chosenPasses;
      this.chosenParts += parts;
      this.chosenSplittingNs += recording.splittingNs;
      if (lot.chance < 1 && parts + recording.chosenPasses > 0) this.chance = lot.chance;
    }
  }

  get passes(): number {
    return this.pieces.length;
  }

  /** How many zones it will give, without labels, windows and draws. Very many draws must not cost their pass its time. */
  get zones(): number {
    return this.detail >= BARRIER ? this.count - this.#draws + 1 : 1;
  }

  /** `results` are the values of all the pool's queries, or why there are none. */
  timesOf(results: BigUint64Array | DropReason, rounded: boolean): Times {
    let base: bigint | undefined;
    const reasons = this.pieces.map(({ work }): DropReason => {
      if (work.reason || typeof results === 'number') return work.reason || (results as DropReason);
      const begin = results[work.begin];
      const end = results[work.end];
      const mayBeEqual = rounded || work.kind === Kind.Submit;
      if (begin === 0n || end < begin || (end === begin && !mayBeEqual)) return DropReason.Impossible;
      if (base === undefined || begin < base) base = begin;
      return DropReason.None;
    });
    // No timestamp of a submit that failed is valid. Its passes without timestamps did not run either.
    const hasFailed = base === undefined && reasons.includes(DropReason.Impossible);
    let span = 0;
    const spans = this.pieces.map(({ work }, index): Span => {
      if (hasFailed && reasons[index] === DropReason.NotSampled) return untimedSpan(DropReason.Impossible);
      if (reasons[index]) return untimedSpan(reasons[index]);
      const values = results as BigUint64Array;
      const begin = Number(values[work.begin] - base!);
      const end = work.kind === Kind.Submit ? begin : Number(values[work.end] - base!);
      if (end > MAX_TICKS) return untimedSpan(DropReason.Impossible);
      span = Math.max(span, end);
      return {
        begin: { ticks: begin, reason: DropReason.None },
        end: { ticks: end, reason: DropReason.None },
      };
    });
    const ticksOf = (query: number): number => Number((results as BigUint64Array)[query] - base!);
    const drawSpans = this.pieces.map(({ work }, index) =>
      work.hasUnsampledDraws ? undefined : work.draws?.map((draw) => spanOfDraw(draw, spans[index], ticksOf)),
    );
    return { ticks: base === undefined ? undefined : { base, span }, spans, drawSpans };
  }

  /** The bytes are valid until the next call. */
  encodeEvents({ spans, drawSpans }: Times): FieldWriter {
    const events = new Events(this.chance !== undefined);
    events.begin(Kind.Submit, spans[0].begin.reason ? spans[0].begin : START, source.definitions.submit);
    let end = spans[0].end;
    this.pieces.forEach(({ work, around, isZone }, index) => {
      const span = spans[index];
      end = laterEnd(end, span.end);
      const whole = around.length + work.innerLabels.length;
      if (!work.unsampled) events.enter(joined(around, work.innerLabels), span);
      for (const each of work.unsampled ?? []) {
        events.enter(joined(around, each.labels), span, whole);
        events.addUnsampled(each.name?.id ?? source.definitions.name('dispatch'), each, span);
      }
      if (!isZone || work.unsampled) return;
      events.begin(work.kind, span.begin, nameOf(work), work.groups, work.stack);
      if (work.draws) events.addDraws(work.draws, drawSpans[index], unsampledIn(span));
      events.end(work.kind, span.end);
    });
    events.enter([], spans[0]);
    events.end(Kind.Submit, end);
    return events.written;
  }
}
