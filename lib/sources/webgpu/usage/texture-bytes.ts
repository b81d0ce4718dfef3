// The size of a texture's texels. The driver may need more, for alignment and compression.

export interface Texture {
  readonly width: number;
  readonly height: number;
  readonly depthOrArrayLayers: number;
  readonly mipLevelCount: number;
  readonly sampleCount: number;
  readonly dimension: string;
  readonly format: string;
}

const BYTES_OF_DEPTH: Record<string, number> = { stencil8: 1, depth16unorm: 2, 'depth32float-stencil8': 5 };
const HAS_BLOCKS_OF_8_BYTES = /^(bc1|bc4|etc2-rgb8|eac-r11)/;

export function blockOf(format: string): [width: number, height: number, bytes: number] {
  const astc = /^astc-(\d+)x(\d+)/.exec(format);
  if (astc) return [+astc[1], +astc[2], 16];
  if (/^(bc\d|etc2|eac)/.test(format)) return [4, 4, HAS_BLOCKS_OF_8_BYTES.test(format) ? 8 : 16];
  const plain = /^([rgba]+)(8|16|32)/.exec(format);
  // All packed formats, and the other formats of depth, take four bytes.
  return [1, 1, plain ? (plain[1].length * +plain[2]) / 8 : (BYTES_OF_DEPTH[format] ?? 4)];
}

export function bytesOfTexture(texture: Texture): number {
  const { width, height, depthOrArrayLayers, mipLevelCount, sampleCount, dimension, format } = texture;
  const [blockWidth, blockHeight, blockBytes] = blockOf(format);
  let blocks = 0;
  // An invalid texture has whatever count the program gave.
  for (let level = 0; level < Math.min(mipLevelCount, 32); level++) {
    const side = (size: number): number => Math.max(1, size >>> level);
    const layers = dimension === '3d' ? side(depthOrArrayLayers) : depthOrArrayLayers;
    blocks += Math.ceil(side(width) / blockWidth) * Math.ceil(side(height) / blockHeight) * layers;
  }
  return blocks * blockBytes * sampleCount;
}
