// Turns the records of format version 1 into those of version 2, so that there is one decoder. A record of version 1
// is a record of version 2 without attributes, except for the three types that are handled here.

import { writeAttributes } from './attributes';
import { Cursor } from './cursor';
import { FieldWriter } from './field-writer';
import { AttributeKey, EventBits, Kind, RecordType } from './records';

/** The bits of the first byte of an event in version 1. */
const enum OldBits {
  Kind = 0x07,
  End = 0x08,
  Delta = 0x10,
  /** A byte follows that says why the event has no time. */
  Untimed = 0x20,
  Groups = 0x40,
}

export class Version1Upgrader {
  readonly #old = new Cursor();
  readonly #new = new FieldWriter();

  /** Returns the fields of a record as version 2 has them. They are valid until the next call. */
  upgrade(type: RecordType, fields: Buffer): Uint8Array {
    this.#old.moveTo(fields, 0, fields.length);
    this.#new.clear();
    switch (type) {
      case RecordType.Submission:
      case RecordType.SubmissionPart:
        return this.#submission();
      case RecordType.Device:
        // There was no other API.
        return writeAttributes(this.#new.bytes(fields), [[AttributeKey.Api, 'Vulkan']]).written;
      case RecordType.Counter:
        return this.#counter();
      default:
        return fields;
    }
  }

  /** Its last two fields may be missing: the GPU's address, and the time between the counter's steps. */
  #counter(): Uint8Array {
    const old = this.#old;
    return this.#new
      .unsigned(old.unsigned())
      .unsigned(old.unsigned())
      .text(old.text())
      .text(old.text())
      .text(old.done ? '' : old.text())
      .unsigned(old.done ? 0 : old.unsigned()).written;
  }

  #submission(): Uint8Array {
    const old = this.#old;
    this.#copyNumbers(3);
    this.#new.uint64(old.uint64());
    this.#copyNumbers(1);
    const timed = old.byte();
    this.#new.byte(timed);
    if (timed) {
      this.#new.uint64(old.uint64());
      this.#copyNumbers(1);
    }
    // The length of the submission's attributes.
    this.#new.byte(0);
    while (!old.done) this.#event();
    return this.#new.written;
  }

  #event(): void {
    const tag = this.#old.byte();
    const kind: Kind = tag & OldBits.Kind;
    this.#new.byte(
      kind |
        (tag & OldBits.End ? EventBits.End : 0) |
        (tag & OldBits.Delta ? EventBits.Delta : 0) |
        (tag & OldBits.Groups ? EventBits.Groups : 0) |
        (tag & OldBits.Untimed ? EventBits.Attributes : 0),
    );
    if (tag & OldBits.Delta) this.#copyNumbers(1);
    const reason = tag & OldBits.Untimed ? this.#old.below(0x80) : undefined;
    if (kind === Kind.Zone) this.#copyNumbers(1);
    if (!(tag & OldBits.End)) this.#copyNumbers(1);
    if (tag & OldBits.Groups) this.#copyNumbers(3);
    if (reason === undefined) return;
    writeAttributes(this.#new.byte(2), [[AttributeKey.UntimedReason, reason]]);
  }

  #copyNumbers(count: number): void {
    while (count > 0) {
      const byte = this.#old.byte();
      this.#new.byte(byte);
      if (byte < 0x80) count--;
    }
  }
}
