// Divides a render pass among its draws, and a kernel among the zones that it ran in, to find a part with most of the time.

import { Kind } from '../../format/records';
import type { NameInfo, Track } from '../../model/catalog';
import { isInPass } from '../../model/kinds';
import type { SourceLocation } from '../../model/types';
import { isUnnamedKernel } from '../../query/row-names';
import { type Addend, Totals } from '../../query/totals';
import type { WorkRow } from '../../query/work';
import { Tally } from '../../stats/tally';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';

const NOTABLY_MORE = 1.1;

/** Where in some work a run lies. */
interface Position {
  readonly name: NameInfo;
  /** The zone around a dispatch, or the label inside its pass around a draw. */
  readonly zone: string | undefined;
  readonly line: SourceLocation | undefined;
}

/** The runs that have one position. */
interface Cell extends Position {
  readonly isDraw: boolean;
  readonly totals: Totals;
}

/** A copy of a draw's row, which waits for its pass. */
type Draw = Position & Addend & { readonly busyNs: number };

export interface MainPart {
  /** That of a draw or a zone. It is undefined if it would say no more than the name of the whole. */
  name: string | undefined;
  /** It lies inside the work. Otherwise it is a zone around some runs of it. */
  isDraw: boolean;
  /** Without what compiling and timestamps added. */
  ownNs: number;
  line: SourceLocation | undefined;
  /** It lies in several passes, so that no one is to be named. */
  isSpread?: true;
}

/** The time that a software driver spent compiling in the first run under each name. */
type Compiling = Tally<NameInfo>;

function drawOf(zone: WorkRow): Draw {
  const { name, kind, flags, weight, submitNs, timestampNs, roundingNs, size, shapeKey, busyNs } = zone;
  const [label, line] = [zone.enclosing?.text, zone.stack?.caller];
  return {
    name,
    zone: label,
    line,
    kind,
    flags,
    weight,
    submitNs,
    timestampNs,
    roundingNs,
    size,
    shapeKey,
    busyNs,
    estimateNs: zone.estimateNs,
  };
}

