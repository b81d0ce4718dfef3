// WebGPU cannot time a copy, so a report needs to know the longest that one can have taken.

import type { GpuBuffer } from '../api';

/** No GPU copies as slowly as this, at 250 MB a second. A copy that is seen to take longer is not held to it. */
const NS_PER_BYTE = 4;
const NS_PER_COPY = 2000;
const MAX_TEXEL_BYTES = 16;

export const mostTimeOfCopy = (bytes: number): number => NS_PER_COPY + NS_PER_BYTE * bytes;

/** Only plain numbers are read, because converting anything else again could run the program's code. */
const sizeOr = (size: unknown, buffer: unknown): number =>
  typeof size === 'number' ? size : (buffer as GpuBuffer).size;

function bytesOfExtent([, , extent]: unknown[]): number {
  const { width, height, depthOrArrayLayers } = extent as Record<string, unknown>;
  const sides = Array.isArray(extent)
    ? (extent as unknown[])
    : [width ?? Infinity, height, depthOrArrayLayers];
  return sides.reduce<number>(
    (bytes, side = 1) => bytes * (typeof side === 'number' ? side : Infinity),
    MAX_TEXEL_BYTES,
  );
}

export interface Copy {
  /** The most that a call which has not thrown can move. */
  bytes(args: unknown[]): number;
  /** The buffer that it writes to, if the program may map that. */
  target?(args: unknown[]): unknown;
}

/** By the name of the encoder's method. */
export const COPIES: Record<string, Copy> = {
  // It has two forms, with and without offsets.
  copyBufferToBuffer: {
    bytes: (args) => sizeOr(args[typeof args[1] === 'object' ? 2 : 4], args[0]),
    target: (args) => (typeof args[1] === 'object' ? args[1] : args[2]),
  },
  copyTextureToBuffer: {
    bytes: bytesOfExtent,
    target: ([, target]) => (target as { buffer: unknown }).buffer,
  },
  copyBufferToTexture: { bytes: bytesOfExtent },
  copyTextureToTexture: { bytes: bytesOfExtent },
  clearBuffer: { bytes: ([buffer, , size]) => sizeOr(size, buffer) },
};
