import type { Batch } from '../../query/batch';
import { BatchBuilder } from '../../decode/batch-builder';
import { ProcessDecoder } from '../../decode/process-decoder';
import type { RecordReader } from './session';

/** Decodes a session's records, on any thread. */
export class SessionReader {
  readonly out = new BatchBuilder();
  readonly decoder: ProcessDecoder;

  /** Without `automaticZones`, only the program's own zones are delivered. */
  constructor(
    private readonly records: RecordReader,
    automaticZones: boolean,
  ) {
    this.decoder = new ProcessDecoder(this.out, automaticZones);
  }

  /** Decodes what is waiting into `out`. */
  read(): void {
    this.decoder.records(this.records.read());
  }

  drain(): Batch {
    this.read();
    return this.out.take();
  }

  close(): void {
    this.records.close();
  }
}
