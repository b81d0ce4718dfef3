// One call of queue.submit(), from the call until its record is written.

import { FieldWriter } from '../../../format/field-writer';
import { AttributeKey, DropReason, EventBits, Kind } from '../../../format/records';
import { readWindows } from '../window-marker';
import type { Label } from './labels';
import { BLOCK_QUERIES, type Block } from './query-pool';
import { BARRIER, type Recording, type Work } from './recording';
import { source } from './source';

/** A marker that lists fewer windows than this lists all that the work was encoded in. See open-windows.ts. */
const COMPLETE_LIST = 8;
const SHOWN_NAMES = 3;
/** Two timestamps of one submission are never further apart. */
const MAX_TICKS = 2 ** 50;

/** A zone around some work: a label, or a window in which the work was encoded. */
interface Enclosure extends Label {
  readonly windowId?: number;
  /** With this it is no zone, and only says whose work this is. See "owner" in docs/trace-format.md. */
  readonly owner?: number;
}

/** When something happened, in ticks since the first timestamp; or why that is unknown. */
interface Moment {
  readonly ticks: number;
  readonly reason: DropReason;
}

/** Writes the events of one record. */
class Events {
  readonly fields = new FieldWriter();
  readonly #attributes = new FieldWriter();
  #ticks = 0;
  #windowId = 0;

  begin(kind: Kind, moment: Moment, name: number, about: Partial<Work & Enclosure> = {}): void {
    const { groups, stack, windowId, owner } = about;
    if (stack) this.#attributes.number(AttributeKey.Stack, stack);
    if (owner !== undefined) this.#attributes.number(AttributeKey.EncodedWork, 1);
    if (owner) this.#attributes.number(AttributeKey.Owner, owner);
    this.#start(kind | (groups ? EventBits.Groups : 0), moment, windowId);
    this.fields.unsigned(name);
    for (const count of groups ?? []) this.fields.unsigned(count);
    this.#finish();
  }

  end(kind: Kind, moment: Moment, windowId?: number): void {
    this.#start(kind | EventBits.End, moment, windowId);
    this.#finish();
  }

  #start(tag: number, { ticks, reason }: Moment, windowId: number | undefined): void {
    if (reason) this.#attributes.number(AttributeKey.UntimedReason, reason);
    const delta = reason ? 0 : ticks - this.#ticks;
    this.fields.byte(
      tag | (delta ? EventBits.Delta : 0) | (this.#attributes.length ? EventBits.Attributes : 0),
    );
    if (delta) this.fields.signed(delta);
    this.#ticks += delta;
    if (windowId === undefined) return;
    this.fields.signed(windowId - this.#windowId);
    this.#windowId = windowId;
  }

  #finish(): void {
    if (this.#attributes.length) this.fields.block(this.#attributes.written);
    this.#attributes.clear();
  }
}

const kindOf = ({ windowId }: Enclosure): Kind => (windowId === undefined ? Kind.Label : Kind.Zone);

/** Passes may overlap, so a zone around several ends with the one that ends last. */
const laterEnd = (a: Moment, b: Moment): Moment => (a.reason || b.reason || b.ticks >= a.ticks ? b : a);

function nameOf({ names, kind }: Work): number {
  const [first] = names;
  if (names.size === 1) return first.id;
  const texts = [...new Set([...names].map(({ text }) => text))];
  if (texts.length > SHOWN_NAMES) texts.splice(SHOWN_NAMES, Infinity, 'more');
  return source.definitions.name(texts.join(' + ') || (kind === Kind.Dispatch ? 'dispatch' : 'render pass'));
}

export class Submission {
  readonly blocks: Block[] = [];
  /** `first` is the place of its recording's first timestamp among those of `blocks`. */
  readonly #pieces: { work: Work; first: number; around: Enclosure[]; isZone: boolean }[] = [];
  readonly #detail: number = 0;

  /** Call this during the submit, because it looks at which windows are open around that. */
  constructor(recordings: readonly Recording[]) {
    const windowZones = new WindowZones();
    for (const { work: list, blocks, wanted } of recordings) {
      const first = this.blocks.length * BLOCK_QUERIES;
      for (const work of list) {
        const around = [...work.outerLabels, ...windowZones.around(work.windows), ...work.innerLabels];
        this.#pieces.push({ work, first, around, isZone: wanted.detail >= BARRIER });
      }
      this.blocks.push(...blocks);
      this.#detail = Math.max(this.#detail, wanted.detail);
    }
  }

  get detail(): number {
    return this.#detail;
  }

  get passes(): number {
    return this.#pieces.length;
  }

  /** How many zones it will give, without labels and windows. */
  get zones(): number {
    return this.#detail >= BARRIER ? this.passes + 1 : 1;
  }

