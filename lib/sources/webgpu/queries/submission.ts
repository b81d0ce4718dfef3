// One call of queue.submit(), from the call until its record is written.

import { writeAttributes } from '../../../format/attributes';
import type { TickRange } from '../../../format/cursor';
import { writeEvent } from '../../../format/events';
import { FieldWriter } from '../../../format/field-writer';
import { AttributeKey, DropReason, Kind } from '../../../format/records';
import { BARRIER } from '../details';
import { COMPLETE_LIST, readWindows } from '../window-marker';
import type { Label } from './labels';
import { BLOCK_QUERIES, type Block } from './query-pool';
import type { Recording, Work } from './recording';
import { source } from './source';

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
  readonly out = new FieldWriter();
  readonly #attributes = new FieldWriter();
  #ticks = 0;
  #windowId = 0;

  begin(kind: Kind, moment: Moment, name: number, about: Partial<Work & Enclosure> = {}): void {
    this.#write(kind, moment, name, about);
  }

  end(kind: Kind, moment: Moment, enclosure?: Enclosure): void {
    this.#write(kind, moment, undefined, { windowId: enclosure?.windowId });
  }

  #write(
    kind: Kind,
    { ticks, reason }: Moment,
    name: number | undefined,
    about: Partial<Work & Enclosure>,
  ): void {
    const { groups, stack, owner, windowId = this.#windowId } = about;
    const tickStep = reason || ticks === this.#ticks ? undefined : ticks - this.#ticks;
    const attributes =
      stack || reason || owner !== undefined
        ? writeAttributes(this.#attributes.clear(), [
            [AttributeKey.Stack, stack || undefined],
            [AttributeKey.EncodedWork, owner === undefined ? undefined : 1],
            [AttributeKey.Owner, owner || undefined],
            [AttributeKey.UntimedReason, reason || undefined],
          ]).written
        : undefined;
    const idStep = windowId - this.#windowId;
    writeEvent(this.out, { kind, isEnd: name === undefined, tickStep, idStep, name, groups, attributes });
    this.#ticks += tickStep ?? 0;
    this.#windowId = windowId;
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

  /** `results` are the values of `blocks`, or why there are none. `ticks` is undefined if no pass has a time. */
  encodeEvents(
    results: BigUint64Array | DropReason,
    rounded: boolean,
  ): { ticks: TickRange | undefined; events: Uint8Array } {
    const { base, spans } = this.#spans(results, rounded);
    const events = new Events();
    let open: { enclosure: Enclosure; end: Moment }[] = [];
    const closeAllBut = (kept: readonly Enclosure[]): void => {
      for (const { enclosure, end } of open.toReversed())
        if (!kept.includes(enclosure)) events.end(kindOf(enclosure), end, enclosure);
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
    const span = spans.reduce((most, { end }) => Math.max(most, end.ticks), 0);
    return { ticks: base === undefined ? undefined : { base, span }, events: events.out.written };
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
 * others are open too. native/vulkan/layer/zones/webgpu_markers.cc follows the same rules.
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