export class WorkParts {
  /** By the name of the work, and then by each field of the position. */
  readonly #found = new LazyMap(
    (_: string) =>
      new LazyMap((_: NameInfo) => new LazyMap((_: Position['zone']) => new Map<Position['line'], Cell>())),
  );
  readonly #cells = new LazyMap((_: string): Cell[] => []);
  /** The cell of the first run under each name. */
  readonly #first = new Map<NameInfo, Cell>();
  /** A pass ends after its draws. */
  readonly #draws = new LazyMap((_: Track): Draw[] => []);

  add(zone: WorkRow): void {
    const { kind, name } = zone;
    if (isInPass(kind, zone.flags)) this.#draws.of(zone.track).push(drawOf(zone));
    else if (kind === Kind.Dispatch)
      this.#totalsOf(name.text, { name, zone: zone.enclosing?.text, line: zone.stack?.caller }, false).add(
        zone,
        zone.busyNs,
        zone.selfNs,
      );
    else if (kind === Kind.RenderPass) this.#addPass(zone);
  }

  /** The time of compiling in the runs of some work, or in its draws. */
  compilingNs(work: string, compiling: Compiling): number {
    return sum((this.#cells.get(work) ?? []).map((cell) => this.#compilingIn(cell, compiling)));
  }

  /** The smallest part that has more than half of `wholeNs`, which is the own time of the work. */
  mainPart(work: string, wholeNs: number, compiling: Compiling): MainPart | undefined {
    const cells = this.#cells.get(work) ?? [];
    const timesNs = cells.map((cell) => this.#ownNsOf(cell, compiling));
    // The estimates of the parts may add up to more than that of the whole.
    const scale = Math.min(1, wholeNs / (sum(timesNs) || 1));
    const tally = <Key>(keyOf: (cell: Cell) => Key | undefined): Tally<Key> => {
      const times = new Tally<Key>();
      cells.forEach((cell, i) => {
        const key = keyOf(cell);
        if (key !== undefined) times.add(key, scale * timesNs[i]);
      });
      return times;
    };
    const partOf = (name: string | undefined, holds: (cell: Cell) => boolean): MainPart => {
      const ownNs = tally((cell) => holds(cell) || undefined).total;
      const [line, lineNs = 0] = tally((cell) => (holds(cell) ? cell.line : undefined)).ranked()[0] ?? [];
      return { name, isDraw: cells[0].isDraw, ownNs, line: lineNs > ownNs / 2 ? line : undefined };
    };

    const parts: MainPart[] = [];
    const zone = tally((cell) => cell.zone).largest();
    // A zone around all the runs of a kernel tells nothing, unless the kernel has no name.
    const tells = (cell: Cell): boolean => cell.isDraw || cell.zone !== zone || isUnnamedKernel(work);
    if (zone !== undefined && zone !== work && cells.some(tells))
      parts.push(partOf(zone, (cell) => cell.zone === zone));
    const draw = tally((cell) => (cell.isDraw ? cell.name.text : undefined)).largest();
    const isOneOfSeveral = cells.some(({ name }) => name.text !== draw);
    // A name that is only a hash must not take the place of a zone's, and says nothing of a pass that has no other draw.
    const drawTells = (name: string): boolean =>
      isUnnamedKernel(name)
        ? isOneOfSeveral && parts.length === 0
        : isOneOfSeveral || (name !== work && !this.#isOnlyName(name));
    if (draw && drawTells(draw)) parts.push(partOf(draw, (cell) => cell.name.text === draw));
    if (cells.length > 0) parts.push(partOf(undefined, () => true));
    return parts.filter(({ ownNs }) => ownNs > wholeNs / 2).sort((a, b) => a.ownNs - b.ownNs)[0];
  }

  /** The label or else the name of the draws that take longest over all passes, if that is notably more than `leastNs`. */
  spreadPart(leastNs: number, compiling: Compiling): MainPart | undefined {
    const times = new Tally<string>();
    for (const cell of [...this.#cells.values()].flat())
      if (cell.isDraw) times.add(cell.zone ?? cell.name.text, this.#ownNsOf(cell, compiling));
    const [name, ownNs = 0] = times.ranked().at(0) ?? [];
    const passes = [...this.#cells.values()].filter((cells) =>
      cells.some((cell) => (cell.zone ?? cell.name.text) === name),
    );
    return passes.length > 1 && !this.#isOnlyName(name) && ownNs > NOTABLY_MORE * leastNs
      ? { name, isDraw: true, ownNs, line: undefined, isSpread: true }
      : undefined;
  }

  /** An engine may give all its shaders the same name. */
  #isOnlyName(text: string | undefined): boolean {
    return this.#first.size > 1 && [...this.#first.keys()].every((name) => name.text === text);
  }

  #ownNsOf(cell: Cell, compiling: Compiling): number {
    const { totalNs, timestampNs = 0 } = cell.totals.rawTotals();
    return Math.max(0, totalNs - timestampNs - this.#compilingIn(cell, compiling));
  }

  #addPass(pass: WorkRow): void {
    const around = pass.enclosing?.text;
    for (const draw of this.#draws.of(pass.track).splice(0)) {
      // The pass of an earlier submission's draw was lost.
      if (draw.submitNs !== pass.submitNs) continue;
      const position = draw.zone === around ? { name: draw.name, zone: undefined, line: draw.line } : draw;
      this.#totalsOf(pass.name.text, position, true).add(draw, draw.busyNs, draw.busyNs);
    }
  }

  #totalsOf(work: string, { name, zone, line }: Position, isDraw: boolean): Totals {
    const byLine = this.#found.of(work).of(name).of(zone);
    let cell = byLine.get(line);
    if (!cell) {
      byLine.set(line, (cell = { name, zone, line, isDraw, totals: new Totals() }));
      this.#cells.of(work).push(cell);
      if (!this.#first.has(name)) this.#first.set(name, cell);
    }
    return cell.totals;
  }

  #compilingIn(cell: Cell, compiling: Compiling): number {
    return this.#first.get(cell.name) === cell ? compiling.of(cell.name) : 0;
  }
}
