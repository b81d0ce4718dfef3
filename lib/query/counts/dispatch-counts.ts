import { INDIRECT_CHECK, invocationsPerWorkgroup } from '../../model/launch';
import { ByName } from '../by-name';
import type { ZoneRow } from '../zone-row';
import type { CountSheet } from './count-sheet';

/** Counts dispatches and their invocations. There may be millions, so they reach the sheet only a frame at a time. */
export class DispatchCounts {
  /** The size of some kernel's workgroups is unknown. */
  lacksSizes = false;
  readonly #kernels = new ByName(({ text, kernel }) => ({
    text,
    isOwn: text !== INDIRECT_CHECK,
    size: invocationsPerWorkgroup(kernel),
    dispatches: 0,
    invocations: 0,
  }));
  #frame = 0;
  #dispatches = 0;
  #invocations = 0;

  constructor(private readonly sheet: CountSheet) {}

  add(zone: ZoneRow): void {
    if (zone.frame !== this.#frame) this.#endFrame(zone.frame);
    const kernel = this.#kernels.of(zone);
    if (!kernel.isOwn) return;
    const invocations = zone.workgroups * (kernel.size ?? 0);
    this.lacksSizes ||= kernel.size === undefined && zone.workgroups > 0;
    kernel.dispatches++;
    kernel.invocations += invocations;
    this.#dispatches++;
    this.#invocations += invocations;
  }

  /** Call it once, after the last zone. */
  finish(): void {
    this.#endFrame(0);
    for (const { text, dispatches, invocations } of this.#kernels.all) {
      this.sheet.byLabel.dispatches.add(text, dispatches);
      this.sheet.byLabel.invocations.add(text, invocations);
    }
  }

  #endFrame(next: number): void {
    this.sheet.add('dispatches', this.#dispatches, this.#frame);
    this.sheet.add('invocations', this.#invocations, this.#frame);
    [this.#frame, this.#dispatches, this.#invocations] = [next, 0, 0];
  }
}
