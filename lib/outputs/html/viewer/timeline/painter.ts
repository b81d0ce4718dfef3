// Draws the timeline: its titles, its tracks and counters, the ruler, and the range that is being measured.

import { firstIndex } from '../../../../util/first-index';
import { formatDuration } from '../../../../util/text';
import type { Range } from '../model';
import type { Store } from '../store';
import type { Brush } from './brush';
import { type Band, type Layout, ROW_HEIGHT, RULER_HEIGHT, topOfRow, TRACK_PADDING } from './layout';
import { paintRow } from './paint-spans';
import { ticksOf } from './ruler';
import type { View } from './view';

export interface Scene {
  readonly store: Store;
  readonly layout: Layout;
  readonly gutter: number;
  readonly height: number;
  readonly scrollTop: number;
  /** The range that the pointer is dragging over. */
  readonly dragged: Range | undefined;
}

function paintPlot(
  brush: Brush,
  view: View,
  { counter, low, high, height }: Band & { type: 'plot' },
  top: number,
): void {
  const { timesNs, values } = counter;
  const color = 'var(--accent)';
  const yOf = (value: number): number =>
    top + height - 1 - ((value - low) / (high - low || 1)) * (height - 6);
  const xOf = (i: number): number => Math.min(Math.max(view.xOf(timesNs[i]), -2), view.width + 2);
  const from = Math.max(0, firstIndex(timesNs.length, (i) => timesNs[i] >= view.fromNs) - 1);
  // A sample's value holds until the next sample. Samples within one pixel are drawn as a line over their range.
  for (let i = from; i < values.length && xOf(i) <= view.width;) {
    const x = Math.floor(xOf(i));
    let [least, most] = [values[i - 1] ?? Infinity, values[i - 1] ?? -Infinity];
    for (; i < values.length && xOf(i) < x + 1; i++) {
      least = Math.min(least, values[i] ?? least);
      most = Math.max(most, values[i] ?? most);
    }
    const width = (i < values.length ? Math.floor(xOf(i)) : x + 2) - x;
    if (least <= most) brush.fill(color, x, yOf(most) - 1, 1, yOf(least) - yOf(most) + 1);
    const value = values[i - 1];
    if (value === null) continue;
    const y = yOf(value);
    brush.fill(color, x, y, width, top + height - y, 0.15);
    brush.fill(color, x, y - 1, width, 1.5);
  }
}

/** The pixels of a range, cut to just beyond the view. */
function pixelsOf(view: View, { startNs, endNs }: Range): { left: number; width: number } {
  const [left, right] = [startNs, endNs].map((ns) => Math.min(Math.max(view.xOf(ns), -4), view.width + 4));
  return { left, width: Math.max(1, right - left) };
}

/** `shift` turns a height in the layout into one on the canvas. */
function paintBand(brush: Brush, { store, height }: Scene, band: Band, shift: number): void {
  const { view, state } = store;
  if (band.type === 'plot') paintPlot(brush, view, band, band.top + shift);
  if (band.type !== 'track') return;
  band.rows.forEach((row, index) => {
    const y = topOfRow(band, index) + shift;
    if (y + ROW_HEIGHT > RULER_HEIGHT && y < height) paintRow(brush, store, row, y);
  });
  if (state.gap?.track !== band.track) return;
  const { left, width } = pixelsOf(view, state.gap);
  const box = [left, topOfRow(band, 0) + shift, width, band.height - 2 * TRACK_PADDING - 1] as const;
  brush.fill('var(--text)', ...box, 0.08);
  brush.outline('var(--text)', ...box);
}

