import { encodeRecord } from '../../../format/layouts';
import { Activity, AttributeKey, RecordType } from '../../../format/records';
import type { HostSpanRecorder } from '../../../model/host-spans';
import type { Labelled } from '../api';
import { tracingTime } from '../tracing-time';
import { mostTimeOfCopy } from './copy-sizes';
import type { Definitions } from './definitions';
import { host } from './host';
import { ownCalls } from './own-calls';
import { EVERYONE, type RecordBus } from './record-bus';

/** Writes this thread's host spans. */
export class HostSpans implements HostSpanRecorder {
  /** The longest that the GPU can take for the uploads since a submit last took this. */
  mostUploadNs = 0;
  /** When the thread was last seen in the program's code. */
  busyUntilNs = 0;

  constructor(
    private readonly bus: RecordBus,
    private readonly definitions: Definitions,
    private readonly keepsShaders: () => boolean,
  ) {
    this.nameThisThread(host.threadId ? 'Worker' : 'JavaScript');
  }

  startHostSpan(): number {
    return this.bus.wantsHostSpans && !ownCalls.active ? host.nowNs() : 0;
  }

  nameOfPipeline(pipeline: Labelled): number {
    return this.definitions.nameOfPipeline(pipeline, this.keepsShaders())?.id ?? 0;
  }

  addHostSpan(
    name: number,
    activity: Activity,
    startNs: number,
    endNs: number,
    bytes: number,
    stack: number,
    line: number,
    isAsync: boolean,
    window = 0,
    compiled = 0,
    use?: Uint8Array,
  ): void {
    if (!this.bus.wantsHostSpans) return;
    if (activity === Activity.Upload && !isAsync) this.mostUploadNs += mostTimeOfCopy(bytes);
    const durationNs = Math.max(0, Math.round((endNs || host.nowNs()) - startNs));
    if (!isAsync) this.busyUntilNs = Math.max(this.busyUntilNs, startNs + durationNs);
    const fields = { thread: host.threadId, name, startNs: Math.round(startNs), durationNs };
    const record = encodeRecord(
      RecordType.HostSpan,
      fields,
      [
        [AttributeKey.Activity, activity],
        [AttributeKey.Bytes, bytes || undefined],
        [AttributeKey.Stack, stack || undefined],
        [AttributeKey.Line, line || undefined],
        [AttributeKey.Async, isAsync ? 1 : undefined],
        [AttributeKey.Owner, window || undefined],
        [AttributeKey.Name, compiled || undefined],
      ],
      use,
    );
    this.bus.publish(record, EVERYONE, startNs);
  }

  nameThisThread(name: string): void {
    this.bus.define(encodeRecord(RecordType.Thread, { id: host.threadId, name }));
  }

  internLabel(text: string): number {
    return this.definitions.name(text);
  }

  addStackFrame(...frame: Parameters<Definitions['addStackFrame']>): number {
    return this.definitions.addStackFrame(...frame);
  }

  /** A sampler calls this when it has written its spans, which it may do just before its Worker is stopped. */
  addTracingTime(ns: number): void {
    this.bus.flush();
    tracingTime.add(ns);
  }
}
