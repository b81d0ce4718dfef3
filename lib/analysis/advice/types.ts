import type { FrameMark, HostSpan } from '../../model/catalog';
import type { Cause } from '../../query/gaps/causes';
import type { Reading } from '../../query/reading';
import type { LaunchSites, Site } from '../../query/sites';
import type { WorkRow } from '../../query/work';
import type { Finding } from '../findings';

export type WasteType =
  | 'rebuilt'
  | 'leak'
  | 'repeatedUpload'
  | 'roundTrip'
  | 'smallWorkgroup'
  | 'tinyDispatches'
  | 'blockingCall'
  | 'lateCompile'
  | 'repeatedDraws';

/** One thing to do. `file` and `line` are the program's own, and are absent if the trace has no stack for it. */
export interface Advice extends Site {
  /** A kind of waste, or a cause that took much of the time. */
  type: WasteType | Cause;
  /** What happens, in a few words. */
  message: string;
  /** What to do about it. */
  remedy: string;
  /** The time that it takes. With `atMost`, the most that there is to gain. Those of several entries may overlap. */
  gainNs?: number;
  atMost?: true;
  /** The memory that it holds, or the data that it moves in vain. */
  bytes?: number;
  /** Its figures come from a sample. */
  estimated?: true;
  /** The name of the table's row that it is about. */
  kernel?: string;
  /** The label of the objects that it is about. */
  label?: string;
}

/** What every rule may ask, after the last batch. */
export interface Context {
  readonly reading: Reading;
  readonly launches: LaunchSites;
  readonly findings: readonly Finding[];
  /** From the first submit to the last completion, and its causes. They are 0 if the trace has no verdict. */
  readonly spanNs: number;
  readonly timesNs: Record<Cause, number>;
}

/** Finds one kind of waste. It is shown each host span, each mark of a frame, and each dispatch. */
export interface Rule {
  addSpan?(span: HostSpan): void;
  addFrame?(mark: FrameMark): void;
  addDispatch?(zone: WorkRow): void;
  advice(context: Context): Advice[];
}

/** Less than this share of the time is not worth a reader's attention. */
export const NOTABLE_SHARE = 0.05;
