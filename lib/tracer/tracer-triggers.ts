import { TriggeredFiles } from '../flight-recorder/triggered-files';
import { messageOf } from '../util/errors';
import { realNowMs } from '../util/real-clock';
import { printMessage } from '../util/write';
import type { FlightRecorder } from './flight-recorder';
import type { TriggerOptionSettings } from './trigger-options';
import { printWarningNow } from './warnings';

/** Past this many open windows, the oldest is noticed only when its records are read. */
const MAX_WINDOWS = 65_536;

/** What triggers need of their tracer. */
export interface Triggering {
  /** Reads and delivers the records that are waiting. */
  readonly poll: () => void;
  /** Is called in the async context of the code that ends a slow window. */
  readonly onSlowWindow: (file: string) => void;
}

/** The option `triggers` of a tracer. It notices a slow window as that ends, while the request's span is still open. */
export class TracerTriggers extends TriggeredFiles {
  readonly #beginsMs = new Map<number, number>();

  constructor(
    settings: TriggerOptionSettings,
    recorder: FlightRecorder,
    private readonly tracer: Triggering,
  ) {
    const { onSave } = settings;
    super(settings, {
      records: recorder.records,
      nextTurn: recorder.nextTurn,
      addTracingTime: (ns) => recorder.addTracingTime(ns),
      freeze: (why, zoneId) => recorder.freeze(why, zoneId),
      onSaved(file, why) {
        if (!onSave) return printMessage(`There is a trace in ${file}. ${why}`);
        // A failed upload must not end the service.
        new Promise((resolve) => resolve(onSave({ file, why }))).catch((error: unknown) =>
          printWarningNow(`triggers.onSave failed for ${file}: ${messageOf(error)}`),
        );
      },
      onFailure: printWarningNow,
    });
  }

  beginWindow(zone: number): void {
    const begins = this.#beginsMs;
    if (begins.set(zone, realNowMs()).size > MAX_WINDOWS) begins.delete(begins.keys().next().value!);
  }

  endWindow(zone: number): void {
    const ms = realNowMs() - (this.#beginsMs.get(zone) ?? Infinity);
    this.#beginsMs.delete(zone);
    if (1e6 * ms < this.triggers.leastZoneNs) return;
    this.tracer.poll();
    const file = this.fileOf(zone);
    if (file) this.tracer.onSlowWindow(file);
  }
}
