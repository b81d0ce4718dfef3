// Copies of a dispatch's resources, which the program's own encoder makes just before and after that dispatch.

import { COPY_DST, COPY_SRC, MAP_READ, OWN_LABEL, STORAGE } from '../../sources/webgpu/api';
import { toTriple, type Triple } from '../../wgsl/kernel';
import { fileOf, isEqual, type Moment, type Resource, wordsOf } from '../format';
import { copyTextureOut, isDepth, levelsOf } from '../texture-layout';
import type { Source } from './bound-resources';

type TextureSource = Extract<Source, { level: number }>;

/** Most formats of depth cannot be copied, but a shader can read them all. */
const READ_DEPTH = `
override start: u32;
override rowWords: u32;
@group(0) @binding(0) var depth: texture_depth_2d_array;
@group(0) @binding(1) var<storage, read_write> texels: array<f32>;
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(depth);
  if (all(id.xy < size)) { texels[start + (id.z * size.y + id.y) * rowWords + id.x] = textureLoad(depth, id.xy, id.z, 0); }
}`;

export class Snapshot {
  /** By resource. */
  readonly #copies = { before: new Map<number, GPUBuffer>(), after: new Map<number, GPUBuffer>() };
  #indirect: GPUBuffer | undefined;
  /** Those that must be mapped before read() is called. */
  readonly buffers: GPUBuffer[] = [];

  constructor(
    private readonly device: GPUDevice,
    private readonly encoder: GPUCommandEncoder,
    private readonly sources: readonly Source[],
  ) {}

  /** No pass may be open. */
  copy(moment: Moment): void {
    this.sources.forEach((source, index) => {
      const { resource } = source;
      if (resource.kind === 'sampler' || (moment === 'after' && !resource.isStorage)) return;
      const copy = this.#newCopy(resource.bytes);
      this.#copies[moment].set(index, copy);
      if ('offset' in source)
        this.encoder.copyBufferToBuffer(source.object, source.offset, copy, 0, copy.size);
      else if ('level' in source) this.#copyTexture(source, copy);
    });
  }

  /** Copies the numbers of workgroups of an indirect dispatch. */
  copyCounts(buffer: GPUBuffer, offset: number): void {
    this.#indirect = this.#newCopy(12);
    this.encoder.copyBufferToBuffer(buffer, offset, this.#indirect, 0, 12);
  }

  readCounts(): Triple | undefined {
    return this.#indirect && toTriple([...new Uint32Array(this.#indirect.getMappedRange())]);
  }

  /** Gives each file to `write`, and returns the capture's resources. */
  read(write: (name: string, bytes: Uint8Array) => void): Resource[] {
    return this.sources.map(({ resource }, index) => {
      const [before, after] = [this.#copies.before, this.#copies.after].map((copies) => {
        const copy = copies.get(index);
        return copy && new Uint8Array(copy.getMappedRange());
      });
      if (before) write(fileOf(index, 'before'), before);
      if (!before || !after || isEqual(wordsOf(before), wordsOf(after))) return resource;
      write(fileOf(index, 'after'), after);
      return { ...resource, changed: true };
    });
  }

  destroy(): void {
    for (const buffer of this.buffers) buffer.destroy();
  }

  #newCopy(size: number): GPUBuffer {
    const buffer = this.device.createBuffer({ label: OWN_LABEL, size, usage: MAP_READ | COPY_DST });
    this.buffers.push(buffer);
    return buffer;
  }

  #copyTexture({ resource, object: texture, level, layer }: TextureSource, copy: GPUBuffer): void {
    const { device, encoder } = this;
    if (!isDepth(resource.format)) return copyTextureOut(encoder, { texture, level, layer }, resource, copy);
    const texels = device.createBuffer({ label: OWN_LABEL, size: copy.size, usage: STORAGE | COPY_SRC });
    const module = device.createShaderModule({ code: READ_DEPTH });
    const pass = encoder.beginComputePass({ label: OWN_LABEL });
    for (const { mipLevel, layout, size } of levelsOf(resource)) {
      const constants = { start: layout.offset / 4, rowWords: layout.bytesPerRow / 4 };
      const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, constants } });
      const view = texture.createView({
        dimension: '2d-array',
        aspect: 'depth-only',
        baseMipLevel: level + mipLevel,
        mipLevelCount: 1,
        baseArrayLayer: layer,
        arrayLayerCount: size[2],
      });
      const entries = [view, { buffer: texels }].map((each, binding) => ({ binding, resource: each }));
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(Math.ceil(size[0] / 8), Math.ceil(size[1] / 8), size[2]);
    }
    pass.end();
    encoder.copyBufferToBuffer(texels, 0, copy, 0, copy.size);
  }
}
