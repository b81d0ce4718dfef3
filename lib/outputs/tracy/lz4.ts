// A compressor for LZ4's block format. No block refers to an earlier one, which Tracy's streaming decompressor
// accepts too.

const MIN_MATCH = 4;
const MAX_DISTANCE = 0xffff;
/** The format wants a block to end in 5 literals, and its last match to start 12 bytes before the end. */
const LAST_LITERALS = 5;
const LAST_MATCH_START = 12;
const HASH_BITS = 12;

/** Where each hash of four bytes was last seen. */
const positions = new Int32Array(1 << HASH_BITS);

export function maxCompressedBytes(length: number): number {
  return length + Math.floor(length / 255) + 16;
}

/** Compresses `input` into `output` from `at`, greedily. Returns the end of what it wrote. */
export function compressBlock(input: Uint8Array, output: Uint8Array, at: number): number {
  const words = new DataView(input.buffer, input.byteOffset, input.length);
  const writeLength = (excess: number): void => {
    for (; excess >= 255; excess -= 255) output[at++] = 255;
    if (excess >= 0) output[at++] = excess;
  };
  const writeLiterals = (from: number, to: number, matchCode: number): void => {
    output[at++] = (Math.min(to - from, 15) << 4) | Math.min(matchCode, 15);
    writeLength(to - from - 15);
    while (from < to) output[at++] = input[from++];
  };

  positions.fill(-MAX_DISTANCE - 1);
  let literals = 0;
  for (let from = 0; from <= input.length - LAST_MATCH_START;) {
    const word = words.getInt32(from, true);
    const hash = Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS);
    const distance = from - positions[hash];
    positions[hash] = from;
    if (distance > MAX_DISTANCE || words.getInt32(from - distance, true) !== word) {
      from++;
      continue;
    }
    let to = from + MIN_MATCH;
    while (to < input.length - LAST_LITERALS && input[to] === input[to - distance]) to++;
    writeLiterals(literals, from, to - from - MIN_MATCH);
    output[at++] = distance;
    output[at++] = distance >> 8;
    writeLength(to - from - MIN_MATCH - 15);
    literals = from = to;
  }
  writeLiterals(literals, input.length, 0);
  return at;
}
