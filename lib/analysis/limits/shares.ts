// Divides a kernel's time among its possible causes. An experiment shows what one cause costs. An empty GPU, atomics and
// scattered accesses also make every read and operation look slow, so those three are taken off first.

import { LANES } from '../../wgsl/kernel';
import { roundUp } from '../../wgsl/memory-layout';
import { activeShareOf } from './suspects';
import type { Evidence, ExperimentName, Roofline } from './types';

/** From this many uses of each byte on, the reads cost more than bringing the bytes from memory does. */
export const MIN_REUSE = 4;
/** A kernel is taken to wait for nothing but arithmetic only if it has this many operations for each of another kind. */
const OPERATIONS_FOR_EACH_WAIT = 50;

export interface Shares {
  /** The GPU had room for more; starting the workgroups; lanes that no invocation fills. */
  readonly room: number;
  readonly launch: number;
  readonly emptyLanes: number;
  readonly contention: number;
  readonly scatter: number;
  readonly checks: number;
  /** Reads of what is in a cache or in workgroup memory already. */
  readonly rereading: number;
  /** Arithmetic of any kind, by experiment. */
  readonly computing: number;
  readonly divergence: number;
}

/** The part of a warp's lanes that the workgroup's size fills. */
export const fillOf = ({ workgroupSize }: Evidence): number => workgroupSize / roundUp(workgroupSize, LANES);

/** How often each byte of storage that is read at all is asked for, there or in workgroup memory. */
export function reuseOf({ profile: { counts, touched } }: Evidence): number {
  return (counts.bytesRead + counts.workgroupBytesRead) / (touched.bytesRead || 1);
}

export function sharesOf(evidence: Evidence, { shareOfPeak, peak }: Roofline): Shares {
  const { counts, touched } = evidence.profile;
  const { medianNs, experiments } = evidence.measured!;
  const atRoof = Math.min(1, Math.max(shareOfPeak.gbPerSecond, shareOfPeak.gflops));
  // Of each interval, the end that claims least is taken.
  const saved = (name: ExperimentName): number => {
    const { interval, copies = 1 } = experiments[name] ?? {};
    return interval ? Math.max(0, 1 - Math.max(interval[1] / copies, atRoof)) : 0;
  };
  const [room, contention, scatter] = [saved('sideBySide'), saved('ownAtomics'), saved('neighbouringAccess')];
  const [fill, active, starting] = [
    fillOf(evidence),
    activeShareOf(evidence.profile),
    experiments.emptyKernel?.ratio ?? 1,
  ];
  const rest = (1 - room) * (1 - contention) * (1 - scatter) * fill;

  const { barriers, atomics, textureReads, textureWrites, workgroupBytesWritten } = counts;
  const waits = barriers + atomics + textureReads + textureWrites + workgroupBytesWritten / 4;
  const isRare = (count: number): boolean =>
    counts.flops + counts.integerOps >= OPERATIONS_FOR_EACH_WAIT * count;
  const writing = touched.bytesWritten / peak.gbPerSecond / medianNs;
  // Where paths depend on the data, the reads cannot be taken out. If they are few, they need not be.
  const reads = (counts.bytesRead + counts.workgroupBytesRead) / 4;
  const left = Math.min(1, experiments.withoutReads?.interval[0] ?? Number(isRare(reads)));
  const computing = isRare(waits) ? rest * Math.max(0, left - Math.max(starting, writing)) : 0;
  const rereading = reuseOf(evidence) >= MIN_REUSE ? rest * saved('withoutReads') : 0;
  // Idle lanes cost time only as far as the kernel is bound by its instructions.
  const issuing = Math.min(1, Math.max(computing + rereading, shareOfPeak.gflops / active));
  const idling = experiments.inStep ? Math.min(saved('inStep'), 1 - active) : issuing * (1 - active);
  return {
    room,
    launch: experiments.emptyKernel ? Math.max(0, Math.min(1, starting) - atRoof) : 0,
    emptyLanes: Math.min(1 - fill, 1 - atRoof),
    contention,
    scatter,
    checks: saved('withoutChecks'),
    rereading: rereading * active,
    computing: computing * active,
    divergence: (1 - room) * idling,
  };
}
