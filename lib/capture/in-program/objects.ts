// Remembers what WebGPU's objects were made of, and has each buffer and texture made so that it can be copied.

import { COMPUTE_STAGE, COPY_SRC, MAP_READ } from '../../sources/webgpu/api';
import { after, EVERY_OBJECT, type Handler, intercept, oncePerClass } from '../../sources/webgpu/intercept';
import { inProgramCalls, withMember } from '../../sources/webgpu/queries/own-calls';
import { attempt } from '../../util/attempt';
import { createSideTable } from '../../util/side-table';
import type { BindingLayout } from '../format';
import { TextureUsage } from '../texture-layout';

const SAMPLER_KEYS = [
  'addressModeU',
  'addressModeV',
  'addressModeW',
  'magFilter',
  'minFilter',
  'mipmapFilter',
  'lodMinClamp',
  'lodMaxClamp',
  'compare',
  'maxAnisotropy',
] as const;
const VIEW_KEYS = [
  'format',
  'dimension',
  'aspect',
  'baseMipLevel',
  'mipLevelCount',
  'baseArrayLayer',
  'arrayLayerCount',
] as const;

/** The entries that compute shaders see, by their bindings. */
type GroupLayout = Map<number, BindingLayout & { isDynamic?: boolean }>;

export interface Group {
  readonly layout: object;
  readonly entries: readonly { binding: number; resource: object; offset?: number; size?: number }[];
}

export interface View extends GPUTextureViewDescriptor {
  readonly texture: GPUTexture;
}

export const objects = {
  /** The buffers and textures that can be copied. */
  kinds: createSideTable<'buffer' | 'texture'>(),
  views: createSideTable<View>(),
  samplers: createSideTable<GPUSamplerDescriptor>(),
  groups: createSideTable<Group>(),
  groupLayouts: createSideTable<GroupLayout>(),
  pipelineLayouts: createSideTable<(GroupLayout | undefined)[]>(),
  /** The pipeline from which getBindGroupLayout() gave a layout. */
  owners: createSideTable<object>(),
  pipelines: createSideTable<{ layout: unknown; constants: Record<string, number> }>(),
};

const OF_THE_PROGRAM = inProgramCalls(EVERY_OBJECT);

/** Programs reuse their descriptors, so what is needed of them is copied. */
export function pick<T extends object, Key extends keyof T>(
  from: T | undefined,
  keys: readonly Key[],
): Pick<T, Key> {
  return Object.fromEntries(
    keys.flatMap((key) => (from?.[key] === undefined ? [] : [[key, from[key]]])),
  ) as Pick<T, Key>;
}

/** A descriptor that cannot be read leaves its object unknown, and never gives the program an error. */
function remember<Descriptor>(
  note: (made: object, descriptor: Descriptor, self: object) => void,
): Handler<true> {
  return after((_, [descriptor], made, self) => attempt(() => note(made, descriptor as Descriptor, self)));
}

/** The program still sees the usage that it asked for. A usage in `exclusive` allows no other. */
function withUsage(added: number, exclusive: number, note: (made: object) => void): Handler<true> {
  return (_, { original, self, args }) => {
    const usage = (args[0] as { usage?: unknown } | undefined)?.usage;
    if (typeof usage !== 'number' || usage === 0 || usage & exclusive) return original.apply(self, args);
    const made = original.call(self, withMember(args[0] as object, 'usage', usage | added)) as object;
    Reflect.defineProperty(made, 'usage', { value: usage, configurable: true });
    note(made);
    return made;
  };
}

const watchViewsOf = oncePerClass((prototype) =>
  intercept(prototype, OF_THE_PROGRAM, {
    createView: remember<GPUTextureViewDescriptor | undefined>((view, descriptor, texture) =>
      objects.views.set(view, { ...pick(descriptor, VIEW_KEYS), texture: texture as GPUTexture }),
    ),
  }),
);

function noteTexture(texture: object): void {
  objects.kinds.set(texture, 'texture');
  watchViewsOf(texture);
}

