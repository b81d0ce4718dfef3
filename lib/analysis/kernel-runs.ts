// Gathers the runs of each kernel in a trace: by shape, by the zone around them and by the stack that launched them.

import { type Kind, KINDS } from '../format/records';
import type { Batch } from '../model/batch';
import type { NameInfo, Track } from '../model/catalog';
import { type Columns, RowFlags } from '../model/columns';
import { Distribution } from '../model/distribution';
import { isGpuWork, isKernel } from '../model/kinds';
import { entryPointOf } from '../model/launch';
import { groupsOf, zoneRowName } from '../model/row-keys';
import { kernelRowNames } from '../model/row-names';
import { type Stack, stackOf } from '../model/stacks';
import { type Totals, ZoneTotals } from '../model/zone-totals';
import { memoize } from '../util/memoize';

/** The optional members are as in ZoneSummary. */
export type Total = Pick<Totals, 'count' | 'totalNs' | 'netNs' | 'timed' | 'intervalNs'>;

export class RunTotal {
  readonly #totals = new ZoneTotals();

  add(name: NameInfo, columns: Columns, row: number): void {
    this.#totals.add(name, columns.busyNs[row], 0, columns, row);
  }

  total(): Total {
    const { count, totalNs, netNs, timed, intervalNs } = this.#totals.totals();
    return {
      count,
      totalNs,
      ...(netNs !== undefined && { netNs }),
      ...(intervalNs && { timed, intervalNs }),
    };
  }
}

class ShapeRuns extends RunTotal {
  readonly times = new Distribution();

  override add(name: NameInfo, columns: Columns, row: number): void {
    super.add(name, columns, row);
    if (!(columns.flags[row] & RowFlags.Untimed)) this.times.add(columns.busyNs[row]);
  }
}

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, Type: new () => Value): Value {
  let value = map.get(key);
  if (!value) map.set(key, (value = new Type()));
  return value;
}

/** The runs of one kernel, in all processes. Work whose kernel the trace does not identify is gathered by its name. */
export class KernelRuns {
  readonly all = new RunTotal();
  readonly nameInfos = new Set<NameInfo>();
  /** By workgroup counts, or by kind for the runs that have none. */
  readonly shapes = new Map<string, ShapeRuns>();
  readonly zones = new Map<string, RunTotal>();
  readonly stacks = new Map<Stack, RunTotal>();

  constructor(readonly identity: string | undefined) {}

  get names(): Set<string> {
    return new Set([...this.nameInfos].map(({ text }) => text));
  }

  get entryPoint(): string | undefined {
    return [...this.nameInfos].map(entryPointOf).find(Boolean);
  }

  add({ process }: Track, columns: Columns, row: number): void {
    const name = process.names[columns.name[row]];
    this.all.add(name, columns, row);
    entryOf(this.shapes, groupsOf(columns, row) ?? KINDS[columns.kind[row]], ShapeRuns).add(
      name,
      columns,
      row,
    );
    entryOf(this.zones, zoneRowName(process, columns.enclosing[row]), RunTotal).add(name, columns, row);
    const stack = stackOf(process, columns.stack[row]);
    if (stack) entryOf(this.stacks, stack, RunTotal).add(name, columns, row);
  }
}

export interface NamedKernel {
  /** The name of its row in `report --by kernel`. Without an identity, it is just the name. */
  readonly rowName: string;
  readonly runs: KernelRuns;
}

export class KernelCollector {
  readonly #byIdentity = new Map<string, KernelRuns>();
  readonly #unidentified = new Map<string, KernelRuns>();
  /** For each queue, the kernels that have drawn in the render pass that will finish next. */
  readonly #drawn = memoize<Track, Set<KernelRuns>>(() => new Set());

  readonly #runsOf = memoize((name: NameInfo) => {
    const identity = name.kernel?.identity;
    const [table, key] =
      identity === undefined ? [this.#unidentified, name.text] : [this.#byIdentity, identity];
    if (!table.has(key)) table.set(key, new KernelRuns(identity));
    const runs = table.get(key)!;
    runs.nameInfos.add(name);
    return runs;
  });

  add({ countedSlices, catalog }: Batch): void {
    for (const { columns, from, to } of countedSlices) {
      for (let row = from; row < to; row++) {
        const kind: Kind = columns.kind[row];
        if (!isGpuWork(kind)) continue;
        const track = catalog.tracks[columns.track[row]];
        const runs = this.#runsOf(track.process.names[columns.name[row]]);
        const drawn = this.#drawn(track);
        // A pass whose draws were timed is no further run of their kernel.
        if (!isKernel(kind) || !drawn.has(runs)) runs.add(track, columns, row);
        if (!isKernel(kind)) drawn.add(runs);
        else if (drawn.size > 0) drawn.clear();
      }
    }
  }

  /** The kernel of the work that was added under this name. */
  runsOf(name: NameInfo): KernelRuns {
    return this.#runsOf(name);
  }

  /** Lists the kernels, with the largest total first. */
  list(): NamedKernel[] {
    const identified = [...this.#byIdentity];
    const rowNames = kernelRowNames(new Map(identified.map(([identity, { names }]) => [identity, names])));
    const kernels = [
      ...identified.map(([identity, runs]) => ({ rowName: rowNames.get(identity)!, runs })),
      ...[...this.#unidentified].map(([rowName, runs]) => ({ rowName, runs })),
    ];
    const totalNsOf = memoize(({ runs }: NamedKernel) => runs.all.total().totalNs);
    return kernels.sort((a, b) => totalNsOf(b) - totalNsOf(a));
  }
}
