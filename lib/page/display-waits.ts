// Records the time between two animation frames as a wait for the display, if the second came as soon as the display
// allows. Whatever else the page did in that time, doing less would not have brought the frame sooner.

import { Activity } from '../format/records';
import { host } from '../sources/webgpu/queries/host';
import { source } from '../sources/webgpu/queries/source';

/** No display is slower than 60 Hz or faster than 500 Hz. The browser's stamps are a little uneven. */
const [MIN_PERIOD_MS, MAX_PERIOD_MS, SLACK] = [2, 17, 1.2];
const EQUAL_MS = 0.3;

export class DisplayWaits {
  #periodMs = MAX_PERIOD_MS;
  #stampMs = -Infinity;
  #intervalMs = Infinity;

  /** Call this when the page's callback has returned, and when it has submitted. */
  noteBusy(): void {
    source.hostSpans.busyUntilNs = host.nowNs();
  }

  /** Takes the stamp of each animation frame in which the page is called. */
  noteFrame(stampMs: number, isDrawing: boolean): void {
    const intervalMs = stampMs - this.#stampMs;
    this.#stampMs = stampMs;
    // A frame that comes late may be followed at once by the next, so the period is that of two equal intervals.
    if (intervalMs < this.#periodMs && Math.abs(intervalMs - this.#intervalMs) < EQUAL_MS)
      this.#periodMs = intervalMs;
    this.#intervalMs = intervalMs;
    if (!isDrawing || this.#periodMs < MIN_PERIOD_MS || intervalMs > SLACK * this.#periodMs) return;
    const name = source.definitions.name('requestAnimationFrame');
    source.hostSpans.addHostSpan(name, Activity.Display, source.hostSpans.busyUntilNs, 0, 0, 0, 0, false);
  }
}
