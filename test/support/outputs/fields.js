// Encodes the fields of a record as docs/reference/trace-format.md describes them, with none of the package's own code.

// prettier-ignore
const KEY = {
  named: 0, untimedReason: 1, stack: 2, bytes: 3, kernel: 4, api: 5, frameSource: 6, queue: 7, kind: 8, name: 9, time: 10,
  encodedWork: 11, activity: 12, async: 13, line: 14, overlaps: 15, timestampCost: 16, timestamps: 18, lostOverlap: 19,
  hostTime: 21, chance: 23, unseenWork: 25, mostUnseen: 26, owner: 27, whyNoSamples: 32,
  action: 40, object: 41, label: 42, site: 43, content: 44, check: 45, aliveBytes: 46, resumes: 48,
};
const TYPE = { uint: 0, int: 1, f64: 2, u64: 3, text: 4, blob: 5 };

class Fields {
  bytes = [];

  uint(...values) {
    for (let value of values) {
      for (; value > 0x7f; value = Math.floor(value / 128)) this.bytes.push((value % 128) | 0x80);
      this.bytes.push(value);
    }
    return this;
  }

  int(value) {
    return this.uint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  raw(array) {
    for (const byte of new Uint8Array(array.buffer, array.byteOffset, array.byteLength))
      this.bytes.push(byte);
    return this;
  }

  u64 = (value) => this.raw(BigUint64Array.of(value));
  f64 = (value) => this.raw(Float64Array.of(value));
  text = (text) => this.uint(Buffer.byteLength(text)).raw(Buffer.from(text));
  /** A length, and that many bytes. */
  blob = (bytes) => this.uint(bytes.length).raw(Buffer.from(bytes));

  /** Each key is one of KEY, the number of a key that no release has yet, or else the name of a named attribute. */
  attributes(values = {}) {
    for (const [key, value] of Object.entries(values)) {
      if (value === undefined) continue;
      const number = KEY[key] ?? (Number(key) || KEY.named);
      const type = typeOf(value);
      this.uint(number * 8 + TYPE[type]);
      if (number === KEY.named) this.text(key);
      this[type](value);
    }
    return this;
  }

  /** Attributes with their length before them, as a submission and an event have them. */
  attributeBlock = (values) => this.blob(new Fields().attributes(values).bytes);
}

function typeOf(value) {
  if (typeof value === 'string') return 'text';
  if (typeof value === 'bigint') return 'u64';
  if (typeof value !== 'number') return 'blob';
  return !Number.isInteger(value) ? 'f64' : value < 0 ? 'int' : 'uint';
}

module.exports = { Fields };
