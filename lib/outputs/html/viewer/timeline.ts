// The timeline's state, and how the pointer and the keyboard change it.

import { firstIndex } from '../../../util/first-index';
import { printable } from '../../../util/text';
import { describeSpan } from './describe';
import { byId, element } from './dom';
import { type Band, formatValue, layOut, RULER_HEIGHT, View } from './layout';
import { nearestSpan, type SpanRef, type Report } from './model';
import { Painter } from './painter';
import type { Matches } from './search';
import type { Theme } from './theme';

/** How far from a span the pointer still hits it, and how far the pointer may move before a click becomes a drag. */
const SLACK_PIXELS = 3;
const ZOOM_STEP = 1.5;
const PAN_SHARE = 0.15;

export class Timeline {
  selected: SpanRef | undefined;
  #matches: Matches | undefined;
  #frameRequested = false;
  #drag: { x: number; y: number; moved: boolean } | undefined;

  readonly #box = byId('timeline');
  readonly #canvas = this.#box.querySelector('canvas')!;
  readonly #context = this.#canvas.getContext('2d', { alpha: false })!;
  readonly #painter = new Painter(this.#context);
  readonly #tooltip = byId('tooltip');
  readonly #view: View;
  readonly #bands: readonly Band[];
  readonly #fullHeight: number;

