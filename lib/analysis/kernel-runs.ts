// Gathers the runs of each kernel in a trace: by shape, by the zone around them and by the stack that launched them.

import { type Kind, KINDS } from '../format/records';
import type { Batch } from '../model/batch';
import type { NameInfo, Track } from '../model/catalog';
import type { Columns } from '../model/columns';
import { Distribution } from '../model/distribution';
import { isGpuWork, isKernel } from '../model/kinds';
import { entryPointOf } from '../model/launch';
import { groupsOf, zoneRowName } from '../model/row-keys';
import { kernelRowNames } from '../model/row-names';
import { type Stack, stackOf } from '../model/stacks';
import { memoize } from '../util/memoize';

export interface Total {
  count: number;
  totalNs: number;
}

function addTo<Key>(totals: Map<Key, Total>, key: Key, timeNs: number): void {
  let total = totals.get(key);
  if (!total) totals.set(key, (total = { count: 0, totalNs: 0 }));
  total.count++;
  total.totalNs += timeNs;
}

/** The runs of one kernel, in all processes. Work whose kernel the trace does not identify is gathered by its name. */
export class KernelRuns implements Total {
  count = 0;
  totalNs = 0;
  readonly nameInfos = new Set<NameInfo>();
  /** By workgroup counts, or by kind for the runs that have none. */
  readonly shapes = new Map<string, Distribution>();
  readonly zones = new Map<string, Total>();
  readonly stacks = new Map<Stack, Total>();

  constructor(readonly identity: string | undefined) {}

  get names(): Set<string> {
    return new Set([...this.nameInfos].map(({ text }) => text));
  }

  get entryPoint(): string | undefined {
    return [...this.nameInfos].map(entryPointOf).find(Boolean);
  }

  add({ process }: Track, columns: Columns, row: number): void {
    const timeNs = columns.busyNs[row];
    this.count++;
    this.totalNs += timeNs;
    const shape = groupsOf(columns, row) ?? KINDS[columns.kind[row]];
    let times = this.shapes.get(shape);
    if (!times) this.shapes.set(shape, (times = new Distribution()));
    times.add(timeNs);
    addTo(this.zones, zoneRowName(process, columns.enclosing[row]), timeNs);
    const stack = stackOf(process, columns.stack[row]);
    if (stack) addTo(this.stacks, stack, timeNs);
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

  add({ slices, catalog }: Batch): void {
    for (const { columns, from, to } of slices) {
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

  /** Lists the kernels, with the largest total first. */
  list(): NamedKernel[] {
    const identified = [...this.#byIdentity];
    const rowNames = kernelRowNames(new Map(identified.map(([identity, { names }]) => [identity, names])));
    return [
      ...identified.map(([identity, runs]) => ({ rowName: rowNames.get(identity)!, runs })),
      ...[...this.#unidentified].map(([rowName, runs]) => ({ rowName, runs })),
    ].sort((a, b) => b.runs.totalNs - a.runs.totalNs);
  }
}
