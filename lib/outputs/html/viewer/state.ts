// All that the reader has chosen, and its form in the URL's fragment.

import type { Place } from '../data';
import { NONE, type Range, type Report } from './model';

export const TABS = ['table', 'flame', 'findings'] as const;
const SORT_KEYS = [
  'name',
  'kind',
  'count',
  'totalNs',
  'netNs',
  'selfNs',
  'shareNs',
  'share',
  'medianNs',
  'p95Ns',
  'maxNs',
] as const;
/** One of SORT_KEYS, or the name of a measure. */
export type SortKey = string;

export interface FrameRef {
  readonly process: number;
  readonly frame: number;
}

/** A queue or a counter as a whole, by its index in `Report.tracks` or `Report.counters`. */
export interface Strip {
  readonly type: 'track' | 'counter';
  readonly index: number;
}

/** Some of a node's children in a flame graph, by their ranks. `to` is the first that is left out. */
export interface Slice {
  readonly from: number;
  readonly to: number;
}

/** How far the tracks are scrolled, and the height to which the reader has dragged them, in CSS pixels. */
export interface TracksBox {
  readonly top: number;
  readonly height: number | undefined;
}

export interface State {
  readonly tab: (typeof TABS)[number];
  /** An index into `Report.groupings`. */
  readonly by: number;
  readonly sort: SortKey;
  readonly ascending: boolean;
  readonly search: string;
  /** The id of the selected row, as `RowIds` gives it. */
  readonly row: number;
  /** The timeline highlights that row's zones, and not those of the search. */
  readonly highlight: boolean;
  /** It highlights only those in this bar of the row's histogram. */
  readonly bar: number;
  /** What is selected on the timeline: a span, an empty stretch of a queue, or a whole strip. */
  readonly span: number;
  readonly gap: Place | undefined;
  readonly strip: Strip | undefined;
  /** The table is that of this range, or of this frame. */
  readonly range: Range | undefined;
  readonly frame: FrameRef | undefined;
  /** An index into `Report.flames`, and the node to which that graph is zoomed. */
  readonly flame: number;
  readonly node: number;
  /** It is zoomed further, to these children of that node. */
  readonly slice: Slice | undefined;
}

/** Reads a fragment. Anyone may have edited it, so whatever does not fit this report gets its default. */
export function parseFragment(
  fragment: string,
  report: Report,
): { state: State; view: Range | undefined; box: TracksBox } {
  const params = new URLSearchParams(fragment.replace(/^#/, ''));
  const numbers = (name: string, count: number): number[] | undefined => {
    const parts = params.get(name)?.split('_') ?? [];
    return parts.length === count && parts.every((part) => /^-?\d{1,16}$/.test(part))
      ? parts.map(Number)
      : undefined;
  };
  const index = (name: string, length: number, fallback = NONE): number => {
    const [value] = numbers(name, 1) ?? [NONE];
    return value >= 0 && value < length ? value : fallback;
  };
  const range = ([startNs, endNs]: number[] = []): Range | undefined =>
    startNs <= endNs ? { startNs, endNs } : undefined;

  const named = report.groupings.findIndex(({ by }) => by === params.get('by'));
  const by = named === NONE ? report.firstGrouping : named;
  const [track = NONE, ...gapTimes] = numbers('gap', 3) ?? [];
  const gap = range(gapTimes);
  const [process = NONE, frame = NONE] = numbers('frame', 2) ?? [];
  const flame = index('flame', report.flames.length, 0);
  const row = index('row', report.groupings[by].rows.length + report.spanTypes.length);
  const strips: Strip[] = [
    { type: 'track', index: index('track', report.tracks.length) },
    { type: 'counter', index: index('counter', report.counters.length) },
  ];
  const [from = 0, to = 0] = numbers('slice', 2) ?? [];
  const state: State = {
    tab: TABS.find((tab) => tab === params.get('tab')) ?? 'table',
    by,
    sort:
      [...SORT_KEYS, ...report.measures.map(({ name }) => name)].find((key) => key === params.get('sort')) ??
      'totalNs',
    ascending: params.has('ascending'),
    search: params.get('search') ?? '',
    row,
    highlight: row !== NONE && params.has('highlight'),
    bar: index('bar', Infinity),
    span: index('span', report.spans.length),
    gap: gap && report.tracks[track] && { track, ...gap },
    strip: strips.find((each) => each.index !== NONE),
    range: range(numbers('range', 2)),
    frame:
      frame > 0 && report.frames.some((each) => each.process === process) ? { process, frame } : undefined,
    flame,
    node: index('node', report.flames[flame].nodes.length),
    slice: from >= 0 && from < to ? { from, to } : undefined,
  };
  const box = { top: index('top', Infinity, 0), height: index('height', Infinity, 0) || undefined };
  return { state, view: range(numbers('view', 2)), box };
}

/** Leaves out what has its default. */
export function formatFragment(
  state: State,
  view: Range | undefined,
  box: TracksBox,
  report: Report,
): string {
  const { gap, strip, frame, slice } = state;
  const times = (range: Range | undefined): string | undefined =>
    range && `${Math.round(range.startNs)}_${Math.round(range.endNs)}`;
  const entries = Object.entries({
    tab: state.tab !== 'table' && state.tab,
    by: state.by !== report.firstGrouping && report.groupings[state.by].by,
    sort: state.sort !== 'totalNs' && state.sort,
    ascending: state.ascending && 1,
    search: state.search !== '' && state.search,
    row: state.row !== NONE && state.row,
    highlight: state.highlight && 1,
    bar: state.bar !== NONE && state.bar,
    span: state.span !== NONE && state.span,
    gap: gap && `${gap.track}_${times(gap)}`,
    ...(strip && { [strip.type]: strip.index }),
    range: times(state.range),
    frame: frame && `${frame.process}_${frame.frame}`,
    flame: state.flame !== 0 && state.flame,
    node: state.node !== NONE && state.node,
    slice: slice && `${slice.from}_${slice.to}`,
    view: times(view),
    top: box.top > 0 && Math.round(box.top),
    height: box.height,
  }).filter(([, value]) => value !== false && value !== undefined);
  return `#${new URLSearchParams(entries.map(([name, value]) => [name, `${value}`])).toString()}`;
}
