// The state of the source that times WebGPU with its own timestamp queries. Each thread has one, which its tracers and
// `gpu-tracer run` share.
//
//   source.clients.add({ gpu: watchGpu(gpu), detail, … });   // each new device of it is then timed
//   source.bus.add(reader);                                  // gets the records

import { DropReason } from '../../../format/records';
import { lossRecord, warningRecord } from '../../../format/trace-records';
import { BARRIER } from '../details';
import { StackTable } from '../stacks';
import { usageOf } from '../usage/usage';
import { encodingWindows, type WindowTracker } from '../window-tracker';
import { Definitions } from './definitions';
import type { OverheadLimit } from './detail-sampler';
import { HostSpans } from './host-spans';
import { RecordBus } from './record-bus';

/** What a tracer or a run wants of the devices of one GPU object. */
export interface Client {
  readonly gpu: number;
  /** An index of DETAILS. */
  detail: number;
  readonly stacks: boolean;
  readonly shaders: boolean;
  readonly maxPendingZones: number;
  readonly overhead?: OverheadLimit;
  /** It does not need each submit's zones as soon as the work has finished. */
  readonly acceptsDelay: boolean;
}

/** What the sessions need to know of a device's queue. */
export interface QueueState {
  readonly id: number;
  /** It is 0 for a context of WebGL, which every client gets. */
  readonly gpu: number;
  /** The sequence of its latest submission, or -1. */
  lastSequence: number;
  /** The sequence of its oldest submission that has not been published, or Infinity. */
  oldestPending: number;
  pendingZones: number;
  lost: boolean;
}

export function pendingZonesOf(queues: readonly QueueState[]): number {
  return queues.reduce((sum, { pendingZones }) => sum + pendingZones, 0);
}

class QuerySource {
  readonly bus = new RecordBus();
  readonly definitions = new Definitions(this.bus);
  readonly hostSpans = new HostSpans(this.bus, this.definitions, () =>
    [...this.clients].some(({ shaders }) => shaders),
  );
  readonly usage = usageOf(this.hostSpans);
  readonly stacks = new StackTable(this.definitions);

  readonly clients = new Set<Client>();
  /** They hold no WebGPU object, so a device that the program drops can be collected. */
  readonly queues: QueueState[] = [];
  /** The sequence of the next submission. */
  sequence = 0;
  /** The ids of the open windows of all sessions. */
  readonly openWindows = new Set<number>();
  /** The program's zones have odd ids. */
  lastWindowId = -1;
  /** A session has said who makes the submit that is under way. */
  hasSubmitter = false;
  /** How many submits had work but no pass to time, and why the latest had none. */
  readonly untimedSubmits = { count: 0, reason: DropReason.None };
  readonly windowTrackers: WeakRef<WindowTracker>[] = [];
  /** Each is called when submissions have been published. */
  readonly onProgress = new Set<() => void>();
  /** WebGL has no submit. This ends its submission that is still open, so that later work is not part of it. */
  endOpenWork = (): void => {};
  readonly #warnings = new Set<string>();

  addQueue(gpu: number): QueueState {
    const id = this.queues.length + 1;
    const state = { id, gpu, lastSequence: -1, oldestPending: Infinity, pendingZones: 0, lost: false };
    this.queues.push(state);
    return state;
  }

  /** The most that any client wants of this GPU object's devices, or with 0 of any; undefined if there is no client. */
  wantedOf(gpu: number): Client | undefined {
    let most: Client | undefined;
    for (const client of this.clients) {
      if (client.gpu === gpu || gpu === 0) most = most ? combine(most, client) : client;
    }
    return most;
  }

  /** The windows in which work is being encoded, as the text of window-marker.ts. */
  encodingWindows(): string {
    return encodingWindows(this.windowTrackers);
  }

  noteUntimedSubmit(reason: DropReason): void {
    this.untimedSubmits.count++;
    this.untimedSubmits.reason = reason;
  }

  noteLoss(queue: QueueState): void {
    if (queue.lost) return;
    queue.lost = true;
    // For a context of WebGL, the zones that it drops say so.
    const text = queue.gpu ? 'A device was lost, so its unfinished work has no times.' : '';
    this.bus.publish(lossRecord(text, queue.id), { gpu: queue.gpu, session: 0 });
  }

  /** Gives each warning once. It also reaches tracers that come later. */
  warn(gpu: number, text: string): void {
    if (this.#warnings.has(gpu + text)) return;
    this.#warnings.add(gpu + text);
    this.bus.define(warningRecord(text), { gpu, session: 0 });
  }
}

/** A client that has no limit gets everything timed, unless it wants no passes. */
function limitOfBoth(a: Client, b: Client): OverheadLimit | undefined {
  if ([a, b].some(({ overhead, detail }) => !overhead && detail >= BARRIER)) return undefined;
  return (a.overhead?.share ?? 0) > (b.overhead?.share ?? 0) ? a.overhead : b.overhead;
}

function combine(a: Client, b: Client): Client {
  return {
    gpu: a.gpu,
    detail: Math.max(a.detail, b.detail),
    stacks: a.stacks || b.stacks,
    shaders: a.shaders || b.shaders,
    maxPendingZones: Math.max(a.maxPendingZones, b.maxPendingZones),
    overhead: limitOfBoth(a, b),
    acceptsDelay: a.acceptsDelay && b.acceptsDelay,
  };
}

export const source = new QuerySource();
