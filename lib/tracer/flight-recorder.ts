import type { KeepLimits } from '../flight-recorder/limits';
import { NewestRecords } from '../flight-recorder/newest-records';
import { type SnapshotFacts, snapshotOf } from '../flight-recorder/snapshot';
import type { Pacer, Steps } from '../flight-recorder/steps';
import type { FileForm } from '../format/file-form';
import type { RecordReader } from '../sources/common/session';
import { host } from '../sources/webgpu/queries/host';
import type { TracerSource } from './source';

/** Keeps the newest records of a tracer, with their host spans, for save() and for triggers. */
export class FlightRecorder implements Pacer {
  readonly records: NewestRecords;
  readonly nextTurn = host.nextTurn;
  readonly #reader: RecordReader;
  readonly #writer = crypto.getRandomValues(new BigUint64Array(1))[0];
  /** From then on, the records no longer age. */
  #closedNs: number | undefined;

  /** `warnings` gives those that a trace needs, and that are no records. */
  constructor(
    limits: KeepLimits,
    private readonly source: TracerSource,
    private readonly warnings: () => string[],
    private readonly form?: FileForm,
  ) {
    this.records = new NewestRecords(limits);
    this.#reader = source.openFullReader();
  }

  addTracingTime(ns: number): void {
    this.source.ownTime.count(ns);
  }

  /** Takes in the records that are waiting. */
  read(): void {
    if (this.#closedNs !== undefined) return;
    this.records.add(this.#writer, this.#reader.read(), this.source.ownTime.nowNs());
  }

  /** As in `Recording`. */
  freeze(why?: string, zoneId?: number): () => Steps<Uint8Array[]> {
    const { session } = this.source;
    const isClosed = this.#closedNs !== undefined;
    if (!isClosed) session.collect();
    const isSettled = isClosed || session.pendingZones() === 0;
    this.read();
    const frozen = this.records.freeze(this.#closedNs ?? this.source.ownTime.nowNs());
    const facts: SnapshotFacts = {
      why,
      zoneId,
      isSettled,
      isClosed,
      warnings: this.warnings(),
      form: this.form,
    };
    return () => snapshotOf(frozen, facts);
  }

  /** Call it once the source has closed. */
  close(): void {
    this.read();
    this.#closedNs = this.source.ownTime.nowNs();
    this.#reader.close();
  }
}
