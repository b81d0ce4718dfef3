// Prints zones as they finish: each under the zone around it, with its start and its duration.

import type { Batch } from '../model/batch';
import type { NameInfo, Track } from '../model/catalog';
import { type Columns, RowFlags } from '../model/columns';
import { KINDS } from '../format/records';
import type { Exporter } from './exporter';
import { memoize } from '../util/memoize';
import { TextBuffer, type Write } from '../util/write';
import { formatCount, formatDuration, printable } from '../util/text';

const MAX_NAME_LENGTH = 120;
const MAX_INDENT = 16;

interface Row {
  readonly columns: Columns;
  readonly i: number;
}

/** Sorts by queue, then by start time, with outer zones before inner ones. */
function printingOrder({ columns: a, i }: Row, { columns: b, i: j }: Row): number {
  return a.track[i] - b.track[j] || a.startNs[i] - b.startNs[j] || a.depth[i] - b.depth[j];
}

export class ConsoleExporter implements Exporter {
  readonly #out: TextBuffer;
  readonly #name = memoize(({ text }: NameInfo) => printable(text, MAX_NAME_LENGTH));
  #track: Track | undefined;

  constructor(write: Write) {
    this.#out = new TextBuffer(write);
  }

  add({ slices, countedSlices, catalog, dropped, evicted }: Batch): void {
    const rows: Row[] = [];
    for (const { columns, from, to } of slices) {
      for (let i = from; i < to; i++) rows.push({ columns, i });
    }
    for (const row of rows.sort(printingOrder)) this.#print(catalog.tracks[row.columns.track[row.i]], row);
    const untimed = countedSlices.reduce((sum, { from, to }) => sum + to - from, -rows.length);
    if (untimed > 0) this.#out.add(`(${formatCount(untimed)} zones were not timed, to limit the overhead)\n`);
    if (dropped > 0) this.#out.add(`(${formatCount(dropped)} zones could not be timed)\n`);
    if (evicted > 0)
      this.#out.add(`(${formatCount(evicted)} zones came faster than they could be printed)\n`);
    this.#out.flush();
  }

  finish(): string[] {
    return [];
  }

  #print(track: Track, { columns, i }: Row): void {
    const { process, queue } = track;
    if (track !== this.#track) {
      this.#track = track;
      this.#out.add(
        `${queue ? printable(queue.name, MAX_NAME_LENGTH) : 'no GPU work'} (pid ${process.pid})\n`,
      );
    }
    const { groups, flags, busyNs, durationNs } = columns;
    const name = process.names[columns.name[i]];
    const kind = KINDS[columns.kind[i]];
    const notes = [
      kind !== 'zone' && kind !== name.text && kind,
      flags[i] & RowFlags.Groups && `${groups[3 * i]}x${groups[3 * i + 1]}x${groups[3 * i + 2]}`,
      busyNs[i] !== durationNs[i] && `busy ${formatDuration(busyNs[i])}`,
      flags[i] & RowFlags.HasNetTime && `net ${formatDuration(busyNs[i] - columns.timestampNs[i])}`,
      flags[i] & RowFlags.Shared && 'shared',
    ].filter(Boolean);
    const start = `${(columns.startNs[i] / 1e9).toFixed(6)} s`.padStart(13);
    const indent = '  '.repeat(Math.min(columns.depth[i], MAX_INDENT));
    const suffix = notes.length > 0 ? `  (${notes.join(', ')})` : '';
    this.#out.add(
      `${start} ${formatDuration(durationNs[i]).padStart(9)}  ${indent}${this.#name(name)}${suffix}\n`,
    );
  }
}
