/** Returns the 64 bits of a handle, or throws. `what` names it in the error. */
export type HandleCheck = (what: string, handle: unknown) => bigint;

/** A slot that holds a handle. A handle that is the same as last time is neither checked nor stored again. */
class HandleSlot {
  #last: unknown = undefined;

  constructor(
    private readonly what: string,
    private readonly bits: BigUint64Array,
    private readonly check: HandleCheck,
  ) {}

  set(handle: unknown): void {
    if (handle === this.#last && handle !== undefined) return;
    this.bits[0] = this.check(this.what, handle);
    // A buffer is never remembered, because its bytes may change.
    this.#last = typeof handle === 'object' && 'byteLength' in handle! ? undefined : handle;
  }
}

export const enum Word {
  Name,
  Views,
  Status,
  /** 1 if the call is to use this handle's slot, else 0. */
  HasCommandBuffer,
  HasQueue,
}

/**
 * The memory through which a zone's arguments and results cross Node-API. Its layout is that of Slots in the addon.
 */
export class Slots {
  readonly memory = new ArrayBuffer(48);
  readonly commandBuffer: HandleSlot;
  readonly queue: HandleSlot;
  readonly zone = new Float64Array(this.memory, 16, 1);
  /** Indexed by {@link Word}. */
  readonly words = new Uint32Array(this.memory, 24, 5);

  constructor(readonly checkHandle: HandleCheck) {
    this.commandBuffer = new HandleSlot('commandBuffer', new BigUint64Array(this.memory, 0, 1), checkHandle);
    this.queue = new HandleSlot('queue', new BigUint64Array(this.memory, 8, 1), checkHandle);
  }
}