  /** The timestamps of its passes that are not 0. `values` are those of `blocks`. */
  timestampsIn(values: BigUint64Array): bigint[] {
    return this.#pieces
      .flatMap(({ work, first }) =>
        work.reason ? [] : [values[first + work.begin], values[first + work.end]],
      )
      .filter(Boolean);
  }

  /** `results` are the values of `blocks`, or why there are none. `base` is undefined if no pass has a time. */
  encodeEvents(
    results: BigUint64Array | DropReason,
    rounded: boolean,
  ): {
    base?: bigint;
    spanTicks: number;
    events: Uint8Array;
  } {
    const { base, spans } = this.#spans(results, rounded);
    const events = new Events();
    let open: { enclosure: Enclosure; end: Moment }[] = [];
    const closeAllBut = (kept: readonly Enclosure[]): void => {
      for (const { enclosure, end } of open.toReversed())
        if (!kept.includes(enclosure)) events.end(kindOf(enclosure), end, enclosure.windowId);
      open = open.filter(({ enclosure }) => kept.includes(enclosure));
    };

    events.begin(
      Kind.Submit,
      spans[0].begin.reason ? spans[0].begin : { ticks: 0, reason: 0 },
      source.definitions.name('submit'),
    );
    this.#pieces.forEach(({ work, around, isZone }, index) => {
      const { begin, end } = spans[index];
      closeAllBut(around);
      for (const each of open) each.end = laterEnd(each.end, end);
      for (const enclosure of around) {
        if (open.some((each) => each.enclosure === enclosure)) continue;
        events.begin(kindOf(enclosure), begin, enclosure.name, enclosure);
        open.push({ enclosure, end });
      }
      if (!isZone) return;
      events.begin(work.kind, begin, nameOf(work), work);
      events.end(work.kind, end);
    });
    closeAllBut([]);
    events.end(Kind.Submit, spans.map(({ end }) => end).reduce(laterEnd));
    const spanTicks = spans.reduce((most, { end }) => Math.max(most, end.ticks), 0);
    return { base, spanTicks, events: events.fields.written };
  }

  /** The two moments of each piece. */
  #spans(
    results: BigUint64Array | DropReason,
    rounded: boolean,
  ): { base?: bigint; spans: { begin: Moment; end: Moment }[] } {
    let base: bigint | undefined;
    const pairs = this.#pieces.map(({ work, first }): [bigint, bigint] | DropReason => {
      if (work.reason || typeof results === 'number') return work.reason || (results as DropReason);
      const [begin, end] = [results[first + work.begin], results[first + work.end]];
      if (begin === 0n || end < begin || (end === begin && !rounded)) return DropReason.Impossible;
      if (base === undefined || begin < base) base = begin;
      return [begin, end];
    });
    const spans = pairs.map((pair) => {
      const [begin, end] = typeof pair === 'number' ? [0, 0] : pair.map((value) => Number(value - base!));
      const reason =
        typeof pair === 'number' ? pair : end > MAX_TICKS ? DropReason.Impossible : DropReason.None;
      return { begin: { ticks: reason ? 0 : begin, reason }, end: { ticks: reason ? 0 : end, reason } };
    });
    return { base, spans };
  }
}

/**
 * The zones that work needs for the windows in which it was encoded. A window that is still open needs none, unless
 * others are open too. native/vulkan/layer/webgpu_markers.cc follows the same rules.
 */
class WindowZones {
  readonly #byText = new Map<string, Enclosure[]>();
  readonly #ended = new Map<number, Enclosure>();

  around(windows: string): Enclosure[] {
    if (!this.#byText.has(windows)) this.#byText.set(windows, this.#zonesOf(windows));
    return this.#byText.get(windows)!;
  }

  #zonesOf(text: string): Enclosure[] {
    if (text === '') return [];
    const { innermostName, windows } = readWindows(text);
    const zones: Enclosure[] = [];
    // Every open window that began after the first of these is foreign to the work.
    let [lastOwner, owner] = [0, 0];
    windows.forEach(({ id, name, isScoped }, index) => {
      const isOpen = source.openWindows.has(id);
      if (isOpen || index + 1 >= COMPLETE_LIST) lastOwner = id;
      if (isOpen && isScoped) owner = id;
      if (isOpen) return;
      if (!this.#ended.has(id)) this.#ended.set(id, { windowId: id, name });
      zones.push(this.#ended.get(id)!);
    });
    if (source.hasSubmitter || source.openWindows.size > windows.length - zones.length)
      zones.push({ windowId: lastOwner, name: innermostName, owner });
    return zones;
  }
}
