import type { LiveOutputs } from '../live';
import type { RecordReader, Session } from '../sources/common/session';
import type { Slots } from '../sources/common/slots';
import type { WindowTracker } from '../sources/webgpu/window-tracker';
import type { OwnTime } from './own-time';

export type Warn = (text: string) => void;

/** One tracer's connection to the code that times GPU work. */
export interface TracerSource {
  readonly session: Session;
  readonly slots: Slots;
  readonly records: RecordReader;
  /** It sees every submission, and makes automatic zones. That is false with the option `vulkan`. */
  readonly automatic: boolean;
  /** The list in which the tracer puts itself while it has windows open, so that WebGPU work can follow them. */
  readonly windowTrackers: WeakRef<WindowTracker>[];
  /** What went wrong as it opened. */
  readonly warnings: readonly string[];
  /** Opens a further reader, which also gets host spans. */
  openFullReader(): RecordReader;
  readonly ownTime: OwnTime;
  /** The finest detail that anyone has asked of this source, as an index of DETAILS. */
  finestDetail(): number;
  /** Why it has traced no device, if it knows. */
  whyNoDevice(): string | undefined;
  /** Throws if the thread cannot block until the GPU has finished. `instead` is the method that need not. */
  checkCanBlock?(method: string, instead: string): void;
  /** Absent unless the tracer has the option `console` or `tracy`. */
  startLiveOutputs?(warn: Warn): LiveOutputs;
  close(): void;
}
