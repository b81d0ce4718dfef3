// Turns the records of format version 1 into those of version 2, so that there is one decoder. A record of version 1
// is a record of version 2 without attributes, except for the three types that are handled here.

import { writeAttributes } from './attributes';
import { Cursor } from './cursor';
import { writeEvent } from './events';
import { FieldWriter } from './field-writer';
import { readFields } from './layouts';
import { AttributeKey, Kind, RecordType } from './records';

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
  readonly #attributes = new FieldWriter();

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
    readFields(RecordType.Submission, old);
    // The 0 is the length of the submission's attributes.
    this.#new.bytes(old.bytes.subarray(0, old.at)).byte(0);
    while (!old.done) {
      const tag = old.byte();
      const [kind, isEnd]: [Kind, boolean] = [tag & OldBits.Kind, (tag & OldBits.End) !== 0];
      const tickStep = tag & OldBits.Delta ? old.signed() : undefined;
      const reason = tag & OldBits.Untimed ? old.below(0x80) : undefined;
      const idStep = kind === Kind.Zone ? old.signed() : 0;
      const name = isEnd ? undefined : old.unsigned();
      const groups = tag & OldBits.Groups ? [old.unsigned(), old.unsigned(), old.unsigned()] : undefined;
      const attributes =
        reason === undefined
          ? undefined
          : writeAttributes(this.#attributes.clear(), [[AttributeKey.UntimedReason, reason]]).written;
      writeEvent(this.#new, { kind, isEnd, tickStep, idStep, name, groups, attributes });
    }
    return this.#new.written;
  }
}
