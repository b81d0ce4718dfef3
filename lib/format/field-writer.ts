import { ATTRIBUTE_TYPE_BITS, type AttributeKey, type AttributeType, MAX_TEXT_BYTES } from './records';

/** Encodes the fields of one record. It is the counterpart of Cursor. */
export class FieldWriter {
  #bytes = Buffer.allocUnsafe(256);
  #length = 0;

  /** What has been written. It is valid until the next call. */
  get written(): Buffer {
    return this.#bytes.subarray(0, this.#length);
  }

  clear(): this {
    this.#length = 0;
    return this;
  }

  byte(value: number): this {
    this.#reserve(1);
    this.#bytes[this.#length++] = value;
    return this;
  }

  bytes(value: Uint8Array): this {
    this.#reserve(value.length);
    this.#bytes.set(value, this.#length);
    this.#length += value.length;
    return this;
  }

  /** LEB128. */
  unsigned(value: number): this {
    for (; value >= 0x80; value = Math.floor(value / 0x80)) this.byte((value % 0x80) | 0x80);
    return this.byte(value);
  }

  uint64(value: bigint): this {
    this.#reserve(8);
    this.#length = this.#bytes.writeBigUInt64LE(value, this.#length);
    return this;
  }

  text(value: string): this {
    const bytes = Buffer.from(value).subarray(0, MAX_TEXT_BYTES);
    return this.unsigned(bytes.length).bytes(bytes);
  }

  /** Starts an attribute. Its value must come next. */
  attribute(key: AttributeKey, type: AttributeType): this {
    return this.unsigned((key << ATTRIBUTE_TYPE_BITS) | type);
  }

  #reserve(more: number): void {
    const needed = this.#length + more;
    if (needed > this.#bytes.length) this.#bytes = Buffer.concat([this.written], 2 * needed);
  }
}
