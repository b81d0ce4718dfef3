// What lies under the pointer.

import { firstIndex } from '../../../../util/first-index';
import type { Place } from '../../data';
import { describeGap, type Description, describeSpan, formatValue } from '../describe';
import { gapAt } from '../gaps';
import { nearestSpan } from '../model';
import type { Store } from '../store';
import { type Band, ROW_HEIGHT, topOfRow } from './layout';
import { formatPosition } from './ruler';

/** How far from a span the pointer still hits it, and how far the pointer may move before a click becomes a drag. */
export const SLACK_PIXELS = 3;

export interface Hit {
  readonly description: Description;
  readonly span?: number;
  readonly gap?: Place;
}

/** `x` counts from the right of the titles, and `y` is a height in the layout. */
export function hitIn({ report, view }: Store, band: Band, x: number, y: number): Hit | undefined {
  if (x < 0 || band.type === 'heading') return { description: { figure: '', name: band.title, details: [] } };
  const timeNs = view.timeAt(x);
  if (band.type === 'plot') {
    const { title, unit, timesNs, values } = band.counter;
    const last = firstIndex(timesNs.length, (i) => timesNs[i] > timeNs) - 1;
    if (last < 0) return undefined;
    const details = [`since ${formatPosition(timesNs[last])}`];
    const value = values[last];
    const figure = value === null ? 'not sampled' : formatValue(value, unit);
    return { description: { figure, name: title, details } };
  }
  const index = Math.min(Math.max(Math.floor((y - topOfRow(band, 0)) / ROW_HEIGHT), 0), band.rows.length - 1);
  const { span, distanceNs } = nearestSpan(report, band.rows[index], timeNs);
  if (distanceNs <= SLACK_PIXELS * view.nsPerPixel) return { span, description: describeSpan(report, span) };
  const gap = gapAt(report, band.track, timeNs);
  return gap && { gap, description: describeGap(report, gap) };
}
