import { compressBlock, maxCompressedBytes } from './lz4';
import { BLOCK_BYTES } from './protocol';

/** Longer texts are truncated to this. */
const MAX_TEXT_BYTES = 8192;

/**
 * An upper bound on the size of one event with its text. A block is sent when less room is left, because no event may
 * span two blocks.
 */
const MAX_EVENT_BYTES = MAX_TEXT_BYTES + 64;

/** Encodes a text as UTF-8. The viewer stores C strings, so each NUL is replaced by the symbol ␀. */
export function textBytes(text: string): Buffer {
  return Buffer.from(text.replaceAll('\0', '\u2400')).subarray(0, MAX_TEXT_BYTES);
}

/** Packs events, little-endian and unaligned, into compressed blocks. */
export class BlockWriter {
  readonly #block = Buffer.allocUnsafeSlow(BLOCK_BYTES);
  readonly #view = new DataView(this.#block.buffer);
  readonly #compressed = Buffer.allocUnsafeSlow(4 + maxCompressedBytes(BLOCK_BYTES));
  #length = 0;

  /** `send` may keep the bytes that it is given. */
  constructor(private readonly send: (bytes: Buffer) => void) {}

  event(type: number): this {
    if (this.#length > BLOCK_BYTES - MAX_EVENT_BYTES) this.flush();
    return this.u8(type);
  }

  u8(value: number): this {
    this.#block[this.#length++] = value;
    return this;
  }

  u16(value: number): this {
    this.#view.setUint16(this.#length, value, true);
    this.#length += 2;
    return this;
  }

  u32(value: number): this {
    this.#view.setUint32(this.#length, value, true);
    this.#length += 4;
    return this;
  }

  i64(value: number): this {
    return this.u32(value >>> 0).u32(Math.floor(value / 2 ** 32) >>> 0);
  }

  f32(value: number): this {
    this.#view.setFloat32(this.#length, value, true);
    this.#length += 4;
    return this;
  }

  f64(value: number): this {
    this.#view.setFloat64(this.#length, value, true);
    this.#length += 8;
    return this;
  }

  bytes(bytes: Buffer): this {
    this.#length += bytes.copy(this.#block, this.#length);
    return this;
  }

  flush(): void {
    if (this.#length === 0) return;
    const end = compressBlock(this.#block.subarray(0, this.#length), this.#compressed, 4);
    this.#compressed.writeUInt32LE(end - 4, 0);
    this.#length = 0;
    this.send(Buffer.from(this.#compressed.subarray(0, end)));
  }
}
