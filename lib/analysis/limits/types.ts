import type { GpuMetrics } from '../../query/gpu-metrics/row-sums';
import type { Triple } from '../../wgsl/kernel';
import type { Constants } from '../../wgsl/overrides';
import type { LineProfile, Profile } from '../../wgsl/profile';
import type { Agreement } from '../agreement';
import type { LimitType } from './words';

export interface Timing {
  readonly samplesNs: number[];
  readonly medianNs: number;
  /** The 95% interval of the median. */
  readonly intervalNs: [number, number];
}

/** lib/wgsl/experiments.ts has the copies. The last is the original, compiled without Dawn's checks. */
export type ExperimentName =
  | 'smallestDispatch'
  | 'emptyKernel'
  | 'sideBySide'
  | 'inStep'
  | 'withoutReads'
  | 'neighbouringAccess'
  | 'ownAtomics'
  | 'withoutChecks';

export interface Experiment {
  /** Its time over the original's. The interval is of 95%, or for `withoutChecks` the range of a few turns. */
  readonly ratio: number;
  readonly interval: [number, number];
  /** How many times it does the original's work, if not once. */
  readonly copies?: number;
}

/** An experiment is missing if it was not called for, failed, or turned out to do other work than the original. */
export type Experiments = Partial<Record<ExperimentName, Experiment>>;

export interface Rates {
  readonly gbPerSecond: number;
  readonly gflops: number;
}

/** What was counted of a dispatch, and measured on a GPU. It is plain data. */
export interface Evidence {
  readonly workgroups: number;
  readonly workgroupSize: number;
  readonly profile: Profile;
  /** The texels that it read and wrote, but no more than its textures hold. */
  readonly textureBytes: number;
  readonly isInBrowser: boolean;
  /** A software driver gives none. */
  readonly measured?: { readonly medianNs: number; readonly peak: Rates; readonly experiments: Experiments };
}

export interface Roofline extends Rates {
  readonly peak: Rates;
  readonly shareOfPeak: Rates;
  /** The roof above the kernel. */
  readonly roof: 'bandwidth' | 'arithmetic';
  /** Its time at that roof, or that of the smallest dispatch if that is more, and its own time over this. */
  readonly bestNs: number;
  readonly mostGain: number;
}

export interface Limit {
  readonly type: LimitType;
  /** What it is known from. */
  readonly basis: 'counts' | 'roofline' | 'experiment' | 'metrics';
  /** The part of the kernel's time that it accounts for. It is null where only counts or metrics are known. */
  readonly share: number | null;
  readonly evidence: string;
  /** Those that have most of it. There are none where it is a matter of the whole dispatch. */
  readonly lines: readonly number[];
  readonly remedy: string;
}

/** Which dispatch a report is about. */
export interface Subject {
  readonly name: string;
  readonly identity: string;
  readonly entryPoint: string;
  readonly constants: Constants;
  readonly workgroups: Triple;
  readonly workgroupSize: Triple | null;
  /** It is dispatch `number` of the `all` that had its name. `alike` of those had its code and sizes. */
  readonly dispatch: { readonly number: number; readonly alike: number; readonly all: number };
  readonly device: string;
  readonly isSoftware: boolean;
  /** How the replay's outputs agree with those in the program. */
  readonly outputs: Agreement['level'];
}

export interface Line extends LineProfile {
  readonly source: string;
  /** Its part of what `Explanation.shareOf` names. */
  readonly share: number;
}

/** What `gpu-tracer explain --format json` prints. What could not be found out is null, and a warning says why. */
export interface Explanation extends Subject {
  /** It is about other code than the captured, and `outputs` compares it with that. */
  readonly isEdited: boolean;
  readonly time: Omit<Timing, 'samplesNs'> | null;
  readonly counts: Profile['counts'] | null;
  /** The storage and the texels that it used at all, and its flops for each such byte. */
  readonly distinctBytes: number | null;
  readonly flopsPerByte: number | null;
  readonly roofline: Roofline | null;
  /** It is null without a warning on a GPU whose counters cannot be sampled. */
  readonly gpuMetrics: GpuMetrics | null;
  readonly limits: readonly Limit[];
  readonly experiments: Experiments;
  readonly shareOf: string;
  readonly lines: readonly Line[];
  readonly wgsl: string;
  readonly warnings: readonly string[];
}