function paintTitle(brush: Brush, { store, gutter }: Scene, band: Band, shift: number): void {
  const [top, width] = [band.top + shift, gutter + store.view.width];
  if (band.type === 'heading') {
    brush.fill('var(--selected)', 0, top, width, band.height);
    brush.text('var(--text)', band.title, 8, top + band.height / 2 + 1, width - 16);
    return;
  }
  brush.fill('var(--line)', 0, top + band.height - 1, width, 1, 0.7);
  // The title of a tall track stays in sight for as long as the track does.
  const y =
    Math.max(top, Math.min(RULER_HEIGHT, top + band.height - (band.type === 'plot' ? band.height : 24))) + 12;
  brush.text('var(--text)', band.title, 8, y, gutter - 12);
  if (band.type === 'plot') brush.text('var(--muted)', band.peak, 8, y + 15, gutter - 12);
}

function paintRuler(brush: Brush, view: View): void {
  for (const { x, label } of ticksOf(view)) {
    brush.fill('var(--line)', x, 0, 1, RULER_HEIGHT);
    if (x + 5 + brush.widthOf(label) < view.width)
      brush.text('var(--muted)', label, x + 5, RULER_HEIGHT / 2 + 2);
  }
  // The line at the top shows which part of the trace is in view.
  const { startNs, endNs } = view.limits;
  const scale = view.width / (endNs - startNs);
  brush.fill('var(--line)', 0, 0, view.width, 3);
  brush.fill('var(--muted)', (view.fromNs - startNs) * scale, 0, Math.max(4, view.lengthNs * scale), 3, 0.7);
}

function paintRange(brush: Brush, { store: { view }, height }: Scene, range: Range): void {
  const { left, width } = pixelsOf(view, range);
  if (left + width < 0 || left > view.width) return;
  brush.fill('var(--accent)', left, RULER_HEIGHT, width, height, 0.08);
  for (const x of [left, left + width - 1]) brush.fill('var(--accent)', x, 4, 1, height);
  const label = formatDuration(range.endNs - range.startNs);
  const labelWidth = brush.widthOf(label) + 12;
  const x = Math.min(Math.max(left + (width - labelWidth) / 2, 0), view.width - labelWidth);
  brush.fill('var(--accent)', Math.min(x, left), 5, Math.max(labelWidth, width), RULER_HEIGHT - 6);
  brush.text('var(--page)', label, x + 6, RULER_HEIGHT / 2 + 2);
}

export function paint(brush: Brush, scene: Scene): void {
  const { store, layout, gutter, height, scrollTop } = scene;
  const { view } = store;
  const { context } = brush;
  const bands = layout.between(scrollTop, scrollTop + height - RULER_HEIGHT);
  const shift = RULER_HEIGHT - scrollTop;
  const inPlot = (draw: () => void): void => {
    context.save();
    context.translate(gutter, 0);
    context.beginPath();
    context.rect(0, 0, view.width, height);
    context.clip();
    draw();
    context.restore();
  };

  brush.begin();
  brush.fill('var(--panel)', 0, 0, gutter, height);
  inPlot(() => {
    brush.fill('var(--page)', 0, 0, view.width, height);
    for (const { x } of ticksOf(view)) brush.fill('var(--panel)', x, 0, 1, height);
    for (const band of bands) paintBand(brush, scene, band, shift);
  });
  for (const band of bands) paintTitle(brush, scene, band, shift);
  const chosen = store.state.strip && layout.ofStrip(store.state.strip);
  if (chosen)
    brush.outline('var(--text)', 1, chosen.top + shift + 1, gutter + view.width - 2, chosen.height - 2);
  brush.fill('var(--panel)', 0, 0, gutter + view.width, RULER_HEIGHT);
  brush.fill('var(--line)', 0, RULER_HEIGHT - 1, gutter + view.width, 1);
  // The corner names the process whose heading has scrolled away.
  const owner = layout.bands.findLast(({ type, top }) => type === 'heading' && top <= scrollTop);
  if (owner?.type === 'heading' && owner.top < scrollTop)
    brush.text('var(--muted)', owner.tag, 8, RULER_HEIGHT / 2 + 2, gutter - 12);
  inPlot(() => {
    paintRuler(brush, view);
    const range = scene.dragged ?? store.state.range;
    if (range) paintRange(brush, scene, range);
  });
}
