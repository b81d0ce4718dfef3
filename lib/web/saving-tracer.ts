import { FieldWriter } from '../format/field-writer';
import { newChunkHeader } from '../format/framing';
import { SkipReason } from '../format/records';
import { endRecord, skippedRecord, warningRecord } from '../format/trace-records';
import { host } from '../sources/webgpu/queries/host';
import type { Output } from '../sources/webgpu/queries/session';
import { checkWaitOptions, type CommonSettings } from '../tracer/common-options';
import { Tracer } from '../tracer/tracer';
import type { WaitOptions } from '../tracer/types';
import type { WebGpuSource } from '../tracer/webgpu-source';
import { GpuTracerError } from '../util/errors';
import type { WebGpuTracer } from './types';

const FULL = 'This trace is from a page, where the option maxSavedBytes sets the size limit.';

/** A trace file in memory. */
class SavedTrace implements Output {
  readonly wantsHostSpans = true;
  readonly #chunk = new FieldWriter().bytes(newChunkHeader());
  #full = false;

  constructor(private readonly maxBytes: number) {}

  write(record: Uint8Array): void {
    if (this.#full) return;
    this.#full = this.#chunk.length + record.length > this.maxBytes;
    if (!this.#full) return void this.#chunk.bytes(record);
    this.#chunk.bytes(skippedRecord(SkipReason.Full)).bytes(warningRecord(FULL));
  }

  toBytes(): Uint8Array<ArrayBuffer> {
    const [{ written }, end] = [this.#chunk, endRecord(host.nowNs())];
    const bytes = new Uint8Array(written.length + end.length);
    bytes.set(written);
    bytes.set(end, written.length);
    return bytes;
  }
}

/** A tracer that keeps its whole trace, because a page has no file to write it to. */
export class SavingTracer extends Tracer implements WebGpuTracer {
  readonly #trace: SavedTrace;

  constructor(settings: CommonSettings, source: WebGpuSource, maxSavedBytes: number) {
    super(settings, source);
    source.session.addOutput((this.#trace = new SavedTrace(maxSavedBytes)));
  }

  override async save(options?: WaitOptions): Promise<Uint8Array<ArrayBuffer>> {
    try {
      await this.waitAndDeliver(checkWaitOptions(options), true);
    } catch (error) {
      // The trace is worth saving even so, and says what it lacks.
      if (!(error instanceof GpuTracerError && ['ERR_CLOSED', 'ERR_DEVICE_LOST'].includes(error.code)))
        throw error;
    }
    return this.#trace.toBytes();
  }
}
