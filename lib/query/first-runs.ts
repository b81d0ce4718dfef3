// A software driver compiles a kernel in its first run. This says how much of that run was compiling. It is always
// decided over the whole trace, so a part of a trace agrees with the whole.

import type { Batch } from './batch';
import { type KernelInfo, lacksStart, type NameInfo, type Track } from '../model/catalog';
import { isGpuWork } from '../model/kinds';
import { placeOfZone, type ZonePlace } from './flame/zone-tree';
import { type WorkRow, WorkScan } from './work';
import type { ZoneRow } from './zone-row';

export class FirstRun {
  readonly name: NameInfo;
  readonly track: Track;
  readonly id: number;
  readonly place: ZonePlace;
  readonly #workgroups: number;
  readonly #ns: number;
  #laterCount = 0;
  #laterNs = 0;

  /** `wasCreated`: the trace shows the creation of the kernel. */
  constructor(
    zone: WorkRow,
    private readonly wasCreated: boolean,
  ) {
    ({ name: this.name, track: this.track, id: this.id } = zone);
    this.place = placeOfZone(zone);
    this.#workgroups = zone.workgroups;
    this.#ns = zone.workSelfNs;
  }

  addLater(zone: WorkRow): void {
    if (!zone.isTimed || zone.workgroups !== this.#workgroups) return;
    this.#laterCount++;
    this.#laterNs += zone.workSelfNs;
  }

  /** No later run of its size shows how long the work itself takes. */
  get isOnlyRun(): boolean {
    return this.#laterCount === 0;
  }

  /** What it took beyond the mean of the later runs of its size. All of the only run of a new kernel counts. */
  get compilingNs(): number {
    if (this.isOnlyRun) return this.wasCreated ? this.#ns : 0;
    return Math.max(0, this.#ns - this.#laterNs / this.#laterCount);
  }
}

export class FirstRuns {
  readonly #scan = new WorkScan();
  readonly #created = new Set<KernelInfo>();
  /** The first run of each kernel, or null if the trace lacks it. */
  readonly #byKernel = new Map<KernelInfo, FirstRun | null>();

  /** Takes every batch of the trace, whole. */
  add(batch: Batch): void {
    for (const mark of batch.marks)
      if (mark.type === 'hostSpan' && mark.compiled?.kernel) this.#created.add(mark.compiled.kernel);
    if (!batch.catalog.tracks.some(({ device }) => device?.compilesAtFirstRun)) return;
    this.#scan.forEach(batch, (zone) => {
      const { kernel } = zone;
      if (!isGpuWork(zone.kind) || !kernel || !zone.track.device?.compilesAtFirstRun) return;
      if (this.#byKernel.has(kernel)) return this.#byKernel.get(kernel)?.addLater(zone);
      const wasCreated = this.#created.has(kernel);
      const isFirst = wasCreated || !lacksStart(zone.catalog, zone.process);
      this.#byKernel.set(kernel, isFirst ? new FirstRun(zone, wasCreated) : null);
    });
  }

  /** If the zone is a first run, this returns it. Its `compilingNs` is known after the last batch. */
  of(zone: ZoneRow): FirstRun | undefined {
    const run = this.#byKernel.size > 0 && zone.name.kernel && this.#byKernel.get(zone.name.kernel);
    return run && run.id === zone.id && run.track === zone.track ? run : undefined;
  }
}
