// Writes text formats straight into bytes. Joining strings and converting numbers to them would take most of an export's time.

import type { Write } from '../util/write';

const PIECE_BYTES = 64 * 1024;
const MAX_NUMBER_BYTES = 32;
const SHORT_BYTES = 24;
export const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const [ZERO, POINT] = Buffer.from('0.');

/** Writes UTF-8, and returns its length. For a short text, a loop is several times faster than Buffer's own code. */
export function writeText(bytes: Buffer, at: number, text: string): number {
  let i = 0;
  if (text.length <= SHORT_BYTES)
    for (; i < text.length && text.charCodeAt(i) < 0x80; i++) bytes[at + i] = text.charCodeAt(i);
  return i === text.length ? i : bytes.write(text, at);
}

export class ByteWriter {
  readonly #bytes = Buffer.allocUnsafe(PIECE_BYTES);
  #at = 0;
  /** The origin of moments, split so that adding to it needs no bigint. */
  #originSeconds = 0;
  #originRestNs = 0;

  constructor(private readonly write: Write) {}

  /** The hrtime from which later moments count. */
  set originNs(value: bigint) {
    this.#originSeconds = Number(value / 1_000_000_000n);
    this.#originRestNs = Number(value % 1_000_000_000n);
  }

  byte(value: number): void {
    if (this.#at === PIECE_BYTES) this.flush();
    this.#bytes[this.#at++] = value;
  }

  bytes(bytes: Uint8Array): void {
    const { length } = bytes;
    if (this.#at + length > PIECE_BYTES) this.flush();
    if (length > PIECE_BYTES) return this.write(bytes);
    const target = this.#bytes;
    const at = this.#at;
    if (length > SHORT_BYTES) target.set(bytes, at);
    else for (let i = 0; i < length; i++) target[at + i] = bytes[i];
    this.#at = at + length;
  }

  text(text: string): void {
    if (this.#at + 3 * text.length > PIECE_BYTES) this.bytes(Buffer.from(text));
    else this.#at += writeText(this.#bytes, this.#at, text);
  }

  /** Writes a number as JavaScript shows it. */
  number(value: number): void {
    if (!(value >= 0 && value < 1e9 && Number.isInteger(value))) return this.text(`${value}`);
    let count = 1;
    for (let limit = 10; value >= limit; limit *= 10) count++;
    this.#digits(value, count);
  }

  /** Writes `units / 10^places`, without zeros at its end. `units` is whole, and not negative. */
  decimal(units: number, places: number): void {
    for (; places > 0 && units % 10 === 0; places--) units /= 10;
    const scale = POWERS_OF_TEN[places];
    if (places > 9 || units > Number.MAX_SAFE_INTEGER) return this.text(`${units / scale}`);
    const whole = Math.floor(units / scale);
    this.number(whole);
    if (places === 0) return;
    this.byte(POINT);
    this.#digits(units - whole * scale, places);
  }

  /** Writes the moment `originNs + offsetNs` exactly, although that does not fit in a double. */
  nanoseconds(offsetNs: number, inMicroseconds = false): void {
    const carry = Math.floor((this.#originRestNs + offsetNs) / 1e9);
    const restNs = this.#originRestNs + offsetNs - carry * 1e9;
    const seconds = this.#originSeconds + carry;
    if (seconds <= 0) return this.number((seconds * 1e9 + restNs) / (inMicroseconds ? 1000 : 1));
    this.number(seconds);
    if (!inMicroseconds) return this.#digits(restNs, 9);
    this.#digits(Math.floor(restNs / 1000), 6);
    this.byte(POINT);
    this.#digits(restNs % 1000, 3);
  }

  flush(): void {
    if (this.#at > 0) this.write(this.#bytes.subarray(0, this.#at));
    this.#at = 0;
  }

  /** Writes the last `count` digits of a number below 2^31. */
  #digits(value: number, count: number): void {
    if (this.#at + MAX_NUMBER_BYTES > PIECE_BYTES) this.flush();
    const bytes = this.#bytes;
    const from = this.#at;
    this.#at += count;
    for (let at = from + count - 1, rest = value | 0; at >= from; at--) {
      const next = (rest / 10) | 0;
      bytes[at] = ZERO + rest - 10 * next;
      rest = next;
    }
  }
}
