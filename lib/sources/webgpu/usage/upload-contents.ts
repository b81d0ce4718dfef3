// Finds uploads of the same bytes, at far less than the cost of reading all of each.

import { Check } from '../../../format/records';
import { tracingTime } from '../tracing-time';
import { mix } from './object-ids';

/** A smaller upload costs little more than its call. */
export const MIN_COMPARED_BYTES = 16 * 1024;
const SAMPLED_WORDS = 32;
const MAX_FINGERPRINTS = 1024;
const MAX_TARGETS = 16;
/** Whole hashes may read these bytes at once, and then so many in each millisecond, which takes about 1% of the time. */
const ALLOWANCE = 8 * 2 ** 20;
const ALLOWED_BYTES_PER_MS = 40_000;
/** The first repeats of a fingerprint are hashed in any case, until they have overdrawn the allowance by this much. */
const FIRST_HASHES = 3;
const MAX_OVERDRAFT = 256 * 2 ** 20;

/** The buffer or texture that an upload goes to. */
export interface Target {
  readonly isDestroyed: boolean;
}

interface Seen {
  /** The trace gets this in place of the fingerprint, from which simple contents could be worked out. */
  readonly id: number;
  /** The latest of those that got it. */
  readonly targets: Target[];
  repeats: number;
  hash?: number;
  differs?: boolean;
}

function viewOf(source: unknown, offset: number, bytes: number): DataView {
  return ArrayBuffer.isView(source)
    ? new DataView(source.buffer, source.byteOffset + offset, bytes)
    : new DataView(source as ArrayBuffer, offset, bytes);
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

/** Filling several objects with the same bytes is no repeat, unless each takes the place of one that was destroyed. */
function isRepeat({ targets }: Seen, target: Target): boolean {
  if (targets.includes(target)) return true;
  const replaces = targets.at(-1)!.isDestroyed;
  if (targets.push(target) > MAX_TARGETS) targets.shift();
  return replaces;
}

/** Each upload gets a fingerprint from a few of its words. Those that repeat one are hashed whole, as far as time allows. */
export class UploadContents {
  readonly #seen = new Map<number, Seen>();
  #lastId = 0;
  #allowance = ALLOWANCE;
  #allowanceMs = 0;

  /**
   * `bytes` were uploaded from `source`, beginning `offset` bytes into it. A number in its place stands for a picture that
   * cannot change. Uploads to one target repeat each other only if they have the same `place`.
   */
  describe(
    target: Target,
    source: unknown,
    offset: number,
    bytes: number,
    place: number,
  ): { content?: number; check?: Check } {
    if (bytes < MIN_COMPARED_BYTES || source === undefined) return {};
    const data = typeof source === 'number' ? undefined : viewOf(source, offset, bytes);
    const fingerprint = mix(data ? fingerprintOf(data) : (source as number), place);
    const seen = this.#seen.get(fingerprint);
    if (seen)
      return seen.differs || !isRepeat(seen, target)
        ? {}
        : { content: seen.id, check: data ? this.#check(seen, data) : Check.Same };
    if (this.#seen.size === MAX_FINGERPRINTS) this.#seen.clear();
    this.#seen.set(fingerprint, { id: ++this.#lastId, targets: [target], repeats: 0 });
    return { content: this.#lastId };
  }

  #check(seen: Seen, data: DataView): Check | undefined {
    const nowMs = tracingTime.nowMs();
    this.#allowance = Math.min(
      ALLOWANCE,
      this.#allowance + ALLOWED_BYTES_PER_MS * (nowMs - this.#allowanceMs),
    );
    this.#allowanceMs = nowMs;
    if (this.#allowance <= (++seen.repeats <= FIRST_HASHES ? -MAX_OVERDRAFT : 0)) return undefined;
    this.#allowance -= data.byteLength;
    const earlier = seen.hash;
    seen.hash = hashOf(data);
    if (earlier === undefined) return undefined;
    seen.differs = seen.hash !== earlier;
    return seen.differs ? Check.Differs : Check.Same;
  }
}
