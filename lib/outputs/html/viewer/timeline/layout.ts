// The vertical position of each track, row and counter of the timeline.

import { firstIndex } from '../../../../util/first-index';
import { type CounterData, SpanRole } from '../../data';
import { formatValue } from '../describe';
import type { Report, SpanRow } from '../model';
import type { Strip } from '../state';

export const RULER_HEIGHT = 26;
export const ROW_HEIGHT = 18;
const HEADING_HEIGHT = 22;
const PLOT_HEIGHT = 38;
/** The space above and below the rows of a track. */
export const TRACK_PADDING = 3;

/** The width of the column of titles, for a timeline of this width. */
export function gutterOf(width: number): number {
  return width < 900 ? 124 : 168;
}

/** A horizontal strip of the timeline. `top` is measured from the bottom of the ruler. */
export type Band = { top: number; height: number; title: string } & (
  | { type: 'heading'; tag: string }
  | { type: 'track'; track: number; rows: readonly SpanRow[] }
  | { type: 'plot'; counter: CounterData; low: number; high: number; peak: string }
);

export class Layout {
  readonly bands: Band[] = [];
  /** By the index of the track, and of the counter. */
  readonly ofTrack: Band[] = [];
  readonly ofCounter: Band[] = [];
  height = 0;

  constructor(private readonly report: Report) {
    const { processes, processTags, tracks, counters } = report;
    let [track, counter] = [0, 0];
    processes.forEach((title, process) => {
      if (processes.length > 1)
        this.bands.push({
          type: 'heading',
          title,
          tag: processTags[process],
          ...this.#strip(HEADING_HEIGHT),
        });
      // A process's tracks of JavaScript are its last. They are tall, so its counters go above them.
      while (tracks[track]?.process === process && tracks[track].role !== SpanRole.Sample)
        this.#addTrack(track++);
      while (counters[counter]?.process === process) this.#addCounter(counters[counter++]);
      while (tracks[track]?.process === process) this.#addTrack(track++);
    });
  }

  ofStrip({ type, index }: Strip): Band {
    return (type === 'track' ? this.ofTrack : this.ofCounter)[index];
  }

  /** The bands that have some part between two heights. */
  between(top: number, bottom: number): Band[] {
    const { bands } = this;
    return bands.slice(
      firstIndex(bands.length, (i) => bands[i].top + bands[i].height > top),
      firstIndex(bands.length, (i) => bands[i].top > bottom),
    );
  }

  #addTrack(track: number): void {
    const [{ title }, rows] = [this.report.tracks[track], this.report.rowsOfTrack[track]];
    const band = {
      type: 'track',
      title,
      track,
      rows,
      ...this.#strip(rows.length * ROW_HEIGHT + 2 * TRACK_PADDING),
    } as const;
    this.bands.push(band);
    this.ofTrack.push(band);
  }

  #addCounter(counter: CounterData): void {
    const { title, unit, capacity, isAveraged } = counter;
    const values = counter.values.filter((value) => value !== null);
    const [low, most] = [Math.min(0, ...values), Math.max(...values)];
    const high = Math.max(most, capacity ?? most);
    const peak = `${isAveraged ? 'means ' : ''}up to ${formatValue(most, unit)}`;
    const band = { type: 'plot', title, counter, low, high, peak, ...this.#strip(PLOT_HEIGHT) } as const;
    this.bands.push(band);
    this.ofCounter.push(band);
  }

  #strip(height: number): { top: number; height: number } {
    return { top: (this.height += height) - height, height };
  }
}

/** The top of one of a track's rows. */
export function topOfRow(band: Band, index: number): number {
  return band.top + TRACK_PADDING + index * ROW_HEIGHT;
}
