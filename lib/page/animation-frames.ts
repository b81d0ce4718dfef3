// Marks frames. A frame begins with an animation frame in which the page submits work, and lasts until the next such.
// If the page then stops drawing, its last frame ends at the first animation frame by which its work has finished.

import { encodeRecord } from '../format/layouts';
import { AttributeKey, FRAME_SOURCES, RecordType } from '../format/records';
import { pollInAnimationFrame } from '../sources/webgl/queue';
import { host } from '../sources/webgpu/queries/host';
import { pendingZonesOf, source } from '../sources/webgpu/queries/source';
import { DisplayWaits } from './display-waits';
import { type Method, wrapMethod } from '../util/wrap-method';

/** A page that draws nothing for this long has paused. One that only limits its rate draws sooner. */
const PAUSE_MS = 250;
const MAX_HELD_SPANS = 65_536;

/** Where a frame may begin or end. */
interface Moment {
  readonly sequence: number;
  readonly timeNs: number;
}

const now = (): Moment => ({ sequence: source.sequence, timeNs: host.nowNs() });

export class AnimationFrames {
  /** False once the run is over, or the page marks frames by itself. */
  isActive = true;
  /** The page's submits are no longer seen. */
  isBlind = false;
  /** The start of the latest animation frame in which the page was called, until that is marked or long past. */
  #called: Moment | undefined;
  #calledStamp: unknown;
  /** A frame has begun, and has not ended. */
  #isOpen = false;
  /** Where that frame ends if no other follows. */
  #idle: Moment | undefined;
  #hasMarked = false;
  #isWatching = false;
  #request: Method<unknown> | undefined;
  #seenSequence = 0;
  /** The host spans since `#called`. A reader must get the mark of their frame first. */
  readonly #held: Uint8Array[] = [];
  readonly #display = new DisplayWaits();

  /** `send` takes the records that write() is given, and the marks among them. */
  constructor(private readonly send: (record: Uint8Array) => void) {
    const around = (callback: Method<void>) => (stamp: number) => {
      this.#onCall(stamp);
      callback(stamp);
      this.#display.noteBusy();
    };
    wrapMethod<unknown>(globalThis, 'requestAnimationFrame', (original) => {
      this.#request = original;
      return function (...args) {
        // The browser refuses anything else with an error of its own.
        if (typeof args[0] === 'function') args[0] = around(args[0] as Method<void>);
        return original.apply(this, args);
      };
    });
  }

  /** Whether a frame is open whose end has not been seen. */
  get isDrawing(): boolean {
    return this.#isOpen && !this.#idle;
  }

  /** Takes each record of the source. */
  write(record: Uint8Array): void {
    const type = record[0] as RecordType;
    if (type === RecordType.Frame) {
      this.#forgetCall();
      this.isActive = false;
    }
    if (source.sequence !== this.#seenSequence) this.#noteSubmit();
    if (type !== RecordType.HostSpan || !this.#called) this.send(record);
    else if (this.#held.push(record) === MAX_HELD_SPANS) this.release();
  }

  /** Sends the records that wait to see whether their animation frame draws. */
  release(): void {
    for (const record of this.#held.splice(0)) this.send(record);
  }

  /** Marks the current frame, if this is its first submit. */
  #noteSubmit(): void {
    this.#seenSequence = source.sequence;
    this.#display.noteBusy();
    const called = this.#called;
    if (!called || called.sequence === source.sequence) return;
    this.#idle = undefined;
    this.#mark(called, this.#hasMarked && !this.#isOpen);
    this.#forgetCall();
    this.#isOpen = this.#hasMarked = true;
    this.#watch();
  }

  /** Ends the open frame. If its end has not been seen, it does not count as a frame. */
  end(): void {
    if (this.#isOpen && this.#idle) this.#mark(this.#idle);
    this.#isOpen = false;
  }

  #forgetCall(): void {
    this.#called = undefined;
    this.release();
  }

  #onCall(stamp: number): void {
    if (stamp === this.#calledStamp || !this.isActive) return;
    this.#calledStamp = stamp;
    source.definitions.counters.frame++;
    if (this.isBlind && this.isDrawing) this.end();
    this.#forgetCall();
    this.#display.noteFrame(stamp, this.#isOpen);
    const called = (this.#called = now());
    // Unlike a look at the clock, a timer lets the page's code run for as long as it takes to reach its submit.
    host.backgroundTimeout(() => this.#called === called && this.#forgetCall(), PAUSE_MS);
  }

  #mark(moment: Moment, followsPause = false): void {
    if (!this.isActive) return;
    this.send(
      encodeRecord(RecordType.Frame, moment, [
        [AttributeKey.FrameSource, FRAME_SOURCES.indexOf('animation')],
        ['followsPause', followsPause ? 1 : undefined],
      ]),
    );
  }

  /** Looks at each animation frame, until one finds the page's work finished. */
  #watch(): void {
    if (this.#isWatching || !this.isActive) return;
    this.#isWatching = true;
    this.#request!.call(globalThis, () => {
      this.#isWatching = false;
      pollInAnimationFrame();
      if (pendingZonesOf(source.queues) > 0) return this.#watch();
      const idle = (this.#idle = now());
      host.backgroundTimeout(() => this.#idle === idle && this.end(), PAUSE_MS);
    });
  }
}
