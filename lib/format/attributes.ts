import { type Cursor, MalformedRecord } from './cursor';
import type { FieldWriter } from './field-writer';
import { ATTRIBUTE_KEYS, ATTRIBUTE_TYPE_BITS, AttributeKey, AttributeType } from './records';

export type AttributeValue = number | bigint | string | Uint8Array;

/** Attributes to write: each a key or a name, and a value. One whose value is undefined is left out. */
export type AttributeList = readonly (readonly [
  key: Exclude<AttributeKey, AttributeKey.Named> | string,
  value: AttributeValue | undefined,
])[];

/** The value of any other key is Unsigned. An attribute of another type is from a later release, and is skipped. */
const TYPES: Partial<Record<AttributeKey, AttributeType>> = {
  [AttributeKey.Api]: AttributeType.Text,
  [AttributeKey.Time]: AttributeType.Uint64,
  [AttributeKey.WhyNoTimestampCost]: AttributeType.Text,
  [AttributeKey.WhyNoSamples]: AttributeType.Text,
};
const typeOfKey = (key: AttributeKey): AttributeType => TYPES[key] ?? AttributeType.Unsigned;

const TYPE_COUNT = 1 << ATTRIBUTE_TYPE_BITS;
const NO_NAMED = new Map<string, AttributeValue>();

/** The attributes of one record or event. One object is used for one after the other, so that reading makes no garbage. */
export class Attributes {
  readonly #values: (AttributeValue | undefined)[] = Array.from({ length: ATTRIBUTE_KEYS });
  /** The keys that have a value. Few do, so clearing only these is quicker than clearing all. */
  readonly #keys: AttributeKey[] = [];
  #named: Map<string, AttributeValue> | undefined;

  /** Replaces its contents by the attributes from the cursor up to `end`. It skips those that it does not know. */
  read(fields: Cursor, end = fields.end): this {
    while (this.#keys.length > 0) this.#values[this.#keys.pop()!] = undefined;
    this.#named = undefined;
    while (fields.at < end) {
      const tag = fields.unsigned();
      const key: AttributeKey = Math.floor(tag / TYPE_COUNT);
      const type: AttributeType = tag % TYPE_COUNT;
      if (key === AttributeKey.Named) this.#readNamed(fields, type);
      else if ((key as number) < ATTRIBUTE_KEYS && typeOfKey(key) === type)
        this.#set(key, readValue(fields, type));
      else skipValue(fields, type);
    }
    if (fields.at > end) throw new MalformedRecord('an attribute runs past its list');
    return this;
  }

  number(key: AttributeKey): number | undefined {
    return this.#values[key] as number | undefined;
  }

  uint64(key: AttributeKey): bigint | undefined {
    return this.#values[key] as bigint | undefined;
  }

  text(key: AttributeKey): string | undefined {
    return this.#values[key] as string | undefined;
  }

  /** The attributes that have a name in place of a key. The caller may keep the map. */
  named(): ReadonlyMap<string, AttributeValue> {
    return this.#named ?? NO_NAMED;
  }

  #set(key: AttributeKey, value: AttributeValue): void {
    this.#keys.push(key);
    this.#values[key] = value;
  }

  #readNamed(fields: Cursor, type: AttributeType): void {
    const name = fields.text();
    if (type > AttributeType.Bytes) skipValue(fields, type);
    else (this.#named ??= new Map()).set(name, readValue(fields, type));
  }
}

function readValue(fields: Cursor, type: AttributeType): AttributeValue {
  switch (type) {
    case AttributeType.Unsigned:
      return fields.unsigned();
    case AttributeType.Signed:
      return fields.signed();
    case AttributeType.Float64:
      return fields.float64();
    case AttributeType.Uint64:
      return fields.uint64();
    case AttributeType.Text:
      return fields.text();
    case AttributeType.Bytes: {
      const end = fields.blockEnd();
      // A copy, because the cursor's buffer is used again.
      return new Uint8Array(fields.bytes.subarray(fields.at, (fields.at = end)));
    }
  }
}

function skipValue(fields: Cursor, type: AttributeType): void {
  if (type <= AttributeType.Signed) fields.skipNumber();
  else if (type <= AttributeType.Uint64) fields.uint64();
  else fields.at = fields.blockEnd();
}

/** A named attribute gets its type from its value, and a number among them must be unsigned. */
export function writeAttributes(out: FieldWriter, attributes: AttributeList): FieldWriter {
  for (const attribute of attributes) {
    // Taking the pair apart by its places is several times as fast as by a pattern.
    const value = attribute[1];
    if (value === undefined) continue;
    const key = attribute[0];
    const type = typeof key === 'string' ? typeOf(value) : typeOfKey(key);
    if (typeof key === 'string') out.unsigned(AttributeKey.Named * TYPE_COUNT + type).text(key);
    else out.unsigned(key * TYPE_COUNT + type);
    if (typeof value === 'string') out.text(value);
    else if (typeof value === 'object') out.block(value);
    else if (type === AttributeType.Uint64) out.uint64(value);
    else out.unsigned(Number(value));
  }
  return out;
}

function typeOf(value: AttributeValue): AttributeType {
  if (typeof value === 'string') return AttributeType.Text;
  return typeof value === 'object' ? AttributeType.Bytes : AttributeType.Unsigned;
}
