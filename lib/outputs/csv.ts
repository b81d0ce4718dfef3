// Writes a table of a trace as CSV, with the columns that lib/trace/tables.ts declares.

import { noMatch } from '../analysis/warnings';
import type { Batch } from '../query/batch';
import { formatLocation } from '../model/stacks';
import type { SourceLocation } from '../model/types';
import { type Cause, CAUSES } from '../query/gaps/causes';
import type { Reading } from '../query/reading';
import type { WorkRow } from '../query/work';
import type { TableName } from '../trace/rows';
import { type Column, type Scanner, scanTable, type Subject, TABLES } from '../trace/tables';
import type { Write } from '../util/write';
import { ByteWriter } from './byte-writer';
import type { Exporter } from './exporter';

/** These keep their places, for programs that count columns. */
const FIRST_ZONE_COLUMNS = (
  'name,kind,pid,queue,id,parentId,depth,frame,submitNs,startNs,endNs,durationNs,busyNs,selfNs,shared,' +
  'groupsX,groupsY,groupsZ,file,line,host,kernel,entryPoint,enclosing,callerFile,callerLine,netNs,column,callerColumn'
).split(',');

/** The bytes of this many texts are remembered. */
const MAX_CACHED = 50_000;
const [COMMA, NEWLINE] = Buffer.from(',\n');

/** Quotes a cell as RFC 4180 asks. Text that a spreadsheet would evaluate as a formula gets an apostrophe in front. */
function quote(text: string): string {
  const inert = /^(\s*[=+\-@]|[\t\r\n])/.test(text) ? `'${text}` : text;
  return /[",;\p{Cc}]/u.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** A column of the file. It shows the value of a table's column, or a `part` of that. */
interface Cell {
  readonly heading: string;
  /** The index of that column. */
  readonly column: number;
  readonly isMoment: boolean;
  readonly part: ((value: never) => string | number | undefined) | undefined;
  /** Its latest text, which the next row mostly has too. */
  text: unknown;
  bytes: Uint8Array;
}

function describeStack(frames: readonly SourceLocation[]): string {
  return frames
    .map((frame) => (frame.function ? `${frame.function} (${formatLocation(frame)})` : formatLocation(frame)))
    .join(' < ');
}

/** The headings of a column's cells, and the part of its value that each shows. */
function partsOf(name: string, [type]: Column<Subject>): [string, Cell['part']][] {
  switch (type) {
    case 'place':
      return (['file', 'line', 'column'] as const).map((part) => [
        name === 'source' ? part : name + part[0].toUpperCase() + part.slice(1),
        (place: SourceLocation) => place[part],
      ]);
    case 'groups':
      return [...'XYZ'].map((axis, i) => [name + axis, (groups: number[]) => groups[i]]);
    case 'causes':
      return CAUSES.map((cause) => [`${cause}Ns`, (timesNs: Record<Cause, number>) => timesNs[cause]]);
    case 'stack': {
      const texts = new WeakMap<object, string>();
      const textOf = (frames: SourceLocation[]): string =>
        texts.get(frames) ?? texts.set(frames, describeStack(frames)).get(frames)!;
      return [[name, textOf]];
    }
    case 'object':
      return [[name, (value: object) => (Object.keys(value).length > 0 ? JSON.stringify(value) : undefined)]];
    default:
      return [[name, undefined]];
  }
}

export class CsvExporter implements Exporter {
  readonly #out: ByteWriter;
  readonly #scanner: Scanner;
  readonly #readers: Column<Subject>[1][];
  readonly #cells: Cell[];
  readonly #values: unknown[];
  readonly #texts = new Map<string | boolean, Uint8Array>();
  #catalog: Subject['catalog'] | undefined;
  #hasRows = false;

  /** Without a `table`, it writes the zones that were timed. */
  constructor(
    write: Write,
    private readonly reading: Reading,
    private readonly table?: TableName,
    private readonly filter = '',
  ) {
    const definition = TABLES[table ?? 'zones'];
    const columns = Object.entries(definition.columns);
    const first = (table ?? 'zones') === 'zones' ? FIRST_ZONE_COLUMNS : [];
    const rank = ({ heading }: Cell): number =>
      first.includes(heading) ? first.indexOf(heading) : first.length;
    this.#cells = columns
      .flatMap(([name, each], column) =>
        partsOf(name, each).map(([heading, part]) => ({
          heading,
          column,
          isMoment: each[0] === 'moment',
          part,
          text: undefined,
          bytes: new Uint8Array(),
        })),
      )
      .sort((a, b) => rank(a) - rank(b));
    this.#readers = columns.map(([, [, of]]) => of);
    this.#values = columns.map(() => undefined);
    this.#scanner = scanTable(definition, reading, filter, (subject) => this.#writeRow(subject));
    this.#out = new ByteWriter(write);
    // DuckDB takes a file to have no quoted cells if its first rows have none, and would then split a later cell.
    const headings = this.#cells.map(({ heading }) => heading);
    this.#out.text(`${headings.slice(0, -1).join()},"${headings.at(-1)!}"\n`);
  }

  beginBatch(batch: Batch): void {
    this.#scanner.beginBatch?.(batch);
  }

  addZone(zone: WorkRow): void {
    if (this.table || zone.isTimed) this.#scanner.addZone?.(zone);
  }

  finish(): string[] {
    this.#scanner.finish?.();
    this.#out.flush();
    if (this.#hasRows || this.reading.timedZones === 0) return [];
    if (this.filter !== '') return [noMatch(this.filter)];
    return [TABLES[this.table ?? 'zones'].whyEmpty ?? []].flat();
  }

  #writeRow(subject: Subject): void {
    const out = this.#out;
    const values = this.#values;
    const readers = this.#readers;
    this.#hasRows = true;
    if (subject.catalog !== this.#catalog) out.originNs = (this.#catalog = subject.catalog).placedNs;
    for (let i = 0; i < readers.length; i++) values[i] = readers[i](subject);
    const cells = this.#cells;
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      if (i > 0) out.byte(COMMA);
      let value = values[cell.column];
      if (value !== undefined && cell.part) value = cell.part(value as never);
      if (value === undefined) continue;
      if (typeof value !== 'number') {
        if (value !== cell.text) cell.bytes = this.#bytesOf((cell.text = value as string | boolean));
        out.bytes(cell.bytes);
      } else if (cell.isMoment) out.nanoseconds(value);
      else out.number(value);
    }
    out.byte(NEWLINE);
  }

  #bytesOf(value: string | boolean): Uint8Array {
    let bytes = this.#texts.get(value);
    if (bytes) return bytes;
    if (this.#texts.size === MAX_CACHED) this.#texts.clear();
    this.#texts.set(value, (bytes = Buffer.from(quote(`${value}`))));
    return bytes;
  }
}