const watchLayoutsOf = oncePerClass((prototype) =>
  intercept(prototype, OF_THE_PROGRAM, {
    getBindGroupLayout: remember((layout, _, pipeline) => objects.owners.set(layout, pipeline)),
  }),
);

/** Call it while the descriptor still holds. It returns what is to be called with the pipeline. */
function describePipeline(given: unknown): (pipeline: object) => object {
  const { layout, compute } = (given ?? {}) as Partial<GPUComputePipelineDescriptor>;
  const constants = Object.entries(compute?.constants ?? {}).map(
    ([key, value]) => [key, Number(value)] as const,
  );
  return (pipeline) => {
    objects.pipelines.set(pipeline, { layout, constants: Object.fromEntries(constants) });
    watchLayoutsOf(pipeline);
    return pipeline;
  };
}

function describeEntry({
  buffer,
  sampler,
  texture,
  storageTexture,
}: GPUBindGroupLayoutEntry): BindingLayout & { isDynamic?: boolean } {
  return {
    ...(buffer && { buffer: pick(buffer, ['type']), isDynamic: buffer.hasDynamicOffset }),
    ...(sampler && { sampler: pick(sampler, ['type']) }),
    ...(texture && { texture: pick(texture, ['sampleType', 'viewDimension']) }),
    ...(storageTexture && { storageTexture: pick(storageTexture, ['access', 'format', 'viewDimension']) }),
  };
}

/** From now on, the objects of all the devices of this one's class are known. */
export const watchObjectsOf = oncePerClass((prototype) =>
  intercept(prototype, OF_THE_PROGRAM, {
    createBuffer: withUsage(COPY_SRC, MAP_READ, (buffer) => objects.kinds.set(buffer, 'buffer')),
    createTexture: withUsage(TextureUsage.copySource, TextureUsage.transient, noteTexture),
    createSampler: remember<GPUSamplerDescriptor | undefined>((sampler, descriptor) =>
      objects.samplers.set(sampler, pick(descriptor, SAMPLER_KEYS)),
    ),
    createBindGroupLayout: remember<GPUBindGroupLayoutDescriptor>((layout, { entries }) => {
      // The other stages' offsets are among those that setBindGroup() is given.
      const described = [...entries].map((entry) => {
        const { isDynamic, ...rest } = describeEntry(entry);
        return [entry.binding, { isDynamic, ...(entry.visibility & COMPUTE_STAGE ? rest : {}) }] as const;
      });
      objects.groupLayouts.set(layout, new Map(described));
    }),
    createPipelineLayout: remember<GPUPipelineLayoutDescriptor>((layout, { bindGroupLayouts }) =>
      objects.pipelineLayouts.set(
        layout,
        [...bindGroupLayouts].map((each) => objects.groupLayouts.get(each)),
      ),
    ),
    createBindGroup: remember<GPUBindGroupDescriptor>((group, { layout, entries }) => {
      const copies = [...entries].map(({ binding, resource }) =>
        'buffer' in resource
          ? { binding, resource: resource.buffer, ...pick(resource, ['offset', 'size']) }
          : { binding, resource },
      );
      objects.groups.set(group, { layout, entries: copies.sort((a, b) => a.binding - b.binding) });
    }),
    createComputePipeline: after((_, [descriptor], pipeline) => describePipeline(descriptor)(pipeline)),
    createComputePipelineAsync: (_, { original, self, args }) =>
      (original.apply(self, args) as Promise<object>).then(describePipeline(args[0])),
  }),
);

/** Does the same for the textures of canvases. */
export function watchCanvases(contextClass: { prototype: object } | undefined): void {
  intercept(contextClass?.prototype, OF_THE_PROGRAM, {
    configure(_, { original, self, args }) {
      const { usage = 0 } = (args[0] ?? {}) as Partial<GPUCanvasConfiguration>;
      if (!(usage & (TextureUsage.sampled | TextureUsage.storage))) return original.apply(self, args);
      return original.call(self, withMember(args[0] as object, 'usage', usage | TextureUsage.copySource));
    },
    getCurrentTexture: remember(
      (texture) => (texture as GPUTexture).usage & TextureUsage.copySource && noteTexture(texture),
    ),
  });
}