  constructor(
    private readonly report: Report,
    private theme: Theme,
    private readonly onSelect: (zoneType: number) => void,
  ) {
    this.#view = new View(report.durationNs);
    ({ bands: this.#bands, height: this.#fullHeight } = layOut(report));
    this.#box.style.height = `${this.#fullHeight + 2}px`;
    this.#listen();
    this.#paint();
  }

  setTheme(theme: Theme): void {
    this.theme = theme;
    this.#repaint();
  }

  setMatches(matches: Matches | undefined): void {
    this.#matches = matches;
    this.#repaint();
  }

  /**
   * Selects a span and scrolls it into view. With `enlarge`, it also zooms in until the span is wide enough to read.
   */
  select(span: SpanRef | undefined, enlarge = false): void {
    this.selected = span;
    byId('selection').textContent = span ? describeSpan(this.report, span).join(' · ') : '';
    this.#repaint();
    if (!span) return;
    this.onSelect(span.row.zoneType[span.index]);

    const view = this.#view;
    const [startNs, endNs] = [span.row.startNs[span.index], span.row.endNs[span.index]];
    const lengthNs = enlarge ? Math.min(view.lengthNs, 20 * (endNs - startNs)) : view.lengthNs;
    if (lengthNs < view.lengthNs || view.xOf(endNs) < 0 || view.xOf(startNs) > view.width) {
      view.centre((startNs + endNs) / 2, lengthNs);
    }
    const box = this.#box;
    const { top, height } = this.#bands.find((band) => band.type === 'row' && band.row === span.row)!;
    box.scrollTop = Math.min(top, Math.max(box.scrollTop, RULER_HEIGHT + top + height - box.clientHeight));
  }

  #listen(): void {
    const [box, canvas, view] = [this.#box, this.#canvas, this.#view];
    new ResizeObserver(() => this.#repaint()).observe(box);
    box.addEventListener('scroll', () => this.#repaint());
    box.addEventListener('keydown', (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#press(event.key)) event.preventDefault();
    });
    for (const [id, key] of Object.entries({ 'zoom-in': '+', 'zoom-out': '-', 'zoom-all': '0' })) {
      byId(id).addEventListener('click', () => this.#press(key));
    }
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      const [x, y] = [scale * event.deltaX, scale * event.deltaY];
      if (event.shiftKey || Math.abs(x) > Math.abs(y)) view.pan(x || y);
      else view.zoom(Math.exp(-y / 300), event.offsetX);
      this.#hover(event);
      this.#repaint();
    };
    canvas.addEventListener('wheel', onWheel, { passive: false });
    canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#drag = { x: event.clientX, y: event.clientY, moved: false };
    });
    canvas.addEventListener('pointermove', (event) =>
      this.#drag ? this.#dragTo(event) : this.#hover(event),
    );
    canvas.addEventListener('pointerup', (event) => {
      if (this.#drag && !this.#drag.moved) this.select(this.#spanAt(event));
    });
    canvas.addEventListener('lostpointercapture', () => (this.#drag = undefined));
    canvas.addEventListener('pointerleave', () => (this.#tooltip.hidden = true));
    canvas.addEventListener('dblclick', () => this.#press('Enter'));
  }

  /** Handles a key. Returns false if the timeline has no use for it. */
  #press(key: string): boolean {
    const { selected } = this;
    const view = this.#view;
    const focus = selected
      ? view.xOf((selected.row.startNs[selected.index] + selected.row.endNs[selected.index]) / 2)
      : -1;
    const x = focus >= 0 && focus <= view.width ? focus : view.width / 2;
    switch (key.toLowerCase()) {
      case '+':
      case '=':
      case 'w':
        view.zoom(ZOOM_STEP, x);
        break;
      case '-':
      case 's':
        view.zoom(1 / ZOOM_STEP, x);
        break;
      case 'a':
        view.pan(-PAN_SHARE * view.width);
        break;
      case 'd':
        view.pan(PAN_SHARE * view.width);
        break;
      case '0':
      case 'home':
        view.show(0, Infinity);
        break;
      case 'enter':
        this.#fitSelected();
        break;
      case 'escape':
        this.select(undefined);
        break;
      case 'arrowleft':
      case 'arrowright':
        this.#step(0, key === 'ArrowLeft' ? -1 : 1);
        break;
      case 'arrowup':
      case 'arrowdown':
        this.#step(key === 'ArrowUp' ? -1 : 1, 0);
        break;
      default:
        return false;
    }
    this.#tooltip.hidden = true;
    this.#repaint();
    return true;
  }

  #fitSelected(): void {
    if (!this.selected) return;
    const { row, index } = this.selected;
    this.#view.centre(
      (row.startNs[index] + row.endNs[index]) / 2,
      1.2 * (row.endNs[index] - row.startNs[index]),
    );
  }

  /**
   * Moves the selection by a number of rows or of spans. If nothing is selected, it selects the span at the top left
   * of the view.
   */
  #step(rows: number, spans: number): void {
    const all = this.report.rows;
    if (!this.selected) {
      if (all.length > 0) this.select(nearestSpan(all[0], this.#view.fromNs));
      return;
    }
    const { row, index } = this.selected;
    const otherRow = all[all.indexOf(row) + rows];
    if (rows !== 0 && otherRow)
      this.select(nearestSpan(otherRow, (row.startNs[index] + row.endNs[index]) / 2));
    if (spans !== 0 && index + spans in row.startNs) this.select({ row, index: index + spans });
  }

  #dragTo({ clientX, clientY }: PointerEvent): void {
    const drag = this.#drag!;
    if (!drag.moved && Math.hypot(clientX - drag.x, clientY - drag.y) <= SLACK_PIXELS) return;
    this.#view.pan(drag.x - clientX);
    this.#box.scrollTop += drag.y - clientY;
    this.#drag = { x: clientX, y: clientY, moved: true };
    this.#tooltip.hidden = true;
    this.#repaint();
  }

  #bandAt({ offsetY }: MouseEvent): Band | undefined {
    const y = offsetY - RULER_HEIGHT + this.#box.scrollTop;
    return offsetY < RULER_HEIGHT
      ? undefined
      : this.#bands.find(({ top, height }) => y >= top && y < top + height);
  }

  #spanAt(event: MouseEvent): SpanRef | undefined {
    const band = this.#bandAt(event);
    if (band?.type !== 'row') return undefined;
    const nearest = nearestSpan(band.row, this.#view.timeAt(event.offsetX));
    return nearest.distanceNs <= SLACK_PIXELS * this.#view.nsPerPixel ? nearest : undefined;
  }

  #describeAt(event: MouseEvent): string[] {
    const band = this.#bandAt(event);
    if (band?.type === 'plot') {
      const { title, unit, timesNs, values } = band.counter;
      const timeNs = this.#view.timeAt(event.offsetX);
      const next = firstIndex(timesNs.length, (i) => timesNs[i] > timeNs);
      return next > 0 ? [printable(title, 300), printable(formatValue(values[next - 1], unit), 100)] : [];
    }
    const span = this.#spanAt(event);
    return span ? describeSpan(this.report, span) : [];
  }

  #hover(event: MouseEvent): void {
    const tooltip = this.#tooltip;
    const [title, ...lines] = this.#describeAt(event);
    tooltip.hidden = title === undefined;
    if (tooltip.hidden) return;
    tooltip.replaceChildren(element('strong', '', title), `\n${lines.join('\n')}`);
    tooltip.style.left = '0';
    const [width, height] = [tooltip.offsetWidth + 14, tooltip.offsetHeight + 14];
    const fitsRight = event.clientX + width < document.documentElement.clientWidth;
    tooltip.style.left = `${fitsRight ? event.clientX + 14 : Math.max(0, event.clientX - width)}px`;
    tooltip.style.top = `${event.clientY + (event.clientY + height < innerHeight ? 14 : -height)}px`;
  }

  #repaint(): void {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      this.#paint();
    });
  }

  #paint(): void {
    const [box, canvas, view] = [this.#box, this.#canvas, this.#view];
    const { clientWidth, clientHeight: height, scrollTop } = box;
    const [pixelsWide, pixelsHigh] = [clientWidth, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== pixelsWide || canvas.height !== pixelsHigh) {
      [canvas.width, canvas.height] = [pixelsWide, pixelsHigh];
    }
    // The canvas is sticky and only as tall as the box. The empty element after it gives the scroll bar its range.
    canvas.style.height = `${height}px`;
    (canvas.nextElementSibling as HTMLElement).style.height = `${Math.max(0, this.#fullHeight - height)}px`;
    view.width = Math.max(1, clientWidth);
    this.#context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    const { report, theme, selected } = this;
    this.#painter.paint({
      report,
      bands: this.#bands,
      view,
      theme,
      scrollTop,
      height,
      matches: this.#matches,
      selected,
    });
    box.dataset.fromNs = `${view.fromNs}`;
    box.dataset.lengthNs = `${view.lengthNs}`;
  }
}
