// The buffers, textures and samplers of a capture, on the device that replays it.

import type { Resource, TextureResource } from '../../capture/format';
import { copyTextureOut, isDepth, levelsOf, TextureUsage } from '../../capture/texture-layout';
import { COPY_DST, COPY_SRC, MAP_READ, STORAGE, UNIFORM } from '../../sources/webgpu/api';

/** Depth cannot be copied into a texture, but it can be drawn. */
const DRAW_DEPTH = `
override start: u32;
override rowWords: u32;
@group(0) @binding(0) var<storage> texels: array<f32>;
@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i % 2) * 4 - 1, f32(i / 2) * 4 - 1, 0, 1);
}
@fragment fn texel(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
  return texels[start + u32(at.y) * rowWords + u32(at.x)];
}`;

export function submit(device: GPUDevice, encode: (encoder: GPUCommandEncoder) => void): void {
  const encoder = device.createCommandEncoder();
  encode(encoder);
  device.queue.submit([encoder.finish()]);
}

export function createBuffer(device: GPUDevice, size: number): GPUBuffer {
  return device.createBuffer({ size, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
}

/** Reads what `copy` puts into a buffer of this size. */
export async function download(
  device: GPUDevice,
  size: number,
  copy: (encoder: GPUCommandEncoder, to: GPUBuffer) => void,
): Promise<Uint32Array> {
  const staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  try {
    submit(device, (encoder) => copy(encoder, staging));
    await staging.mapAsync(MAP_READ);
    return new Uint32Array(staging.getMappedRange()).slice();
  } finally {
    staging.destroy();
  }
}

export const readBuffer = (device: GPUDevice, buffer: GPUBuffer): Promise<Uint32Array> =>
  download(device, buffer.size, (encoder, to) => encoder.copyBufferToBuffer(buffer, 0, to, 0, to.size));

export interface Placed {
  readonly binding: GPUBindingResource;
  /** These are missing for a sampler. */
  write?(words: Uint32Array): void;
  read?(): Promise<Uint32Array>;
  /** Does what write() does, and is quicker when it is given the same words again and again. */
  restore?(words: Uint32Array): void;
  destroy?(): void;
}

function placeBuffer(device: GPUDevice, size: number): Placed {
  const buffer = createBuffer(device, size);
  let spare: GPUBuffer | undefined;
  return {
    binding: { buffer },
    write: (words) => device.queue.writeBuffer(buffer, 0, words),
    read: () => readBuffer(device, buffer),
    restore(words) {
      if (!spare) device.queue.writeBuffer((spare = createBuffer(device, size)), 0, words);
      submit(device, (encoder) => encoder.copyBufferToBuffer(spare!, 0, buffer, 0, size));
    },
    destroy: () => [buffer, spare].forEach((each) => each?.destroy()),
  };
}

function drawDepth(
  device: GPUDevice,
  texture: GPUTexture,
  resource: TextureResource,
  words: Uint32Array,
): void {
  const [buffer, module] = [
    createBuffer(device, resource.bytes),
    device.createShaderModule({ code: DRAW_DEPTH }),
  ];
  device.queue.writeBuffer(buffer, 0, words);
  submit(device, (encoder) => {
    for (const { mipLevel, layout, size } of levelsOf(resource)) {
      for (let layer = 0; layer < size[2]; layer++) {
        const rowWords = layout.bytesPerRow / 4;
        const pipeline = device.createRenderPipeline({
          layout: 'auto',
          vertex: { module },
          fragment: {
            module,
            targets: [],
            constants: { start: layout.offset / 4 + layer * size[1] * rowWords, rowWords },
          },
          depthStencil: { format: resource.format, depthWriteEnabled: true, depthCompare: 'always' },
        });
        const view = texture.createView({
          dimension: '2d',
          baseMipLevel: mipLevel,
          mipLevelCount: 1,
          baseArrayLayer: layer,
        });
        const pass = encoder.beginRenderPass({
          colorAttachments: [],
          depthStencilAttachment: { view, depthClearValue: 0, depthLoadOp: 'clear', depthStoreOp: 'store' },
        });
        pass.setPipeline(pipeline);
        pass.setBindGroup(
          0,
          device.createBindGroup({
            layout: pipeline.getBindGroupLayout(0),
            entries: [{ binding: 0, resource: { buffer } }],
          }),
        );
        pass.draw(3);
        pass.end();
      }
    }
  });
  buffer.destroy();
}

function placeTexture(device: GPUDevice, resource: TextureResource): Placed {
  const { format, viewDimension, size, levels, isStorage } = resource;
  const { copySource, copyDestination, sampled, storage, attachment } = TextureUsage;
  const texture = device.createTexture({
    format,
    size: [...size],
    dimension: viewDimension === '1d' || viewDimension === '3d' ? viewDimension : '2d',
    mipLevelCount: levels,
    usage:
      copySource | sampled | (isDepth(format) ? attachment : copyDestination) | (isStorage ? storage : 0),
  });
  const write = (words: Uint32Array): void => {
    if (isDepth(format)) return drawDepth(device, texture, resource, words);
    for (const level of levelsOf(resource))
      device.queue.writeTexture({ texture, mipLevel: level.mipLevel }, words, level.layout, level.size);
  };
  return {
    binding: texture.createView({ dimension: viewDimension }),
    write,
    read: () =>
      download(device, resource.bytes, (encoder, to) => copyTextureOut(encoder, { texture }, resource, to)),
    restore: write,
    destroy: () => texture.destroy(),
  };
}

export function place(device: GPUDevice, resource: Resource): Placed {
  if (resource.kind === 'sampler') return { binding: device.createSampler(resource.descriptor) };
  return resource.kind === 'buffer' ? placeBuffer(device, resource.bytes) : placeTexture(device, resource);
}
