import { Activity } from '../format/records';
import type { HostSpanRecorder } from '../model/host-spans';

/** A shorter step is only added to the cost. A longer one could be taken for a delay of the program's. */
const MIN_SPAN_NS = 250e3;

/** Accounts for what a tracer itself does on the program's thread, such as decoding. */
export class OwnTime {
  #name = 0;

  /** `nowNs` is the clock of the records. `add` adds to the host time that tracing is said to have cost. */
  constructor(
    readonly nowNs: () => number,
    private readonly add: (ns: number) => void,
    private readonly spans: HostSpanRecorder,
  ) {}

  /** Counts a step that took `ns`, and has just ended. */
  count(ns: number): void {
    this.add(ns);
    const endNs = ns >= MIN_SPAN_NS && this.spans.startHostSpan();
    if (!endNs) return;
    this.#name ||= this.spans.internLabel('gpu-tracer reads its records');
    this.spans.addHostSpan(this.#name, Activity.Tracer, endNs - ns, endNs, 0, 0, 0, false);
  }
}
