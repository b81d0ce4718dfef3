import type { Batch } from '../../model/batch';
import { BatchBuilder } from '../../decode/batch-builder';
import { ProcessDecoder } from '../../decode/process-decoder';
import { loadNative } from './load';
import type { NativeRecordReader } from './addon';

/** How many zones the core library keeps for a reader that is held up, as by a long synchronous loop. */
const BACKLOG_ZONES = 2 ** 19;

/** Reads and decodes a session's records, on any thread. Each reader gets all that are published after it was made. */
export class SessionReader {
  readonly out = new BatchBuilder();
  readonly decoder: ProcessDecoder;
  readonly #native: NativeRecordReader;
  #bytes = Buffer.allocUnsafeSlow(64 * 1024);

  /** Without `automaticZones`, only the program's own zones are delivered. `hostEvents` adds host spans and the memory in use. */
  constructor(
    session: number,
    {
      automaticZones,
      backlog = 0,
      hostEvents = false,
    }: { automaticZones: boolean; backlog?: number; hostEvents?: boolean },
  ) {
    this.decoder = new ProcessDecoder(this.out, automaticZones);
    this.#native = new (loadNative().addon.RecordReader)(
      session,
      Math.max(backlog, BACKLOG_ZONES),
      hostEvents,
    );
  }

  /** Decodes what is waiting into `out`. */
  read(): void {
    const size = this.#native.read(this.#bytes);
    if (size > this.#bytes.length) {
      this.#bytes = Buffer.allocUnsafeSlow(2 * size);
      this.decoder.records(this.#bytes, this.#native.read(this.#bytes));
      return this.read();
    }
    this.decoder.records(this.#bytes, size);
  }

  drain(): Batch {
    this.read();
    return this.out.take();
  }

  close(): void {
    this.#native.close();
  }
}
