// Finds uploads of the same bytes, at far less than the cost of reading all of each.

import { Check } from '../../../format/records';
import { mix } from './object-ids';

/** A smaller upload costs little more than its call. */
const MIN_BYTES = 16 * 1024;
const SAMPLED_WORDS = 32;
/** So many repeats of a fingerprint are all hashed whole, and after those each time that their number has trebled. */
const FIRST_HASHES = 3;
const MAX_FINGERPRINTS = 1024;
/** Whole hashes read at most these bytes, and then this share of what is uploaded. */
const FIRST_ALLOWANCE = 256 * 2 ** 20;
const ALLOWED_SHARE = 1 / 32;

interface Seen {
  /** The trace gets this in place of the fingerprint, from which simple contents could be worked out. */
  readonly id: number;
  repeats: number;
  nextHashed: number;
  hash?: number;
  differs?: boolean;
}

/** The golden ratio spreads the samples over all the members of any array of structures. */
function fingerprintOf(data: DataView): number {
  const words = Math.floor(data.byteLength / 4);
  let hash = mix(0, data.byteLength);
  for (let i = 0; i < SAMPLED_WORDS; i++)
    hash = mix(hash, data.getInt32(4 * Math.floor(((i * 0.618033988749895) % 1) * words), true));
  return hash;
}

/** Two chains run side by side, because each step waits for the one before. */
function hashOf(data: DataView): number {
  const { byteLength } = data;
  let [even, odd, at] = [0, 0, 0];
  for (; at + 8 <= byteLength; at += 8) {
    even = Math.imul(((even << 13) | (even >>> 19)) ^ data.getInt32(at, true), 0x9e3779b1);
    odd = Math.imul(((odd << 13) | (odd >>> 19)) ^ data.getInt32(at + 4, true), 0x85ebca6b);
  }
  for (; at < byteLength; at++) even = mix(even, data.getUint8(at));
  return mix(mix(0, even), odd);
}

/** Each upload gets a fingerprint from a few of its words. Some of those whose fingerprint is known are hashed whole. */
export class UploadContents {
  readonly #seen = new Map<number, Seen>();
  #lastId = 0;
  #allowance = FIRST_ALLOWANCE;

  /** `bytes` were uploaded from `source`, beginning `offset` bytes into it. */
  describe(source: unknown, offset: number, bytes: number): { content?: number; check?: Check } {
    if (bytes < MIN_BYTES) return {};
    const data = ArrayBuffer.isView(source)
      ? new DataView(source.buffer, source.byteOffset + offset, bytes)
      : new DataView(source as ArrayBuffer, offset, bytes);
    this.#allowance += ALLOWED_SHARE * bytes;
    const fingerprint = fingerprintOf(data);
    const seen = this.#seen.get(fingerprint);
    if (seen) return seen.differs ? {} : { content: seen.id, check: this.#check(seen, data) };
    if (this.#seen.size === MAX_FINGERPRINTS) this.#seen.clear();
    this.#seen.set(fingerprint, { id: ++this.#lastId, repeats: 0, nextHashed: 0 });
    return { content: this.#lastId };
  }

  #check(seen: Seen, data: DataView): Check | undefined {
    if (++seen.repeats < seen.nextHashed || this.#allowance <= 0) return undefined;
    if (seen.repeats >= FIRST_HASHES) seen.nextHashed = 3 * seen.repeats;
    this.#allowance -= data.byteLength;
    const earlier = seen.hash;
    seen.hash = hashOf(data);
    if (earlier === undefined) return undefined;
    seen.differs = seen.hash !== earlier;
    return seen.differs ? Check.Differs : Check.Same;
  }
}
