// Draws one row of spans. Its cost depends on the width of the view, and hardly on the number of spans.

import { firstIndex } from '../../../../util/first-index';
import { formatDuration } from '../../../../util/text';
import { SpanRole } from '../../data';
import { describeBlock } from '../describe';
import { type SpanRow, typeOf } from '../model';
import type { Store } from '../store';
import type { Brush } from './brush';
import { ROW_HEIGHT } from './layout';

const HEIGHT = ROW_HEIGHT - 1;
const MIN_LABEL_WIDTH = 30;
/** A span that has less room than this for its name shows no duration. */
const MIN_NAME_WIDTH = 70;
const DIMMED = 0.42;

function paintLabel(
  brush: Brush,
  { report }: Store,
  span: number,
  x: number,
  y: number,
  width: number,
  alpha: number,
): void {
  const { spans } = report;
  const { role, name } = typeOf(report, span);
  const room = width - 9;
  if (spans.count[span] > 1)
    return void brush.text('var(--text)', describeBlock(report, span), x + 4, y, room, alpha);
  const text =
    role === SpanRole.Frame ? `${room < MIN_NAME_WIDTH ? '' : 'Frame '}${spans.frame[span]}` : name;
  const duration = (role === SpanRole.Sample ? '~' : '') + formatDuration(spans.durationNs(span));
  const roomForName = room - brush.widthOf(duration) - 8;
  const hasDuration = roomForName >= MIN_NAME_WIDTH;
  const used = brush.text('var(--text)', text, x + 4, y, hasDuration ? roomForName : room, alpha);
  if (hasDuration) brush.text('var(--text)', duration, x + 12 + used, y, Infinity, 0.8 * alpha);
}

/**
 * Draws the spans in `subset`, or all of the row. Spans that share a pixel are drawn as one, paler the less of it they
 * cover.
 */
function paintSpans(
  brush: Brush,
  store: Store,
  row: SpanRow,
  subset: Uint32Array | undefined,
  y: number,
  alpha: number,
): void {
  const { view } = store;
  const { startNs, endNs, coveredNs, type } = store.report.spans;
  const length = subset?.length ?? row.to - row.from;
  const spanAt = (n: number): number => (subset ? subset[n] : row.from + n);
  const colorOf = (span: number): string => store.colors.ofType[type[span]];
  for (let n = firstIndex(length, (k) => endNs[spanAt(k)] >= view.fromNs); n < length;) {
    const span = spanAt(n);
    const left = Math.max(view.xOf(startNs[span]), 0);
    if (left >= view.width) break;
    const width = Math.min(view.xOf(endNs[span]), view.width) - left;
    if (width >= 1) {
      const density = (coveredNs[span + 1] - coveredNs[span]) / (endNs[span] - startNs[span]);
      brush.fill(
        colorOf(span),
        left,
        y,
        width > 3 ? width - 1 : width,
        HEIGHT,
        alpha * (0.5 + 0.5 * density),
      );
      if (width >= MIN_LABEL_WIDTH)
        paintLabel(brush, store, span, left, y + HEIGHT / 2 + 1, width, Math.max(alpha, 0.65));
      n++;
      continue;
    }
    const x = Math.floor(left);
    const limitNs = view.timeAt(x + 1);
    const next = firstIndex(length, (k) => endNs[spanAt(k)] > limitNs, n + 1);
    const density = subset ? 1 : Math.min(1, (coveredNs[spanAt(next)] - coveredNs[span]) / view.nsPerPixel);
    // The pixel takes the colour of the span at its middle, so each type gets pixels in proportion to its time.
    const middleNs = view.timeAt(x + 0.5);
    const middle = firstIndex(next - 1, (k) => endNs[spanAt(k)] > middleNs, n);
    // A sparse pixel is drawn two wide so that it stays visible. Spans in the next pixel paint over the extra one.
    brush.fill(colorOf(spanAt(middle)), x, y, density < 0.5 ? 2 : 1, HEIGHT, alpha * (0.6 + 0.4 * density));
    n = next;
  }
}

export function paintRow(brush: Brush, store: Store, row: SpanRow, y: number): void {
  const { matches, view, state, report } = store;
  paintSpans(brush, store, row, undefined, y, matches ? DIMMED : 1);
  if (matches) paintSpans(brush, store, row, matches.inRow(row), y, 1);
  if (state.span < row.from || state.span >= row.to) return;
  const left = Math.max(view.xOf(report.spans.startNs[state.span]), -4);
  const right = Math.min(view.xOf(report.spans.endNs[state.span]), view.width + 4);
  if (right >= left) brush.outline('var(--text)', left, y - 1, Math.max(right - left - 1, 1), HEIGHT + 2);
}
