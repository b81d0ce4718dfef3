// The numbers in the words of a buffer or a texture.

import type { Contents } from '../../wgsl/memory-layout';

export type Field = Extract<Contents, { scalar: unknown }>;

const bits = new Uint32Array(1);
const float = new Float32Array(bits.buffer);

/** The part of the type that lies at this byte. Padding has none. */
export function fieldAt(contents: Contents, offset: number): Field | undefined {
  if ('scalar' in contents) return contents;
  if ('element' in contents) return fieldAt(contents.element, offset % contents.stride);
  const member = contents.members.find((each) => offset >= each.offset && offset < each.offset + each.size);
  return member && fieldAt(member.contents, offset - member.offset);
}

/** The size of the element of the innermost array around this byte, and how far into that the byte lies. */
export function elementAt(contents: Contents, offset: number): { stride: number; at: number } | undefined {
  if ('scalar' in contents) return undefined;
  if ('element' in contents)
    return (
      elementAt(contents.element, offset % contents.stride) ?? {
        stride: contents.stride,
        at: offset % contents.stride,
      }
    );
  const member = contents.members.findLast((each) => offset >= each.offset);
  return member && elementAt(member.contents, offset - member.offset);
}

export const VALUES_IN_WORD = { f32: 1, integer: 1, f16: 2, unorm8: 4 };

function halfOf(half: number): number {
  const [sign, exponent, fraction] = [half >> 15 ? -1 : 1, (half >> 10) & 0x1f, (half & 0x3ff) / 1024];
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
}

export function valueIn(word: number, { scalar, isSigned }: Field, part: number): number {
  if (scalar === 'f16') return halfOf((word >>> (16 * part)) & 0xffff);
  if (scalar === 'unorm8') return (word >>> (8 * part)) & 0xff;
  if (scalar === 'integer') return isSigned ? word | 0 : word;
  bits[0] = word;
  return float[0];
}
