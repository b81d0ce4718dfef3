// Connects the timeline's canvas to the store and to the pointer. It is outside Preact, because it repaints in every
// frame of a pan.

import { fitSelection } from '../keys';
import { NONE, type Range, spanRowIndexOf } from '../model';
import { frameOfSpan, frameState, measure, NO_SELECTION, selectSpan } from '../navigation';
import type { State } from '../state';
import type { Store } from '../store';
import type { Tip } from '../components/tooltip';
import { Brush } from './brush';
import { type Hit, hitIn, SLACK_PIXELS } from './hit';
import { gutterOf, Layout, ROW_HEIGHT, RULER_HEIGHT, topOfRow, TRACK_PADDING } from './layout';
import { paint } from './painter';

/** At first, the timeline takes at most this share of the window's height. */
const MAX_HEIGHT = '36vh';

interface Drag {
  readonly pans: boolean;
  readonly startNs: number;
  x: number;
  y: number;
  moved: boolean;
}

export class TimelineCanvas {
  readonly #layout: Layout;
  readonly #canvas: HTMLCanvasElement;
  #brush: Brush;
  #gutter = 0;
  #frameRequested = false;
  #drag: Drag | undefined;
  #dragged: Range | undefined;
  /** The selection to which it has scrolled. */
  #revealed: Pick<State, keyof typeof NO_SELECTION> = NO_SELECTION;

  /** `box` scrolls. It holds a sticky canvas as tall as itself, and then an element that gives the scroll bar its range. */
  constructor(
    private readonly store: Store,
    private readonly box: HTMLElement,
    private readonly showTip: (tip: Tip | undefined) => void,
  ) {
    this.#layout = new Layout(store.report);
    this.#canvas = box.querySelector('canvas')!;
    this.#brush = new Brush(this.#canvas.getContext('2d', { alpha: false })!);
    this.#listenToPage();
    this.#listenToPointer();
    this.#followAddress();
  }

