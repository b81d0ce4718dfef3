// Works out which parts of which buffers and textures a dispatch has bound.

import { STORAGE } from '../../sources/webgpu/api';
import type { PassState } from '../../sources/webgpu/pass-state';
import { blockOf } from '../../sources/webgpu/usage/texture-bytes';
import { roundUp } from '../../wgsl/memory-layout';
import type {
  Binding,
  BindingLayout,
  BufferResource,
  Origin,
  Resource,
  SamplerResource,
  TextureResource,
} from '../format';
import { isDepth, levelsOf, sizeOfLevel, TextureUsage } from '../texture-layout';
import { type Group, objects, type View } from './objects';

/** A resource of a capture, and where the program has it. */
export type Source =
  | { readonly resource: BufferResource; readonly object: GPUBuffer; readonly offset: number }
  | {
      readonly resource: TextureResource;
      readonly object: GPUTexture;
      readonly level: number;
      readonly layer: number;
    }
  | { readonly resource: SamplerResource; readonly object: object };

export interface BoundResources {
  readonly bindings: Binding[];
  readonly sources: Source[];
}

function sourceOfView({ texture, ...view }: View, layout: BindingLayout | undefined): Source {
  if (objects.kinds.get(texture) !== 'texture') throw new Error('it uses a texture that cannot be copied');
  if (texture.sampleCount > 1) throw new Error('it uses a multisampled texture, which WebGPU cannot copy');
  if (view.aspect === 'stencil-only' || texture.format === 'stencil8') throw new Error('it reads a stencil');
  const { width, height, depthOrArrayLayers, dimension, mipLevelCount } = texture;
  const { baseMipLevel: level = 0, baseArrayLayer: layer = 0 } = view;
  const viewDimension =
    view.dimension ?? (dimension === '2d' && depthOrArrayLayers > 1 ? '2d-array' : dimension);
  const size = sizeOfLevel([width, height, depthOrArrayLayers], dimension === '3d', level);
  if (dimension === '2d')
    size[2] =
      view.arrayLayerCount ?? { '2d': 1, cube: 6 }[viewDimension as string] ?? depthOrArrayLayers - layer;
  const format = isDepth(texture.format) ? 'depth32float' : (view.format ?? texture.format);
  const shape = { format, viewDimension, size, levels: view.mipLevelCount ?? mipLevelCount - level };
  const isStorage = layout
    ? 'storageTexture' in layout
    : Boolean(texture.usage & TextureUsage.storage) && format === texture.format;
  const resource = { kind: 'texture', ...shape, bytes: levelsOf(shape).at(-1)!.end, isStorage } as const;
  return { resource, object: texture, level, layer };
}

function sourceOf(entry: Group['entries'][number], layout: BindingLayout | undefined, shift: number): Source {
  const { resource: object, offset = 0 } = entry;
  const [kind, view, descriptor] = [
    objects.kinds.get(object),
    objects.views.get(object),
    objects.samplers.get(object),
  ];
  if (descriptor) return { resource: { kind: 'sampler', descriptor }, object };
  if (view || kind === 'texture') return sourceOfView(view ?? { texture: object as GPUTexture }, layout);
  if (!kind) throw new Error('it uses an external texture, such as a video, which WebGPU cannot copy');
  const buffer = object as GPUBuffer;
  const room = buffer.size - offset - shift;
  // Only whole words can be copied.
  const bytes = Math.min(roundUp(entry.size ?? room, 4), room - (room % 4));
  const isStorage = layout
    ? (layout.buffer?.type ?? 'uniform') !== 'uniform'
    : Boolean(buffer.usage & STORAGE);
  return { resource: { kind: 'buffer', bytes, isStorage }, object: buffer, offset: offset + shift };
}

/** It throws like boundResourcesOf() if this device cannot copy the resource. A failed copy would cost the program its work. */
export function copyableBytesOf(resource: Resource, { features, limits }: Origin): number {
  if (resource.kind !== 'texture') return resource.kind === 'buffer' ? resource.bytes : 0;
  const needsShader = isDepth(resource.format);
  if (
    resource.bytes >
    Math.min(limits.maxBufferSize, needsShader ? limits.maxStorageBufferBindingSize : Infinity)
  )
    throw new Error('one of its textures is larger than a buffer of its device may be');
  if ((needsShader || blockOf(resource.format)[0] > 1) && !features.includes('core-features-and-limits'))
    throw new Error('a device in compatibility mode cannot copy depth or compressed textures');
  return resource.bytes;
}

/** A part that is bound twice becomes one resource. If something cannot be copied, it throws an error whose message is a clause. */
export function boundResourcesOf({ pipeline, bindGroups }: PassState): BoundResources {
  const layouts = objects.pipelineLayouts.get(objects.pipelines.get(pipeline)?.layout);
  const [bindings, sources]: [Binding[], Source[]] = [[], []];
  bindGroups.forEach(([, object, given], group) => {
    const [known, offsets] = [objects.groups.get(object), [...((given as number[] | undefined) ?? [])]];
    // A group may be left over from an earlier pipeline.
    if (!known || (layouts ? !layouts[group] : objects.owners.get(known.layout) !== pipeline)) return;
    for (const entry of known.entries) {
      const { isDynamic, ...described } = layouts?.[group]?.get(entry.binding) ?? {};
      const [layout, shift] = [layouts && described, isDynamic ? (offsets.shift() ?? 0) : 0];
      if (layout && Object.keys(layout).length === 0) continue;
      const source = sourceOf(entry, layout, shift);
      const textOf = (each: Source): string => JSON.stringify({ ...each, object: undefined });
      const same = sources.findIndex(
        (each) => each.object === source.object && textOf(each) === textOf(source),
      );
      bindings.push({
        group,
        binding: entry.binding,
        resource: same < 0 ? sources.push(source) - 1 : same,
        layout,
      });
    }
  });
  return { bindings, sources };
}
