import { Kind } from '../../format/records';
import type { HostSpan, KernelInfo, NameInfo, Track } from '../../model/catalog';
import { type Columns, RowFlags } from '../../model/columns';
import { isGpuWork, isKernel } from '../../model/kinds';
import { UntimedEstimate } from '../../model/untimed-estimate';
import { Tally } from './tally';

/** The runs of a kernel on a driver that compiles it in the first. */
interface Runs {
  readonly name: NameInfo;
  readonly firstNs: number;
  /** The first run's number of workgroups. Only later runs of that size are counted. */
  readonly size: number;
  laterCount: number;
  laterNs: number;
}

/** What the time in which the GPU was busy went to. The parts do not overlap on a queue. */
export interface BusyParts {
  allNs: number;
  uploadNs: number;
  readbackNs: number;
  /** By the kernel's name. */
  firstRuns: Tally<string>;
  /** The rest of the work that has a name, by that name. */
  kernels: Tally<string>;
  /** The parts include estimates for work that a limit on the overhead left untimed. */
  estimated: boolean;
}

/** Tells the GPU's own work from its copies to and from the host, and from compiling. */
export class BusyTime {
  #allNs = 0;
  #uploadNs = 0;
  #readbackNs = 0;
  readonly #kernels = new Tally<NameInfo>();
  /** By the name of a kernel, or by the direction of a copy. */
  readonly #untimed = new Map<NameInfo | RowFlags, UntimedEstimate>();
  /** A kernel is null here from its creation until it runs. Of any other, the trace may lack the first run. */
  readonly #runs = new Map<KernelInfo, Runs | null>();

  addSpan({ compiled }: HostSpan): void {
    if (compiled?.kernel && !this.#runs.has(compiled.kernel)) this.#runs.set(compiled.kernel, null);
  }

  addZone(track: Track, columns: Columns, row: number): void {
    const [kind, flags, selfNs]: [Kind, number, number] = [
      columns.kind[row],
      columns.flags[row],
      columns.selfNs[row],
    ];
    if (track.cost.sampled && isKernel(kind)) this.#addToEstimate(track, columns, row);
    if (flags & RowFlags.Untimed) return;
    this.#allNs += selfNs;
    if (flags & RowFlags.Upload) this.#uploadNs += selfNs;
    else if (flags & RowFlags.Readback) this.#readbackNs += selfNs;
    else if (isGpuWork(kind) || (kind === Kind.Barrier && track.process.detail === 'barrier')) {
      const name = track.process.names[columns.name[row]];
      // A render pass counts with its draws.
      if (kind !== Kind.Draw) this.#kernels.add(name, isKernel(kind) ? columns.busyNs[row] : selfNs);
      if (name.kernel && track.device?.compilesAtFirstRun) this.#addRun(name, name.kernel, columns, row);
    }
  }

  /** The name under which a kernel is known best. A pipeline often gets its label only after it was compiled. */
  namer(): (compiled: NameInfo) => string {
    const names = new Map(
      this.#kernels
        .ranked()
        .reverse()
        .map(([{ kernel, text }]) => [kernel, text]),
    );
    return ({ kernel, text }) => (kernel && names.get(kernel)) ?? text;
  }

  parts(): BusyParts {
    const [firstRuns, kernels] = [new Tally<string>(), new Tally<string>()];
    const timed = this.#kernels.ranked();
    for (const [{ text }, ns] of timed) kernels.add(text, ns);
    let [uploadNs, readbackNs, estimated] = [this.#uploadNs, this.#readbackNs, false];
    const untimed = [...this.#untimed].map(([key, estimate]) => {
      const { totalNs, timestampNs } = estimate.figures();
      estimated ||= estimate.count > 0;
      return { key, ns: totalNs - timestampNs };
    });
    // Untimed work may overlap, and so take less time than its estimates add up to.
    const leftNs = timed.reduce((left, [, ns]) => left - ns, this.#allNs - uploadNs - readbackNs);
    const scale = Math.min(1, Math.max(0, leftNs) / (untimed.reduce((sum, { ns }) => sum + ns, 0) || 1));
    for (const { key, ns } of untimed) {
      if (typeof key === 'object') kernels.add(key.text, scale * ns);
      else if (key === RowFlags.Upload) uploadNs += scale * ns;
      else readbackNs += scale * ns;
    }
    for (const runs of this.#runs.values()) {
      const ns = runs ? runs.firstNs - runs.laterNs / (runs.laterCount || 1) : 0;
      if (!runs || ns <= 0) continue;
      firstRuns.add(runs.name.text, ns);
      kernels.add(runs.name.text, -ns);
    }
    return { allNs: this.#allNs, uploadNs, readbackNs, firstRuns, kernels, estimated };
  }

  #addToEstimate({ process }: Track, columns: Columns, row: number): void {
    const name = process.names[columns.name[row]];
    const key = columns.flags[row] & (RowFlags.Upload | RowFlags.Readback) || name;
    if (!this.#untimed.has(key)) this.#untimed.set(key, new UntimedEstimate());
    this.#untimed.get(key)!.add(name, columns.busyNs[row], columns.selfNs[row], columns, row);
  }

  #addRun(name: NameInfo, kernel: KernelInfo, { groups, selfNs }: Columns, row: number): void {
    const runs = this.#runs.get(kernel);
    const size = groups[3 * row] * groups[3 * row + 1] * groups[3 * row + 2];
    if (runs === null)
      this.#runs.set(kernel, { name, firstNs: selfNs[row], size, laterCount: 0, laterNs: 0 });
    else if (runs?.size === size) {
      runs.laterCount++;
      runs.laterNs += selfNs[row];
    }
  }
}
