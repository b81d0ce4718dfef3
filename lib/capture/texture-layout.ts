// A texture's file has its levels one after another, each as copyTextureToBuffer() gives it, with rows that are padded to
// 256 bytes. Depth is stored as 32-bit floats.

import { blockOf } from '../sources/webgpu/usage/texture-bytes';
import { type Contents, roundUp } from '../wgsl/memory-layout';
import type { TextureResource } from './format';

const ROW_ALIGNMENT = 256;

export const TextureUsage = {
  copySource: 0x1,
  copyDestination: 0x2,
  sampled: 0x4,
  storage: 0x8,
  attachment: 0x10,
  transient: 0x20,
};

export type TextureShape = Pick<TextureResource, 'format' | 'viewDimension' | 'size' | 'levels'>;

export interface Level {
  readonly mipLevel: number;
  readonly layout: { readonly offset: number; readonly bytesPerRow: number; readonly rowsPerImage: number };
  readonly size: [number, number, number];
  readonly end: number;
}

export const isDepth = (format: string): boolean => format.startsWith('depth');

export function sizeOfLevel(
  [width, height, depth]: TextureShape['size'],
  is3d: boolean,
  level: number,
): Level['size'] {
  const side = (length: number): number => Math.max(1, length >>> level);
  return [side(width), side(height), is3d ? side(depth) : depth];
}

export function levelsOf({ format, viewDimension, size, levels }: TextureShape): Level[] {
  const [blockWidth, blockHeight, blockBytes] = blockOf(isDepth(format) ? 'r32float' : format);
  let end = 0;
  return Array.from({ length: levels }, (_, mipLevel): Level => {
    const [width, height, depth] = sizeOfLevel(size, viewDimension === '3d', mipLevel);
    const [columns, rows] = [Math.ceil(width / blockWidth), Math.ceil(height / blockHeight)];
    const layout = {
      offset: end,
      bytesPerRow: roundUp(columns * blockBytes, ROW_ALIGNMENT),
      rowsPerImage: rows,
    };
    end += layout.bytesPerRow * rows * depth;
    return { mipLevel, layout, size: [columns * blockWidth, rows * blockHeight, depth], end };
  });
}

/** The padding of its rows holds nothing. */
export function contentsOfTexture(shape: TextureShape): Contents {
  const { format } = shape;
  const scalar = /32float$/.test(format)
    ? 'f32'
    : /16float$/.test(format)
      ? 'f16'
      : /8unorm/.test(format)
        ? 'unorm8'
        : 'integer';
  const [blockWidth, , blockBytes] = blockOf(format);
  const texels: Contents = { element: { scalar }, stride: 4 };
  const members = levelsOf(shape).map(({ layout: { offset, bytesPerRow }, size: [width], end }) => {
    const row = { members: [{ offset: 0, size: (width / blockWidth) * blockBytes, contents: texels }] };
    return { offset, size: end - offset, contents: { element: row, stride: bytesPerRow } };
  });
  return { members };
}

/** As in "(3, 7)", for a byte of the first level. That is the only one that a kernel can write. */
export function texelAt(shape: TextureShape, offset: number): string {
  const [
    {
      layout: { bytesPerRow, rowsPerImage },
      size,
    },
  ] = levelsOf(shape);
  const row = Math.floor(offset / bytesPerRow);
  const place = [
    Math.floor((offset % bytesPerRow) / blockOf(shape.format)[2]),
    row % rowsPerImage,
    Math.floor(row / rowsPerImage),
  ];
  return `(${place.slice(0, size[2] > 1 ? 3 : 2).join(', ')})`;
}

/** The texture's part begins at this level and layer. */
export function copyTextureOut(
  encoder: GPUCommandEncoder,
  { texture, level = 0, layer = 0 }: { texture: GPUTexture; level?: number; layer?: number },
  shape: TextureShape,
  buffer: GPUBuffer,
): void {
  for (const { mipLevel, layout, size } of levelsOf(shape))
    encoder.copyTextureToBuffer(
      { texture, mipLevel: level + mipLevel, origin: [0, 0, layer] },
      { buffer, ...layout },
      size,
    );
}
