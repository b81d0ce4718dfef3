import { basename } from 'node:path';
import { Kind } from '../../format/records';
import type { KernelInfo, NameInfo, ProcessInfo, Track } from '../../model/catalog';
import { type Columns, RowFlags } from '../../model/columns';
import { isKernel } from '../../model/kinds';
import { enclosingOf } from '../../model/launch';
import { groupsOf } from '../../model/row-keys';
import { stackOf } from '../../model/stacks';
import { sum } from '../../util/sum';
import { formatCount } from '../../util/text';
import { median } from '../estimate';
import { type Clues, type InputRow, listOf, type Scope } from './input';
import { RunSeries, TypicalTimes } from './run-series';
import type { WholeFrames } from './whole-frames';

/** Further shapes of one kernel are put together with those of about their size. */
const MAX_SHAPES = 256;
/** A row keeps only the first so many clues of each sort. */
const MAX_CLUES = 16;

/** Tells the runs in which a driver compiles a kernel. */
export class FirstRuns {
  readonly #seen = new Set<KernelInfo>();

  /** Call it once for each zone. */
  compiles({ device }: Track, { kernel }: NameInfo): boolean {
    if (!kernel || this.#seen.has(kernel)) return false;
    this.#seen.add(kernel);
    return device?.compilesAtFirstRun ?? false;
  }
}

/** Accumulates the zones of one row of a trace. */
export class RowBuilder {
  /** None of its zones lies in another zone. */
  isOutermost = true;
  #count = 0;
  #timed = 0;
  readonly #typical = new TypicalTimes();
  /** By the identity of the kernel, and then by a number for the shape. */
  readonly #series = new Map<string, Map<number, RunSeries>>();
  readonly #clues = { name: new Set<string>(), label: new Set<string>(), line: new Set<string>() };
  readonly #kernelNames = new Set<string>();
  #lastLaunch = { name: -1, enclosing: -1, stack: -1 };

  constructor(
    private readonly frames: WholeFrames,
    private readonly firstRuns: FirstRuns,
  ) {}

  addZone(track: Track, columns: Columns, row: number, ns = columns.busyNs[row]): void {
    const { process } = track;
    const name = process.names[columns.name[row]];
    this.#count++;
    if (!(columns.flags[row] & RowFlags.Untimed)) this.#timed++;
    if (columns.depth[row] > 0) this.isOutermost = false;
    this.#typical.add(ns, columns, row);
    this.#seriesOf(name, columns, row).add(ns, this.firstRuns.compiles(track, name), process, columns, row);
    this.#noteClues(process, columns, row);
  }

  compilingNs(scope: Scope): number {
    return sum(this.#allSeries().map((series) => series.compilingNs(scope)));
  }

  build(name: string, kind: string, inTotal: boolean): InputRow {
    const clues: Clues = {
      code: listOf(this.#series.keys()),
      name: listOf(this.#clues.name),
      label: listOf(this.#clues.label),
      line: listOf(this.#clues.line),
    };
    const shapes = this.#allSeries().map((series) => series.summary());
    const medianNs = this.#timed > 0 ? median(this.#typical.valuesNs()) : 0;
    return {
      name,
      kind,
      inTotal,
      count: this.#count,
      timed: this.#timed,
      medianNs,
      shapes,
      clues,
      kernelNames: [...this.#kernelNames],
    };
  }

  #allSeries(): RunSeries[] {
    return [...this.#series.values()].flatMap((byShape) => [...byShape.values()]);
  }

  #seriesOf({ kernel }: NameInfo, columns: Columns, row: number): RunSeries {
    const identity = kernel?.identity ?? '';
    let byShape = this.#series.get(identity);
    if (!byShape) this.#series.set(identity, (byShape = new Map<number, RunSeries>()));

    const { flags, groups, bytes } = columns;
    const hasGroups = flags[row] & RowFlags.Groups;
    const [x, y, z] = [groups[3 * row], groups[3 * row + 1], groups[3 * row + 2]];
    let size = hasGroups ? x * y * z : bytes[row];
    let key = hasGroups ? x + 2 ** 22 * (y + 2 ** 16 * z) : -size;
    const isRounded = byShape.size >= MAX_SHAPES && !byShape.has(key);
    if (isRounded) {
      size = Math.round(2 ** (Math.round(8 * Math.log2(size)) / 8));
      // These keys lie between the whole numbers of the others.
      key = size + 0.5;
    }
    let series = byShape.get(key);
    if (!series) {
      const unit = hasGroups ? 'workgroups' : 'bytes';
      const sizeText = size > 0 ? `${formatCount(size)} ${unit}` : '';
      const shape = isRounded ? `about ${sizeText}` : (groupsOf(columns, row) ?? sizeText);
      byShape.set(key, (series = new RunSeries(this.frames, { shape, size, unit })));
    }
    return series;
  }

  #noteClues(process: ProcessInfo, columns: Columns, row: number): void {
    const [name, enclosing, stack] = [columns.name[row], columns.enclosing[row], columns.stack[row]];
    const last = this.#lastLaunch;
    if (name === last.name && enclosing === last.enclosing && stack === last.stack) return;
    this.#lastLaunch = { name, enclosing, stack };
    const note = (clues: Set<string>, text: string | undefined): void => {
      if (text && clues.size < MAX_CLUES) clues.add(text);
    };
    const { text, source } = process.names[name];
    const place = stackOf(process, stack)?.caller ?? source;
    note(this.#clues.name, text);
    if (isKernel(columns.kind[row]) && columns.kind[row] !== (Kind.Copy as number))
      note(this.#kernelNames, text);
    note(this.#clues.label, enclosingOf(process, enclosing)?.text);
    // The two sides are often two checkouts, in different folders.
    note(this.#clues.line, place && `${basename(place.file)}:${place.line}`);
  }
}
