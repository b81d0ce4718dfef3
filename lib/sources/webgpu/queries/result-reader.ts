// Gets the timestamps of one device's submits from the GPU. A read takes a command buffer and a mapped buffer, which
// cost more than a small submit does. So submits that follow each other closely may share one.
//
//   const commands = reader.prepare(queries, mayWait);   // before the program's submit, which takes `commands` along
//   reader.follow(pending);                              // after it

import { DropReason } from '../../../format/records';
import { type Device, OWN_LABEL } from '../api';
import { DeferredReads, POLL_MS } from './deferred-reads';
import type { WatchedGpu } from './device';
import { host } from './host';
import { withLateResolve } from './late-resolve';
import { asTracer } from './own-calls';
import type { Pending, PendingSubmits } from './pending-submits';
import type { Layout, QueryPool } from './query-pool';
import { type Readback, ReadbackBuffers } from './readback-buffers';
import { ResultRead } from './result-read';

/** The submits that share one read. */
interface Group {
  readonly submits: Pending[];
  readonly queries: number[];
}

interface Planned {
  readonly layout: Layout;
  readonly readback: Readback;
}

export class ResultReader {
  readonly reads: DeferredReads;
  readonly #readbacks = new ReadbackBuffers();
  /** Those whose queries have not been resolved yet. */
  #waiting: Group | undefined;
  /** The read of the submit that is under way, unless that is to wait. */
  #planned: Planned | undefined;
  #lastReadNs = -Infinity;

  /** It holds the GPU object, because Dawn crashes if that is collected while a buffer is being mapped. */
  constructor(
    private readonly gpu: WatchedGpu,
    private readonly device: Device,
    private readonly pool: QueryPool,
    private readonly pending: PendingSubmits,
    private readonly onLost: () => void,
  ) {
    this.reads = new DeferredReads(gpu.events.canProcess, () => this.#resolveWaiting());
  }

  /** Returns a command buffer that must go into the program's submit, if there is one. */
  prepare(queries: readonly number[], mayWait: boolean, nowNs: number): object | undefined {
    const isDue = !host.isPage && nowNs - this.#lastReadNs > POLL_MS * 1e6;
    const waits = mayWait && (!isDue || this.#waiting !== undefined);
    if (isDue || !waits || this.pool.isLow) this.#resolveWaiting();
    this.#planned = undefined;
    if (waits) return undefined;
    return asTracer(() => {
      this.#planned = this.#plan(queries);
      return host.isWgpuOnMetal ? undefined : this.#encode(this.#planned);
    });
  }

  /** `queries` are those that prepare() was given. Returns whether the submit waits for a later read. */
  follow(submit: Pending, queries: number[]): boolean {
    if (this.#planned) return (this.#read({ submits: [submit], queries }, this.#planned), false);
    const group = (this.#waiting ??= { submits: [], queries: [] });
    group.submits.push(submit);
    for (const query of queries) group.queries.push(query);
    if (group.submits.length === 1) this.reads.expectMore();
    return true;
  }

  #plan(queries: readonly number[]): Planned {
    const layout = this.pool.layOut(queries);
    this.#lastReadNs = host.nowNs();
    return { layout, readback: this.#readbacks.take(this.device, layout.blocks) };
  }

  #encode({ layout, readback }: Planned): object {
    const encoder = this.device.createCommandEncoder({ label: OWN_LABEL });
    this.pool.encodeReadback(encoder, layout, readback);
    return encoder.finish();
  }

  #resolveWaiting(): void {
    const group = this.#waiting;
    if (!group) return;
    this.#waiting = undefined;
    const planned = asTracer(() => {
      const planned = this.#plan(group.queries);
      this.device.queue.submit([this.#encode(planned)]);
      return planned;
    });
    this.#read(group, planned);
  }

  /** The queries are free once their resolve has been submitted, because no later work can write them before it. */
  #read({ submits, queries }: Group, planned: Planned): void {
    const read = new ResultRead(this.#readbacks, planned.readback, this.gpu.events, (values, isLost) => {
      if (isLost) this.onLost();
      // Of several submits, it is not known which one was still running.
      if (submits.length === 1) submits[0].stillRunningNs = read.stillRunningNs;
      const results = values ? { layout: planned.layout, values } : DropReason.Unfinished;
      let completeNs = host.nowNs() + host.clockStepNs;
      for (const submit of submits.toReversed()) {
        submit.completeNs = completeNs = Math.min(completeNs, submit.completeNs);
        submit.results = results;
      }
      this.pending.publishFinished();
    });
    if (!host.isWgpuOnMetal) return (this.pool.release(queries), this.reads.add(read));
    this.reads.add(
      withLateResolve(read, this.device, () => {
        this.device.queue.submit([this.#encode(planned)]);
        this.pool.release(queries);
      }),
    );
  }
}
