// The geometry of the timeline: the vertical position of each row, and the range of time that is in view.

import { formatBytes } from '../../../util/text';
import type { CounterData } from '../data';
import type { Report, Row } from './model';

export const RULER_HEIGHT = 24;
const TITLE_HEIGHT = 22;
const ROW_HEIGHT = 20;
const PLOT_HEIGHT = 46;
const TRACK_GAP = 6;

/** The shortest time that the view can be zoomed in to. */
const MIN_VIEW_NS = 50;

/** The share of the trace's length that is left free at each end, so that its first and last zones show. */
const MARGIN = 0.005;

/** A horizontal strip of the timeline. `top` is measured from the bottom of the ruler. */
export type Band = { top: number; height: number } & (
  | { type: 'title'; text: string }
  | { type: 'row'; row: Row }
  | { type: 'plot'; counter: CounterData; low: number; high: number }
);

export function layOut(report: Report): { bands: Band[]; height: number } {
  const bands: Band[] = [];
  let bottom = 0;
  const strip = (height: number): { top: number; height: number } => ({
    top: (bottom += height) - height,
    height,
  });
  let rowIndex = 0;
  for (const { title, rows } of report.tracks) {
    bands.push({ type: 'title', text: title, ...strip(TITLE_HEIGHT) });
    for (let i = 0; i < rows.length; i++)
      bands.push({ type: 'row', row: report.rows[rowIndex++], ...strip(ROW_HEIGHT) });
    bottom += TRACK_GAP;
  }
  for (const counter of report.counters) {
    const [low, high] = [Math.min(0, ...counter.values), Math.max(...counter.values)];
    const text = `${counter.title}, up to ${formatValue(high, counter.unit)}`;
    bands.push({ type: 'title', text, ...strip(TITLE_HEIGHT) });
    bands.push({ type: 'plot', counter, low, high, ...strip(PLOT_HEIGHT) });
    bottom += TRACK_GAP;
  }
  return { bands, height: RULER_HEIGHT + bottom };
}

export function formatValue(value: number, unit: string): string {
  if (unit === 'B') return formatBytes(value);
  return `${value.toLocaleString('en-US', { maximumSignificantDigits: 4 })} ${unit}`.trim();
}

/** The range of time that is in view. It always stays within the trace and its margins. */
export class View {
  fromNs: number;
  lengthNs: number;
  /** In CSS pixels. */
  width = 1;
  readonly #earliestNs: number;
  readonly #wholeNs: number;

  constructor(durationNs: number) {
    this.fromNs = this.#earliestNs = -MARGIN * durationNs;
    this.lengthNs = this.#wholeNs = Math.max((1 + 2 * MARGIN) * durationNs, MIN_VIEW_NS);
  }

  get nsPerPixel(): number {
    return this.lengthNs / this.width;
  }

  xOf(timeNs: number): number {
    return (timeNs - this.fromNs) / this.nsPerPixel;
  }

  timeAt(x: number): number {
    return this.fromNs + x * this.nsPerPixel;
  }

  show(fromNs: number, lengthNs: number): void {
    this.lengthNs = this.#allowed(lengthNs);
    this.fromNs = Math.min(
      Math.max(fromNs, this.#earliestNs),
      this.#earliestNs + this.#wholeNs - this.lengthNs,
    );
  }

  centre(timeNs: number, lengthNs: number): void {
    this.show(timeNs - this.#allowed(lengthNs) / 2, lengthNs);
  }

  pan(pixels: number): void {
    this.show(this.timeAt(pixels), this.lengthNs);
  }

  /** Zooms in by `factor`, and keeps the time at the pixel `x` in place. */
  zoom(factor: number, x: number): void {
    const lengthNs = this.#allowed(this.lengthNs / factor);
    this.show(this.timeAt(x) - (x / this.width) * lengthNs, lengthNs);
  }

  #allowed(lengthNs: number): number {
    return Math.min(Math.max(lengthNs, MIN_VIEW_NS), this.#wholeNs);
  }
}
