// The triggers of `gpu-tracer run`. They follow the trace file as it grows, so the traced programs do nothing for them.

import { setImmediate } from 'node:timers/promises';
import { followBatches } from '../../decode/follow-trace';
import type { ProcessDecoder } from '../../decode/process-decoder';
import { NewestRecords } from '../../flight-recorder/newest-records';
import { snapshotOf } from '../../flight-recorder/snapshot';
import { TriggeredFiles } from '../../flight-recorder/triggered-files';
import { messageOf } from '../../util/errors';
import { formatCounted } from '../../util/text';
import { printMessage } from '../../util/write';
import type { RunSettings } from '../settings/table';

const nowNs = (): number => Number(process.hrtime.bigint());

export class RunTriggers {
  readonly #records: NewestRecords;
  readonly #files: TriggeredFiles;
  #mode: number | undefined;
  #run: number | undefined;
  #hasEnded = false;
  #followed: Promise<void> | undefined;

  /** It throws if the folder cannot be written. */
  constructor({ trigger, triggerFolder, triggerSize, triggerFiles, triggerInterval }: RunSettings) {
    const records = (this.#records = new NewestRecords({ bytes: Math.floor(triggerSize), ns: Infinity }));
    const limits = { folder: triggerFolder, maxFiles: triggerFiles, intervalMs: 1e3 * triggerInterval };
    this.#files = new TriggeredFiles(
      { ...trigger!, ...limits, limitsSubmissions: true },
      {
        records,
        mode: () => this.#mode,
        nextTurn: setImmediate,
        // The program does not wait for this process.
        addTracingTime() {},
        freeze: (why, zoneId) => {
          const frozen = records.freeze(nowNs());
          return () => snapshotOf(frozen, { why, zoneId, run: this.#run });
        },
        onSaved: (file, why) => printMessage(`There is a trace in ${file}. ${why}`),
        onFailure: printMessage,
      },
    );
  }

  /** The files get the rights `mode`, which are those of the trace. */
  follow(trace: string, mode: number): void {
    this.#mode = mode;
    this.#followed = this.#follow(trace).catch((error: unknown) =>
      printMessage(`The triggers have stopped: ${messageOf(error)}`),
    );
  }

  /** Call this when the command has ended. It resolves once the last file is whole. */
  async end(): Promise<void> {
    this.#hasEnded = true;
    await this.#followed;
    await this.#files.finish();
  }

  warnings(): string[] {
    const { skipped } = this.#files;
    return skipped > 0
      ? [`No file was saved for ${formatCounted(skipped, 'trigger')}. Lower --trigger-interval.`]
      : [];
  }

  async #follow(trace: string): Promise<void> {
    const keep = (writer: bigint, record: Uint8Array, { run }: ProcessDecoder): void => {
      this.#run ??= run;
      this.#records.add(writer, record, 0);
    };
    for await (const batch of followBatches(trace, () => this.#hasEnded, keep)) {
      this.#files.check(batch);
      batch.release();
    }
  }
}