  /** An address that does not say how far the tracks are scrolled shows its selection. */
  #followAddress(): void {
    const { box } = this;
    const { top, height } = this.store.box;
    box.style.height = height
      ? `${height}px`
      : `min(${RULER_HEIGHT + this.#layout.height + 2}px, ${MAX_HEIGHT})`;
    // Painting gives the scroll bar its range.
    this.#paint();
    box.scrollTop = top;
    this.#revealed = top > 0 ? this.store.state : NO_SELECTION;
    this.#revealSelection();
  }

  #boxMoved(): void {
    const { scrollTop, style } = this.box;
    // Dragging its corner sets a height in pixels.
    this.store.moveBox({ top: scrollTop, height: Math.round(parseFloat(style.height)) || undefined });
    this.#repaint();
  }

  #listenToPage(): void {
    const { events } = this.store;
    new ResizeObserver(() => this.#boxMoved()).observe(this.box);
    this.box.addEventListener('scroll', () => this.#boxMoved());
    events.addEventListener('address', () => this.#followAddress());
    events.addEventListener('view', () => {
      this.showTip(undefined);
      this.#repaint();
    });
    events.addEventListener('state', () => {
      this.#revealSelection();
      this.#repaint();
    });
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
      this.#brush = new Brush(this.#brush.context);
      this.#repaint();
    });
  }

  #listenToPointer(): void {
    const canvas = this.#canvas;
    canvas.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      const { x, y } = this.#pointOf(event);
      const pans = event.shiftKey || y < RULER_HEIGHT || event.pointerType === 'touch';
      this.#drag = { pans, startNs: this.store.view.timeAt(Math.max(0, x)), x, y, moved: false };
    });
    canvas.addEventListener('pointermove', (event) =>
      this.#drag ? this.#dragTo(event) : this.#hover(event),
    );
    canvas.addEventListener('pointerup', (event) => {
      if (this.#dragged) measure(this.store, this.#dragged);
      else if (this.#drag && !this.#drag.moved) this.#select(this.#hitAt(event));
      this.#endDrag();
    });
    canvas.addEventListener('pointercancel', () => this.#endDrag());
    canvas.addEventListener('pointerleave', () => this.showTip(undefined));
    canvas.addEventListener('dblclick', () => this.store.navigate(() => fitSelection(this.store)));
  }

  /** A plain turn of the wheel is left to the browser, which scrolls the tracks and then the page. */
  #wheel(event: WheelEvent): void {
    const { view } = this.store;
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [across, down] = [scale * event.deltaX, scale * event.deltaY];
    const { x, y } = this.#pointOf(event);
    this.showTip(undefined);
    if (event.shiftKey || Math.abs(across) > Math.abs(down)) view.pan(across || down);
    else if (event.ctrlKey || event.metaKey || y < RULER_HEIGHT)
      view.zoom(Math.exp(-down / 300), Math.max(0, x));
    else return;
    event.preventDefault();
  }

  #dragTo(event: PointerEvent): void {
    const [drag, { view }] = [this.#drag!, this.store];
    const { x, y } = this.#pointOf(event);
    if (!drag.moved && Math.hypot(x - drag.x, drag.pans ? y - drag.y : 0) <= SLACK_PIXELS) return;
    if (drag.pans) {
      view.pan(drag.x - x);
      if (event.shiftKey) this.box.scrollTop += drag.y - y;
    } else {
      const timeNs = view.timeAt(Math.min(Math.max(x, 0), view.width));
      this.#dragged = { startNs: Math.min(timeNs, drag.startNs), endNs: Math.max(timeNs, drag.startNs) };
    }
    Object.assign(drag, { x, y, moved: true });
    this.showTip(undefined);
    this.#repaint();
  }

  #endDrag(): void {
    this.#drag = this.#dragged = undefined;
    this.#repaint();
  }

  #select({ span = NONE, gap }: Partial<Hit> = {}): void {
    const { store } = this;
    const frame = frameOfSpan(store.report, span);
    store.navigate(() => {
      selectSpan(store, span);
      store.update(frame ? frameState(store.report, frame) : { gap });
    });
  }

  #hover(event: PointerEvent): void {
    const description = this.#hitAt(event)?.description;
    this.#canvas.style.cursor = this.#pointOf(event).y < RULER_HEIGHT ? 'grab' : '';
    this.showTip(description && { description, x: event.clientX, y: event.clientY });
  }

  /** `x` counts from the right of the titles. */
  #pointOf({ clientX, clientY }: MouseEvent): { x: number; y: number } {
    const { left, top } = this.#canvas.getBoundingClientRect();
    return { x: clientX - left - this.#gutter, y: clientY - top };
  }

  #hitAt(event: MouseEvent): Hit | undefined {
    const { x, y } = this.#pointOf(event);
    const height = y - RULER_HEIGHT + this.box.scrollTop;
    const band = y < RULER_HEIGHT ? undefined : this.#layout.between(height, height).at(0);
    return band && hitIn(this.store, band, x, height);
  }

  #revealSelection(): void {
    const { report, state } = this.store;
    const { span, gap, strip } = state;
    if (span === this.#revealed.span && gap === this.#revealed.gap && strip === this.#revealed.strip) return;
    this.#revealed = state;
    const whole = gap ? this.#layout.ofTrack[gap.track] : strip && this.#layout.ofStrip(strip);
    if (whole) this.#scrollTo(whole.top, whole.height);
    if (span === NONE) return;
    const row = report.spanRows[spanRowIndexOf(report, span)];
    const band = this.#layout.ofTrack[row.track];
    const top = topOfRow(band, report.rowsOfTrack[row.track].indexOf(row));
    this.#scrollTo(top - TRACK_PADDING, ROW_HEIGHT + 2 * TRACK_PADDING, band.top);
  }

  /** If a strip is out of sight, it scrolls as close to `wantedTop` as still shows the strip. */
  #scrollTo(top: number, height: number, wantedTop = top): void {
    const { box } = this;
    const least = Math.min(top, RULER_HEIGHT + top + height - box.clientHeight);
    if (box.scrollTop < least || box.scrollTop > top) box.scrollTop = Math.max(least, wantedTop);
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
    const { box, store } = this;
    const [canvas, layout] = [this.#canvas, this.#layout];
    const { clientWidth: width, clientHeight: height, scrollTop } = box;
    const [pixelsWide, pixelsHigh] = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== pixelsWide || canvas.height !== pixelsHigh)
      [canvas.width, canvas.height] = [pixelsWide, pixelsHigh];
    canvas.style.height = `${height}px`;
    (canvas.nextElementSibling as HTMLElement).style.height =
      `${Math.max(0, RULER_HEIGHT + layout.height - height)}px`;
    this.#gutter = gutterOf(width);
    store.view.width = Math.max(1, width - this.#gutter);
    paint(this.#brush, { store, layout, gutter: this.#gutter, height, scrollTop, dragged: this.#dragged });
    box.dataset.fromNs = `${store.view.fromNs}`;
    box.dataset.lengthNs = `${store.view.lengthNs}`;
  }
}
