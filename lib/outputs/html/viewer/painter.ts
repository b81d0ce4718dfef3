// Draws the timeline on a canvas. The cost of a row depends on the width of the view, and hardly on the number of its
// zones.

import { firstIndex } from '../../../util/first-index';
import { formatDuration, printable } from '../../../util/text';
import { type Band, RULER_HEIGHT, type View } from './layout';
import type { SpanRef, Report, Row } from './model';
import type { Matches } from './search';
import type { Theme } from './theme';

const FONT = '12px system-ui, sans-serif';
const MIN_TICK_SPACING = 110;
const MIN_LABEL_WIDTH = 28;
const DIMMED = 0.2;

export interface Scene {
  readonly report: Report;
  readonly bands: readonly Band[];
  readonly view: View;
  readonly theme: Theme;
  readonly scrollTop: number;
  readonly height: number;
  readonly matches: Matches | undefined;
  readonly selected: SpanRef | undefined;
}

export class Painter {
  /** The label of each zone type that has been drawn, and its measured width. */
  readonly #labels = new Map<number, { text: string; width: number }>();
  /** The canvas takes longer to parse an oklch() colour than to fill with it, so each is converted to RGB once. */
  readonly #rgb = new Map<string, string>();
  readonly #probe = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;

  constructor(private readonly context: CanvasRenderingContext2D) {}

  paint(scene: Scene): void {
    const { context } = this;
    const { view, theme, height } = scene;
    context.font = FONT;
    context.textBaseline = 'middle';
    this.#fill(theme.page, 0, 0, view.width, height);
    const ticks = ticksOf(view);
    for (const { x } of ticks) this.#fill(theme.panel, x, 0, 1, height);

    for (const band of scene.bands) {
      const y = RULER_HEIGHT + band.top - scene.scrollTop;
      if (y + band.height < RULER_HEIGHT || y > height) continue;
      if (band.type === 'title') this.#title(scene, band.text, y, band.height);
      else if (band.type === 'plot') this.#plot(scene, band, y);
      else this.#row(scene, band.row, y + 1, band.height - 1);
    }

    this.#fill(theme.page, 0, 0, view.width, RULER_HEIGHT);
    for (const { x, label } of ticks) {
      this.#fill(theme.line, x, 0, 1, RULER_HEIGHT);
      context.fillStyle = theme.muted;
      context.fillText(label, x + 5, RULER_HEIGHT / 2);
    }
  }

