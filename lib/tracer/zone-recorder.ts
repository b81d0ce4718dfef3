import { GpuTracerError } from '../util/errors';
import { AsyncContext } from './async-context';
import type { Callee } from './call-site';
import {
  checkFunction,
  checkInteger,
  checkKeys,
  closedError,
  invalid,
  describeValue,
} from '../util/check-arguments';
import { OpenWindows } from './open-windows';
import { ZoneNameTable } from './zone-name-table';
import { type Session, Status } from '../sources/common/session';
import { type Slots, Word } from '../sources/common/slots';
import type { Handle, ZoneOptions } from './types';
import type { TracerSource } from './source';
import type { TracerObserver } from './observer';
import type { TracerTriggers } from './tracer-triggers';

const KEYS = ['commandBuffer', 'viewCount', 'queue', 'source'];

/**
 * Records are read after this many submits, frames and windows, so that they do not pile up in a program that never
 * yields to the event loop.
 */
const CALLS_BETWEEN_POLLS = 128;
/**
 * A window counts as this many calls. A service has only a few requests in flight, and the GPU would finish them all
 * and stand idle while the records of 128 are read.
 */
const CALLS_OF_WINDOW = 4;

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

/**
 * Records a tracer's zones, submissions and frames in its session. Beginning and ending a zone in a command
 * buffer is the hot path, and allocates nothing.
 */
export class ZoneRecorder {
  /** The tracer sets this to false as soon as close() is called. From then on every call throws ERR_CLOSED. */
  open = true;
  observer: TracerObserver | undefined;
  triggers: Pick<TracerTriggers, 'beginWindow' | 'endWindow'> | undefined;

  /** True while the function that was given to submit() is executing. */
  #submitting = false;

  /** These three are only declared, for the same reason as `Tracer.recorder`. */
  declare private readonly slots: Slots;
  declare private readonly session: Session;
  declare private readonly attached: boolean;
  readonly #names: ZoneNameTable;
  readonly #nativeBegin: () => void;
  readonly #nativeEnd: () => void;
  readonly #context: AsyncContext;
  readonly #windows: OpenWindows;
  /** Whether `#windows` has any. Reading this costs endZone() less. */
  #hasWindows = false;
  /**
   * The open zones that zone() will end by itself. A flush inside one of them must not warn that it was never ended.
   */
  readonly #scoped = new Set<number>();
  #unended = 0;
  #buffers = new BigUint64Array(16);
  #callsUntilPoll = CALLS_BETWEEN_POLLS;

  /** `poll` reads and delivers the records that are waiting. It calls subscribers, which may close the tracer. */
  constructor(
    { session, slots, automatic, windowTrackers }: TracerSource,
    private readonly poll: () => void,
  ) {
    this.slots = slots;
    this.session = session;
    this.attached = automatic;
    this.#names = new ZoneNameTable(session);
    this.#context = new AsyncContext(session.id);
    this.#windows = new OpenWindows(session, this.#context, windowTrackers);
    this.#nativeBegin = session.beginZone;
    this.#nativeEnd = session.endZone;
  }

  /** `callee` is the method that the program called. Its caller becomes the source location of a new name. */
  beginZone(name: string, options: ZoneOptions | undefined, callee: Callee, scoped = false): number {
    if (!this.open) throw closedError();
    const commandBuffer = options?.commandBuffer;
    if (commandBuffer === undefined) return this.#beginWindow(name, options, callee, scoped);

    const { slots } = this;
    const { words } = slots;
    const { viewCount, queue, source } = options!;
    slots.commandBuffer.set(commandBuffer);
    if (queue !== undefined) slots.queue.set(queue);
    words[Word.HasQueue] = queue === undefined ? 0 : 1;
    words[Word.Views] = viewCount === undefined ? 1 : checkInteger('viewCount', viewCount, 1, 32);
    words[Word.Name] = this.#names.idOf(name, source, callee);
    this.#nativeBegin();
    if (words[Word.Status] !== 0) throw statusError(words[Word.Status]);
    this.#unended++;
    this.observer?.onZoneBegin(slots.zone[0], false);
    return slots.zone[0];
  }

