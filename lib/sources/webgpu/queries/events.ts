import { writeAttributes } from '../../../format/attributes';
import { writeEvent } from '../../../format/events';
import { FieldWriter } from '../../../format/field-writer';
import { Activity, AttributeKey, DropReason, Kind } from '../../../format/records';
import { type Label, NO_LABELS } from './labels';
import type { Dispatches, Draws } from './recording';
import { source } from './source';

/** A zone around some work: a label, or a window in which the work was encoded. */
export interface Enclosure extends Label {
  readonly windowId?: number;
  /** With this it is no zone, and only says whose work this is. See "owner" in docs/reference/trace-format.md. */
  readonly owner?: number;
}

/** When something happened, in ticks since the first timestamp; or why that is unknown. */
export interface Moment {
  readonly ticks: number;
  readonly reason: DropReason;
}

export interface Span {
  readonly begin: Moment;
  readonly end: Moment;
}

export const NOT_SAMPLED: Moment = { ticks: 0, reason: DropReason.NotSampled };

/** The span of work that was not sampled. If the pass `around` it never ran, neither did the work. */
export const unsampledIn = (around: Span): Span =>
  around.begin.reason === DropReason.Impossible ? around : { begin: NOT_SAMPLED, end: NOT_SAMPLED };

const kindOf = ({ windowId }: Enclosure): Kind => (windowId === undefined ? Kind.Label : Kind.Zone);

/** Passes may overlap, so a zone around several ends with the one that ends last. */
export const laterEnd = (a: Moment, b: Moment): Moment =>
  a.reason || b.reason || b.ticks >= a.ticks ? b : a;

const [out, attributesOut] = [new FieldWriter(), new FieldWriter()];

/** Writes the events of one record. They are valid until the next is begun. */
export class Events {
  #ticks = 0;
  #windowId = 0;
  #open: { enclosure: Enclosure; end: Moment }[] = [];

  /** `sampled`: the record has a chance, so an event without ticks stands for one that was not sampled. */
  constructor(private readonly sampled: boolean) {
    out.clear();
  }

  get written(): FieldWriter {
    return out;
  }

  begin(kind: Kind, moment: Moment, name: number, groups?: number[], stack = 0, uploadedBytes = 0): void {
    this.#write(kind, moment, name, undefined, groups, stack, uploadedBytes);
  }

  end(kind: Kind, moment: Moment): void {
    this.#write(kind, moment, undefined, undefined, undefined, 0);
  }

  /** `around` is the span of their pass. */
  addUnsampled(name: number, { groups, stack, count }: Dispatches, around: Span): void {
    const { length } = out;
    const moment = unsampledIn(around).begin;
    this.begin(Kind.Dispatch, moment, name, groups, stack);
    this.end(Kind.Dispatch, moment);
    out.repeat(length, count);
  }

  /** Call this inside their pass. Those without `spans` have the span `untimed`. */
  addDraws(draws: readonly Draws[], spans: readonly Span[] | undefined, untimed: Span): void {
    const outer = this.#open;
    let groups = NO_LABELS;
    this.#open = [];
    draws.forEach(({ name, labels, layer, stack, count }, index) => {
      const span = spans?.[index] ?? untimed;
      if (spans || labels !== groups) this.enter((groups = labels), span);
      const { length } = out;
      if (layer >= 0) this.begin(Kind.Label, span.begin, layer);
      this.begin(Kind.Draw, span.begin, name?.id ?? source.definitions.name('draw'), undefined, stack);
      this.end(Kind.Draw, span.end);
      if (layer >= 0) this.end(Kind.Label, span.end);
      if (count > 1) out.repeat(length, count);
    });
    this.enter(NO_LABELS, untimed);
    this.#open = outer;
  }

  /**
   * Ends and begins zones until just those in `around` are open. The first `whole` of them hold all the work that has this
   * span. The others hold only a part of it, and so get no time from it.
   */
  enter(around: readonly Enclosure[], span: Span, whole = around.length): void {
    if (around.length + this.#open.length === 0) return;
    for (const { enclosure, end } of this.#open.toReversed())
      if (!around.includes(enclosure))
        this.#write(kindOf(enclosure), end, undefined, enclosure, undefined, 0);
    const open = (this.#open = this.#open.filter(({ enclosure }) => around.includes(enclosure)));
    around.forEach((enclosure, index) => {
      const [begin, end] = index < whole ? [span.begin, span.end] : [NOT_SAMPLED, NOT_SAMPLED];
      const known = open.find((each) => each.enclosure === enclosure);
      if (known) return void (known.end = laterEnd(known.end, end));
      this.#write(kindOf(enclosure), begin, enclosure.name, enclosure, undefined, 0);
      open.push({ enclosure, end });
    });
  }

  #write(
    kind: Kind,
    { ticks, reason }: Moment,
    name: number | undefined,
    enclosure: Enclosure | undefined,
    groups: number[] | undefined,
    stack: number,
    uploadedBytes = 0,
  ): void {
    const owner = name === undefined ? undefined : enclosure?.owner;
    const windowId = enclosure?.windowId ?? this.#windowId;
    const tickStep = reason || (ticks === this.#ticks && !this.sampled) ? undefined : ticks - this.#ticks;
    const writtenReason = reason === DropReason.NotSampled ? DropReason.None : reason;
    const attributes =
      stack || uploadedBytes || writtenReason || owner !== undefined
        ? writeAttributes(attributesOut.clear(), [
            [AttributeKey.Stack, stack || undefined],
            [AttributeKey.Bytes, uploadedBytes || undefined],
            [AttributeKey.Activity, uploadedBytes ? Activity.Upload : undefined],
            [AttributeKey.EncodedWork, owner === undefined ? undefined : 1],
            [AttributeKey.Owner, owner || undefined],
            [AttributeKey.UntimedReason, writtenReason || undefined],
          ]).written
        : undefined;
    const idStep = windowId - this.#windowId;
    writeEvent(out, { kind, isEnd: name === undefined, tickStep, idStep, name, groups, attributes });
    this.#ticks += tickStep ?? 0;
    this.#windowId = windowId;
  }
}