  #title({ view, theme }: Scene, text: string, y: number, height: number): void {
    const { context } = this;
    this.#fill(theme.panel, 0, y, view.width, height - 1);
    this.#fill(theme.line, 0, y, view.width, 1);
    context.fillStyle = theme.text;
    context.font = `600 ${FONT}`;
    context.fillText(printable(text, 200), 8, y + height / 2 + 1);
    context.font = FONT;
  }

  #row(scene: Scene, row: Row, y: number, height: number): void {
    const { matches, selected, view, theme } = scene;
    this.#spans(scene, row, undefined, y, height, matches ? DIMMED : 1);
    if (matches) this.#spans(scene, row, matches.spans.get(row), y, height, 1);
    this.context.globalAlpha = 1;
    if (selected?.row !== row) return;
    const left = Math.max(view.xOf(row.startNs[selected.index]), -4);
    const right = Math.min(view.xOf(row.endNs[selected.index]), view.width + 4);
    this.context.strokeStyle = theme.text;
    this.context.lineWidth = 2;
    if (right >= left) this.context.strokeRect(left, y + 1, Math.max(right - left, 1), height - 2);
  }

  /**
   * Draws the spans whose indices are in `subset`, or all. Spans that share a pixel are drawn as one, paler the less
   * of it they cover.
   */
  #spans(
    scene: Scene,
    row: Row,
    subset: Uint32Array | undefined,
    y: number,
    height: number,
    alpha: number,
  ): void {
    const { view, theme } = scene;
    const { startNs, endNs, coveredNs } = row;
    const length = (subset ?? startNs).length;
    const spanAt = (n: number): number => (subset ? subset[n] : n);
    const colorOf = (i: number): string => this.#toRgb(theme.zones[row.zoneType[i]]);
    for (let n = firstIndex(length, (k) => endNs[spanAt(k)] >= view.fromNs); n < length;) {
      const i = spanAt(n);
      const left = Math.max(view.xOf(startNs[i]), 0);
      if (left >= view.width) break;
      const width = Math.min(view.xOf(endNs[i]), view.width) - left;
      if (width >= 1) {
        const density = (coveredNs[i + 1] - coveredNs[i]) / (endNs[i] - startNs[i]);
        this.context.globalAlpha = alpha * (0.5 + 0.5 * density);
        this.#fill(colorOf(i), left, y, width > 3 ? width - 1 : width, height);
        if (width >= MIN_LABEL_WIDTH) this.#label(scene, row, i, left, y + height / 2 + 1, width);
        n++;
        continue;
      }
      const x = Math.floor(left);
      const limitNs = view.timeAt(x + 1);
      const next = firstIndex(length, (k) => endNs[spanAt(k)] > limitNs, n + 1);
      const density = subset ? 1 : Math.min(1, (coveredNs[next] - coveredNs[n]) / view.nsPerPixel);
      this.context.globalAlpha = alpha * (0.6 + 0.4 * density);
      // The pixel takes the colour of the span at its middle, so each zone type gets pixels in proportion to its
      // time.
      const middleNs = view.timeAt(x + 0.5);
      const middle = firstIndex(next - 1, (k) => endNs[spanAt(k)] > middleNs, n);
      // A sparse pixel is drawn two wide so that it stays visible. Spans in the next pixel paint over the extra one.
      this.#fill(colorOf(spanAt(middle)), x, y, density < 0.5 ? 2 : 1, height);
      n = next;
    }
  }

  #label({ report, theme }: Scene, row: Row, i: number, x: number, y: number, width: number): void {
    const { context } = this;
    const zoneType = row.zoneType[i];
    let label = this.#labels.get(zoneType);
    if (!label) {
      const text = printable(report.zoneTypes[zoneType].name, 200);
      this.#labels.set(zoneType, (label = { text, width: context.measureText(text).width }));
    }
    const room = width - 9;
    let text = label.text;
    if (row.count[i] > 1) text = `${row.count[i]} zones`;
    else if (label.width > room)
      text = printable(text, Math.max(2, Math.floor(([...text].length * room) / label.width) - 1));
    else if (label.width + 70 < room) text += `  ${formatDuration(row.endNs[i] - row.startNs[i])}`;
    context.fillStyle = theme.text;
    context.fillText(text, x + 4, y, room);
  }

  #plot({ view, theme }: Scene, { counter, low, high, height }: Band & { type: 'plot' }, top: number): void {
    const { context } = this;
    const { timesNs, values } = counter;
    const yOf = (value: number): number => top + height - ((value - low) / (high - low || 1)) * (height - 3);
    const xOf = (i: number): number => Math.min(Math.max(view.xOf(timesNs[i]), -2), view.width + 2);
    const from = Math.max(0, firstIndex(timesNs.length, (i) => timesNs[i] >= view.fromNs) - 1);
    context.fillStyle = theme.accent;
    // A sample's value holds until the next sample. Samples within one pixel are drawn as a line over their range.
    for (let i = from; i < values.length && xOf(i) <= view.width;) {
      const x = Math.floor(xOf(i));
      let [least, most] = [values[Math.max(0, i - 1)], values[Math.max(0, i - 1)]];
      for (; i < values.length && xOf(i) < x + 1; i++) {
        least = Math.min(least, values[i]);
        most = Math.max(most, values[i]);
      }
      const width = (i < values.length ? Math.floor(xOf(i)) : x + 2) - x;
      const y = yOf(values[i - 1]);
      context.globalAlpha = 0.18;
      context.fillRect(x, y, width, top + height - y);
      context.globalAlpha = 1;
      context.fillRect(x, yOf(most) - 1, 1, yOf(least) - yOf(most) + 1);
      context.fillRect(x, y - 1, width, 1.5);
    }
  }

  #fill(color: string, x: number, y: number, width: number, height: number): void {
    this.context.fillStyle = color;
    this.context.fillRect(x, y, width, height);
  }

  #toRgb(color: string): string {
    let rgb = this.#rgb.get(color);
    if (!rgb) {
      this.#probe.fillStyle = color;
      this.#probe.fillRect(0, 0, 1, 1);
      this.#rgb.set(color, (rgb = `rgb(${this.#probe.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`));
    }
    return rgb;
  }
}

/** The ticks of the ruler: round times in view, labelled with just enough digits to tell them apart. */
function ticksOf(view: View): { x: number; label: string }[] {
  const leastNs = Math.max(1, MIN_TICK_SPACING * view.nsPerPixel);
  const power = 10 ** Math.floor(Math.log10(leastNs));
  const stepNs = power * ([1, 2, 5].find((factor) => factor * power >= leastNs) ?? 10);
  const endNs = view.fromNs + view.lengthNs;
  const exponent = Math.min(3, Math.floor(Math.log10(Math.max(endNs, 1)) / 3));
  const [scale, unit] = [1000 ** exponent, ['ns', 'µs', 'ms', 's'][exponent]];
  const digits = Math.max(0, 3 * exponent - Math.floor(Math.log10(stepNs)));
  const ticks = [];
  for (
    let timeNs = Math.ceil(Math.max(view.fromNs, 0) / stepNs) * stepNs;
    timeNs <= endNs;
    timeNs += stepNs
  ) {
    ticks.push({ x: Math.floor(view.xOf(timeNs)), label: `${(timeNs / scale).toFixed(digits)} ${unit}` });
  }
  return ticks;
}