  endZone(zone: number, commandBuffer?: Handle): void {
    if (!this.open) throw closedError();
    const { slots } = this;
    const { words } = slots;
    if (commandBuffer !== undefined) slots.commandBuffer.set(commandBuffer);
    words[Word.HasCommandBuffer] = commandBuffer === undefined ? 0 : 1;
    slots.zone[0] = Number.isSafeInteger(zone) && zone > 0 ? zone : 0;
    this.#nativeEnd();
    if (words[Word.Status] !== 0) throw statusError(words[Word.Status], zone);
    this.#unended--;
    if (this.#hasWindows) this.#forgetWindow(zone);
    this.triggers?.endWindow(zone);
  }

  zone<T>(name: string, work: () => T, options: ZoneOptions | undefined, callee: Callee): T {
    checkFunction('work', work);
    const zone = this.beginZone(name, options, callee, true);
    const isWindow = options?.commandBuffer === undefined;
    if (isWindow) this.#scoped.add(zone);
    let result: T;
    try {
      result = isWindow ? this.#context.runInWindow(zone, work) : work();
    } catch (error) {
      return this.#endAndRethrow(zone, error);
    }
    if (isThenable(result)) return this.#endAfterPromise(zone, result) as T;
    this.#endScope(zone);
    return result;
  }

  submit<T>(queue: Handle, commandBuffers: Handle[], submit: () => T): T {
    if (!this.open) throw closedError();
    checkFunction('submit', submit);
    const result = this.attached ? submit() : this.#submitWithOwnHandles(queue, commandBuffers, submit);
    // Polling comes after the submit, because a subscriber may close the tracer, which destroys the queries in these
    // buffers.
    this.#pollIfDue();
    return result;
  }

  #submitWithOwnHandles<T>(queue: Handle, commandBuffers: Handle[], submit: () => T): T {
    this.checkNotSubmitting('submit()');
    if (!Array.isArray(commandBuffers))
      throw invalid('commandBuffers', commandBuffers, 'an array of handles');
    const count = commandBuffers.length;
    if (count > this.#buffers.length) this.#buffers = new BigUint64Array(2 * count);
    for (let i = 0; i < count; i++)
      this.#buffers[i] = this.slots.checkHandle(`commandBuffers[${i}]`, commandBuffers[i]);
    this.slots.queue.set(queue);
    const status = this.session.beforeSubmit(this.#buffers, count);
    if (status !== Status.Ok) throw statusError(status);

    let submitted = false;
    this.#submitting = true;
    try {
      const result = submit();
      if (isThenable(result))
        throw invalid('The result of submit', result, 'a function that submits before it returns');
      submitted = typeof result !== 'number' || result === 0;
      return result;
    } finally {
      this.#submitting = false;
      this.session.afterSubmit(submitted);
    }
  }

  discard(commandBuffer: Handle): void {
    if (!this.open) throw closedError();
    this.session.discard(this.slots.checkHandle('commandBuffer', commandBuffer));
  }

  frame(): void {
    if (!this.open) throw closedError();
    this.session.frame();
    this.#pollIfDue();
  }

  checkNotSubmitting(call: string): void {
    if (!this.#submitting) return;
    throw new GpuTracerError(
      'ERR_INVALID_ARGUMENT',
      `${call} was called from inside the function given to submit(). ` +
        'That function should only call vkQueueSubmit, so move this call out of it.',
    );
  }

  /** The name ids of the zones that were begun with beginZone() and have not been ended. */
  unendedNames(): number[] {
    if (this.#unended <= this.#scoped.size) return [];
    const pairs = this.session.openZones();
    return [...pairs].filter((_, i) => i % 2 === 1 && !this.#scoped.has(pairs[i - 1]));
  }

  /** Stops tracking async contexts for this tracer, because that tracking slows every promise in the process. */
  releaseContext(): void {
    this.#context.release();
    this.#windows.close();
  }

  #beginWindow(name: string, options: ZoneOptions | undefined, callee: Callee, scoped: boolean): number {
    // A misspelt key, or a commandBuffer that is undefined, must throw and not silently turn the zone into a window.
    if (options !== undefined && 'commandBuffer' in checkKeys('', options, KEYS))
      this.slots.checkHandle('commandBuffer', undefined);
    const id = this.#names.idOf(name, options?.source, callee);
    this.#pollIfDue(CALLS_OF_WINDOW);
    if (!this.open) throw closedError();
    this.#unended++;
    const parent = this.#context.window;
    const zone = this.session.beginWindow(id, parent, scoped);
    this.triggers?.beginWindow(zone);
    if (this.attached) {
      this.#windows.add(zone, id, parent, scoped);
      this.#hasWindows = true;
    }
    this.observer?.onZoneBegin(zone, true);
    return zone;
  }

  #forgetWindow(zone: number): void {
    this.#windows.remove(zone);
    this.#hasWindows = this.#windows.count > 0;
  }

  /** It makes one promise, where an async function would make three. Each is slow while async contexts are tracked. */
  #endAfterPromise(zone: number, result: PromiseLike<unknown>): Promise<unknown> {
    this.#scoped.add(zone);
    return Promise.resolve(result).then(
      (value) => {
        this.#endScope(zone);
        return value;
      },
      (error: unknown) => this.#endAndRethrow(zone, error),
    );
  }

  #endAndRethrow(zone: number, error: unknown): never {
    try {
      this.#endScope(zone);
    } catch {
      // endZone() fails if the work ended its command buffer before it threw. The work's own error is the more useful
      // one.
    }
    throw error;
  }

  #endScope(zone: number): void {
    if (this.#scoped.size > 0) this.#scoped.delete(zone);
    // If the work has closed the tracer, the zone is abandoned, so that the caller still gets the work's result.
    if (this.open) this.endZone(zone);
  }

  #pollIfDue(calls = 1): void {
    this.#callsUntilPoll -= calls;
    if (this.#callsUntilPoll > 0 || !this.open) return;
    this.#callsUntilPoll = CALLS_BETWEEN_POLLS;
    this.poll();
  }
}

function statusError(status: Status, zone?: unknown): GpuTracerError {
  switch (status) {
    case Status.Closed:
      return closedError();
    case Status.UnknownZone:
      return new GpuTracerError(
        'ERR_UNKNOWN_ZONE',
        `The zone ${describeValue(zone)} is not open. ` +
          `Pass endZone() the id that this tracer's beginZone() returned, and end each zone only once.`,
      );
    case Status.UnknownQueue:
      return new GpuTracerError(
        'ERR_INVALID_HANDLE',
        'queue is not one that the tracer knows. List it in vulkan.queues when you create the tracer.',
      );
    case Status.BufferInFlight:
      return new GpuTracerError(
        'ERR_BUFFER_IN_FLIGHT',
        'commandBuffers holds a buffer with zones that is listed twice, or still runs on another queue, so its ' +
          'timestamps would overwrite each other. Nothing was submitted. ' +
          'Wait for that buffer to finish first, or record a second buffer.',
      );
    default:
      return new GpuTracerError(
        'ERR_INVALID_HANDLE',
        'commandBuffer is not being recorded on a traced device. ' +
          'Begin and end zones between vkBeginCommandBuffer and ' +
          'vkEndCommandBuffer, and create the tracer before the device or pass the option vulkan.',
      );
  }
}
