/**
 * Reads the LEB128 number at `at`, and returns its value times 8 plus its length in bytes. Returning both in one
 * integer avoids an allocation. The result is negative if the number is longer than 4 bytes.
 */
export function shortNumber(bytes: Uint8Array, at: number): number {
  let byte = bytes[at];
  if (byte < 0x80) return (byte << 3) | 1;
  let value = byte & 0x7f;
  byte = bytes[at + 1];
  if (byte < 0x80) return ((value | (byte << 7)) << 3) | 2;
  value |= (byte & 0x7f) << 7;
  byte = bytes[at + 2];
  if (byte < 0x80) return ((value | (byte << 14)) << 3) | 3;
  value |= (byte & 0x7f) << 14;
  byte = bytes[at + 3];
  return byte < 0x80 ? ((value | (byte << 21)) << 3) | 4 : -4;
}

/** The bit that is set in shortNumber()'s result for a negative zigzag value, and for one that is too long. */
export const BACKWARDS = 8;
