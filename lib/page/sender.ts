// Sends the records of a document or a Worker to Node. Either may end without notice, so records go out at the end of
// the task that made them. Only where that would be often, they wait for a moment.

import { RecordType } from '../format/records';
import { FieldWriter } from '../format/field-writer';
import { pendingZonesOf, source } from '../sources/webgpu/queries/source';
import { tracingTime } from '../sources/webgpu/tracing-time';
import { toBase64 } from '../util/base64';
import { HOLD_MS, type Message, type Send } from './messages';

/** So many messages may follow each other at once. Each HOLD_MS allows one more. */
const BURST = 32;
const MAX_WAITING_BYTES = 65_536;

/** The page may replace these. */
const { queueMicrotask, setTimeout } = globalThis;
const { stringify } = JSON;

export class Sender {
  #isClosed = false;
  readonly id = crypto.getRandomValues(new Uint32Array(1))[0];
  readonly #waiting = new FieldWriter();
  /** Most documents use no GPU. They send nothing. */
  #hasNews = false;
  #isScheduled = false;
  #holdsBack = false;
  /** When the messages so far are paid for. */
  #paidMs = -Infinity;

  constructor(private readonly send: Send) {}

  write(record: Uint8Array): void {
    const type = record[0] as RecordType;
    this.#waiting.bytes(record);
    this.#hasNews ||= type === RecordType.Device || type === RecordType.Warning;
    if (!this.#hasNews) return;
    if (this.#waiting.length > MAX_WAITING_BYTES) this.#flush();
    else this.#schedule();
  }

  /** Call this where the end may be near. Whatever is written next goes out at once too. */
  flushBeforeEnd(): void {
    if (!this.#hasNews || (this.#waiting.length === 0 && !this.#holdsBack)) return;
    this.#isScheduled = false;
    this.#flush(true);
  }

  close(): void {
    this.#flush(true);
    this.#isClosed = true;
  }

  #flush(staysPrompt = this.#waiting.length === 0): void {
    if (this.#isClosed) return;
    const startMs = tracingTime.nowMs();
    const limitMs = startMs + BURST * HOLD_MS;
    this.#paidMs = Math.min(limitMs + HOLD_MS, Math.max(this.#paidMs, startMs) + HOLD_MS);
    this.#holdsBack = !staysPrompt && this.#paidMs > limitMs;
    const message: Message = {
      sender: this.id,
      records: toBase64(this.#hasNews ? this.#waiting.written : new Uint8Array(0)),
      pendingZones: pendingZonesOf(source.queues),
      holdsBack: this.#holdsBack,
      usesOlderDevice: source.untimedSubmits.count > 0 && source.queues.length === 0,
    };
    if (this.#hasNews) this.#waiting.clear();
    this.send(stringify(message));
    // If nothing more comes, Node must learn that nothing is held back.
    if (this.#holdsBack) this.#schedule();
    tracingTime.addSince(startMs);
  }

  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    const flush = (): void => {
      if (!this.#isScheduled) return;
      this.#isScheduled = false;
      this.#flush();
    };
    if (this.#holdsBack) setTimeout(flush, HOLD_MS);
    else queueMicrotask(flush);
  }
}
