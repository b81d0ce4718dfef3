import type { OuterZone } from './submission-total';
import { DropReason, Kind } from '../format/records';

const MAX_DEPTH = 1024;

export interface WindowBegin {
  id: number;
  parentId: number;
  name: number;
  /** The one device whose work it holds, or 0 for all automatic devices. */
  device: number;
  sequence: number;
  frame: number;
  hostNs: number;
  /** Only the code in one async context is inside it, as with zone(). */
  isScoped: boolean;
}

/** A zone of the program's that has no command buffer, and holds the work submitted from its begin to its end. */
export class Window implements OuterZone {
  readonly kind = Kind.Zone;
  readonly id: number;
  readonly parentId: number;
  readonly name: number;
  readonly depth: number;
  /** The number of the first submission after it. */
  endSequence = Infinity;
  /** Once it has ended: how many queues still run work that was submitted inside it. */
  awaitedQueues = 0;
  /** It has been delivered for every queue, or given up. */
  finished = false;
  /** WebGPU work was encoded inside it. Its end says so. */
  encodedWork = false;
  /** Some queue has had work of its own, and not only that of concurrent windows. */
  hadWork = false;
  /** Why it has no time, and not a time of 0, if it had no work. Its end says so. */
  idleReason = DropReason.None;
  #parent: Window | undefined;

  /** `ordinal` counts the windows of its process that began before it. */
  constructor(
    readonly begin: WindowBegin,
    readonly ordinal: number,
    parent: Window | undefined,
  ) {
    this.id = begin.id;
    this.parentId = begin.parentId;
    this.name = begin.name;
    this.depth = parent ? Math.min(parent.depth + 1, MAX_DEPTH) : 0;
    this.#parent = parent;
  }

  /**
   * The nearest window around it that has not finished. It unlinks the finished ones on the way. Otherwise a loop
   * that starts each frame from inside the one before would keep every frame in memory.
   */
  ancestor(): Window | undefined {
    while (this.#parent?.finished) this.#parent = this.#parent.#parent;
    return this.#parent;
  }
}
