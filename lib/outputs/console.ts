// Prints zones as they finish: each under the zone around it, with its start and its duration.

import type { Batch } from '../query/batch';
import type { NameInfo, Track } from '../model/catalog';
import { forEachZone, type ZoneRow } from '../query/zone-row';
import { KINDS } from '../format/records';
import { memoize } from '../util/memoize';
import type { Write } from '../util/write';
import { ByteWriter } from './byte-writer';
import { formatCount, formatDuration, printable } from '../util/text';

const MAX_NAME_LENGTH = 120;
const MAX_INDENT = 16;

interface Line {
  readonly track: Track;
  readonly startNs: number;
  readonly depth: number;
  readonly text: string;
}

/** Sorts by queue, then by start time, with outer zones before inner ones. */
function printingOrder(a: Line, b: Line): number {
  return a.track.index - b.track.index || a.startNs - b.startNs || a.depth - b.depth;
}

export class ConsolePrinter {
  readonly #out: ByteWriter;
  readonly #name = memoize(({ text }: NameInfo) => printable(text, MAX_NAME_LENGTH));
  #track: Track | undefined;

  constructor(write: Write) {
    this.#out = new ByteWriter(write);
  }

  add(batch: Batch): void {
    const { dropped, evicted } = batch;
    const lines: Line[] = [];
    let untimed = 0;
    forEachZone(batch, (zone) => (zone.isTimed ? lines.push(this.#lineOf(zone)) : untimed++));
    for (const { track, text } of lines.sort(printingOrder)) {
      if (track !== this.#track) {
        const { process, queue } = (this.#track = track);
        this.#out.text(
          `${queue ? printable(queue.name, MAX_NAME_LENGTH) : 'no GPU work'} (pid ${process.pid})\n`,
        );
      }
      this.#out.text(text);
    }
    if (untimed > 0)
      this.#out.text(`(${formatCount(untimed)} zones were not timed, to limit the overhead)\n`);
    if (dropped > 0) this.#out.text(`(${formatCount(dropped)} zones could not be timed)\n`);
    if (evicted > 0)
      this.#out.text(`(${formatCount(evicted)} zones came faster than they could be printed)\n`);
    this.#out.flush();
  }

  #lineOf(zone: ZoneRow): Line {
    const { track, name, startNs, depth, busyNs, durationNs, netNs } = zone;
    const kind = KINDS[zone.kind];
    const notes = [
      kind !== 'zone' && kind !== name.text && kind,
      zone.groupsText,
      busyNs !== durationNs && `busy ${formatDuration(busyNs)}`,
      netNs !== undefined && `net ${formatDuration(netNs)}`,
      zone.isShared && 'shared',
    ].filter(Boolean);
    const start = `${(startNs / 1e9).toFixed(6)} s`.padStart(13);
    const indent = '  '.repeat(Math.min(depth, MAX_INDENT));
    const suffix = notes.length > 0 ? `  (${notes.join(', ')})` : '';
    const text = `${start} ${formatDuration(durationNs).padStart(9)}  ${indent}${this.#name(name)}${suffix}\n`;
    return { track, startNs, depth, text };
  }
}
