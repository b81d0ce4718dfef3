import { basename } from 'node:path';
import { Kind } from '../../format/records';
import type { KernelInfo } from '../../model/catalog';
import { invocationsPerWorkgroup } from '../../model/launch';
import { KernelAttribute } from '../../model/kernel-attributes';
import { isOutermostWork } from '../../model/kinds';
import type { FirstRuns } from '../../query/first-runs';
import type { Measure } from '../../query/measures';
import { Totals } from '../../query/totals';
import type { WorkRow } from '../../query/work';
import { median } from '../../stats/estimate';
import { LazyMap } from '../../util/lazy-map';
import { formatCount } from '../../util/text';
import { type InputRow, listOf } from './input';
import { RunSeries, TypicalTimes } from './run-series';
import type { WholeFrames } from './whole-frames';

/** Further shapes of one kernel are put together with those of about their size. */
const MAX_SHAPES = 256;
/** A row keeps only the first so many clues of each sort. */
const MAX_CLUES = 16;

function spirvIdentityOf({ attributes, identity }: KernelInfo): string {
  return (attributes.get(KernelAttribute.spirvIdentity) as string | undefined) ?? identity;
}

/** Accumulates the zones of one row of a trace. */
export class RowBuilder {
  /** None of its zones lies in another zone. */
  isOutermost = true;
  readonly #totals: Totals<WorkRow>;
  readonly #typical = new TypicalTimes();
  /** By the identity of the kernel, and then by a number for the shape. */
  readonly #series = new LazyMap<string, Map<number, RunSeries>>(() => new Map());
  /** By their identities. Their attributes may come later in the trace than their runs. */
  readonly #kernels = new Map<string, KernelInfo>();
  readonly #clues = { names: new Set<string>(), labels: new Set<string>(), lines: new Set<string>() };
  readonly #kernelNames = new Set<string>();
  #lastLaunch: Pick<WorkRow, 'name' | 'enclosing' | 'stack'> | undefined;

  constructor(
    private readonly frames: WholeFrames,
    private readonly firstRuns: FirstRuns,
    measures: readonly Measure[],
  ) {
    this.#totals = new Totals(measures);
  }

  add(zone: WorkRow, ns: number): void {
    if (zone.depth > 0) this.isOutermost = false;
    this.#totals.add(zone, ns, ns);
    this.#typical.add(zone, ns);
    this.#seriesOf(zone).add(zone, ns, this.firstRuns.of(zone));
    this.#noteClues(zone);
  }

  build(name: string, kind: string, inTotal: boolean): InputRow {
    const shapes = [...this.#series].flatMap(([identity, byShape]) => {
      const workgroupSize = invocationsPerWorkgroup(this.#kernels.get(identity));
      return [...byShape.values()].map((series) => ({ ...series.summary(), workgroupSize }));
    });
    const { count, timed = count } = this.#totals.rawTotals();
    const { names, labels, lines } = this.#clues;
    return {
      name,
      kind,
      inTotal,
      count,
      timed,
      sums: this.#totals.sums(),
      medianNs: timed > 0 ? median(this.#typical.valuesNs()) : 0,
      shapes,
      clues: {
        code: listOf(this.#series.keys()),
        spirv: listOf([...this.#kernels.values()].map(spirvIdentityOf)),
        name: listOf(names),
        label: listOf(labels),
        line: listOf(lines),
      },
      kernelNames: [...this.#kernelNames],
    };
  }

  #seriesOf(zone: WorkRow): RunSeries {
    const { kernel } = zone.name;
    const byShape = this.#series.of(kernel?.identity ?? '');
    let { size, shapeKey: key } = zone;
    const isRounded = byShape.size >= MAX_SHAPES && !byShape.has(key);
    if (isRounded) {
      size = Math.round(2 ** (Math.round(8 * Math.log2(size)) / 8));
      // These keys lie between the whole numbers of the others.
      key = size + 0.5;
    }
    let series = byShape.get(key);
    if (!series) {
      if (kernel) this.#kernels.set(kernel.identity, kernel);
      const unit = zone.groupsText ? 'workgroups' : 'bytes';
      const sizeText = size > 0 ? `${formatCount(size)} ${unit}` : '';
      const shape = isRounded ? `about ${sizeText}` : (zone.groupsText ?? sizeText);
      byShape.set(key, (series = new RunSeries(this.frames, { shape, size, unit })));
    }
    return series;
  }

  #noteClues({ name, kind, enclosing, stack }: WorkRow): void {
    const last = this.#lastLaunch;
    if (name === last?.name && enclosing === last.enclosing && stack === last.stack) return;
    this.#lastLaunch = { name, enclosing, stack };
    const note = (clues: Set<string>, text: string | undefined): void => {
      if (text && clues.size < MAX_CLUES) clues.add(text);
    };
    const { text, source } = name;
    const place = stack?.caller ?? source;
    note(this.#clues.names, text);
    if (isOutermostWork(kind) && kind !== Kind.Copy) note(this.#kernelNames, text);
    note(this.#clues.labels, enclosing?.text);
    // The two sides are often two checkouts, in different folders.
    note(this.#clues.lines, place && `${basename(place.file)}:${place.line}`);
  }
}
