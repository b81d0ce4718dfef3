import { SpanRole } from '../../data';
import type { Range, Report } from '../model';

/** The shortest time that the view can be zoomed in to. */
const MIN_VIEW_NS = 50;

/** The share of the trace's length that is left free at each end, so that its first and last zones show. */
const MARGIN = 0.005;

/** Something is at a useful size if it takes between these shares of the view. If not, it is given FOCUS_SHARE. */
const [MIN_USEFUL_SHARE, MAX_USEFUL_SHARE] = [0.05, 0.8];
const FOCUS_SHARE = 0.2;

/** The time from the ruler's zero to the end of the trace, widened to hold the tracks of these roles. */
function extentOf(report: Report, wanted: (role: SpanRole) => boolean): Range {
  let [startNs, endNs] = [0, report.durationNs];
  for (const { track, from, to } of report.spanRows) {
    if (!wanted(report.tracks[track].role)) continue;
    startNs = Math.min(startNs, report.spans.startNs[from]);
    endNs = Math.max(endNs, report.spans.endNs[to - 1]);
  }
  const marginNs = Math.ceil(Math.max(MARGIN * (endNs - startNs), (MIN_VIEW_NS - (endNs - startNs)) / 2));
  return { startNs: startNs - marginNs, endNs: endNs + marginNs };
}

/** The range of time that is in view. */
export class View {
  fromNs = 0;
  lengthNs = 1;
  /** In CSS pixels. */
  width = 1;
  /** The view never leaves this. It includes what threads did before the GPU's first work, and after its last. */
  readonly limits: Range;
  /** What "Show all" shows. */
  readonly #home: Range;

  constructor(
    report: Report,
    private readonly onChange: () => void,
  ) {
    this.limits = extentOf(report, () => true);
    this.#home = extentOf(report, (role) => role === SpanRole.Idle);
  }

  get range(): Range {
    return { startNs: this.fromNs, endNs: this.fromNs + this.lengthNs };
  }

  get isHome(): boolean {
    return this.fromNs === this.#home.startNs && this.range.endNs === this.#home.endNs;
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
    this.fromNs = Math.min(Math.max(fromNs, this.limits.startNs), this.limits.endNs - this.lengthNs);
    this.onChange();
  }

  showAll(): void {
    this.show(this.#home.startNs, this.#home.endNs - this.#home.startNs);
  }

  /** Fills most of the view with a range. */
  fit(range: Range): void {
    this.#centre(range, 1.2 * (range.endNs - range.startNs));
  }

  /** Shows a range at a useful size, and changes no more than that needs. */
  focus(range: Range): void {
    const durationNs = range.endNs - range.startNs;
    // A mere moment has no size.
    if (durationNs === 0) return this.bringIn(range);
    const share = durationNs / this.lengthNs;
    const homeNs = this.#home.endNs - this.#home.startNs;
    if (share < MIN_USEFUL_SHARE || share > MAX_USEFUL_SHARE)
      this.#centre(range, Math.min(durationNs / FOCUS_SHARE, Math.max(homeNs, 1.2 * durationNs)));
    else if (range.startNs < this.fromNs || range.endNs > this.range.endNs)
      this.#centre(range, this.lengthNs);
  }

  /** Pans to a range if no part of it is in view. */
  bringIn(range: Range): void {
    if (range.endNs <= this.fromNs || range.startNs >= this.range.endNs) this.#centre(range, this.lengthNs);
  }

  pan(pixels: number): void {
    this.show(this.timeAt(pixels), this.lengthNs);
  }

  /** Zooms in by `factor`, and keeps the time at the pixel `x` in place. */
  zoom(factor: number, x: number): void {
    const lengthNs = this.#allowed(this.lengthNs / factor);
    this.show(this.timeAt(x) - (x / this.width) * lengthNs, lengthNs);
  }

  #centre({ startNs, endNs }: Range, lengthNs: number): void {
    this.show((startNs + endNs - this.#allowed(lengthNs)) / 2, lengthNs);
  }

  #allowed(lengthNs: number): number {
    return Math.min(Math.max(lengthNs, MIN_VIEW_NS), this.limits.endNs - this.limits.startNs);
  }
}
