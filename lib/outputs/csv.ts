// Writes CSV with one row for each zone, in the order in which the zones finished.

import type { Batch } from '../model/batch';
import type { NameInfo, Track } from '../model/catalog';
import { RowFlags } from '../model/columns';
import { enclosingOf, entryPointOf } from '../model/launch';
import { stackOf } from '../model/stacks';
import type { SourceLocation } from '../model/types';
import { KINDS } from '../format/records';
import type { Exporter } from './exporter';
import { memoize } from '../util/memoize';
import { TextBuffer, type Write } from '../util/write';
import { HrtimeText } from './hrtime';

const HEADER =
  'name,kind,pid,queue,id,parentId,depth,frame,submitNs,startNs,endNs,durationNs,busyNs,selfNs,shared,' +
  'groupsX,groupsY,groupsZ,file,line,host,kernel,entryPoint,enclosing,callerFile,callerLine,netNs,column,callerColumn\n';

/** Quotes a cell as RFC 4180 asks. Text that a spreadsheet would evaluate as a formula gets an apostrophe in front. */
function cell(text: string): string {
  const inert = /^(\s*[=+\-@]|[\t\r\n])/.test(text) ? `'${text}` : text;
  return /[",;\p{Cc}]/u.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function locationCells(location: SourceLocation | undefined): string {
  return location ? `${cell(location.file)},${location.line}` : ',';
}

export class CsvExporter implements Exporter {
  readonly #out: TextBuffer;
  readonly #nameCells = memoize(({ text, source, kernel }: NameInfo) => ({
    name: cell(text),
    source: locationCells(source),
    kernel: cell(kernel?.identity ?? ''),
  }));
  readonly #entryPointCell = memoize(cell);
  readonly #callerCells = memoize(locationCells);
  readonly #trackCells = memoize(({ process, queue }: Track) => `${process.pid},${cell(queue?.name ?? '')}`);
  readonly #hostCell = memoize(({ process }: Track) => cell(process.hostLabel ?? process.host));

  constructor(write: Write) {
    this.#out = new TextBuffer(write);
    this.#out.add(HEADER);
  }

  add({ catalog, slices }: Batch): void {
    const clock = new HrtimeText(catalog.placedNs);
    for (const { columns, from, to } of slices) {
      const { id, parentId, depth, frame, submitNs, startNs, durationNs, busyNs, selfNs, groups } = columns;
      for (let i = from; i < to; i++) {
        const track = catalog.tracks[columns.track[i]];
        const { process } = track;
        const nameInfo = process.names[columns.name[i]];
        const { name, source, kernel } = this.#nameCells(nameInfo);
        const entryPoint = entryPointOf(nameInfo);
        const enclosing = enclosingOf(process, columns.enclosing[i]);
        const caller = stackOf(process, columns.stack[i])?.caller;
        const flags = columns.flags[i];
        const counts =
          flags & RowFlags.Groups ? `${groups[3 * i]},${groups[3 * i + 1]},${groups[3 * i + 2]}` : ',,';
        this.#out.add(
          `${name},${KINDS[columns.kind[i]]},${this.#trackCells(track)},${id[i]},${parentId[i] || ''},` +
            `${depth[i]},${frame[i]},${clock.nanoseconds(submitNs[i])},${clock.nanoseconds(startNs[i])},` +
            `${clock.nanoseconds(startNs[i] + durationNs[i])},${durationNs[i]},${busyNs[i]},${selfNs[i]},` +
            `${(flags & RowFlags.Shared) !== 0},${counts},${source},${this.#hostCell(track)},${kernel},` +
            `${entryPoint ? this.#entryPointCell(entryPoint) : ''},${enclosing ? this.#nameCells(enclosing).name : ''},` +
            `${caller ? this.#callerCells(caller) : ','},` +
            `${flags & RowFlags.HasNetTime ? busyNs[i] - columns.timestampNs[i] : ''},` +
            `${nameInfo.source?.column ?? ''},${caller?.column ?? ''}\n`,
        );
      }
    }
  }

  finish(): string[] {
    this.#out.flush();
    return [];
  }
}
