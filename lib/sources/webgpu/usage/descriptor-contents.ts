// Hashes of what a program builds. Two objects with the same hash are alike in all but their labels.

import { crc32OfText } from '../../../format/crc32';
import { after, EVERY_OBJECT, intercept, oncePerClass } from '../intercept';
import { idOf, mix, setIdOf } from './object-ids';

interface BindGroupEntry {
  binding: number;
  resource: { buffer?: object; offset?: number; size?: number };
}

export function contentOfModule(device: object, descriptor: unknown, module: object): number | undefined {
  const { code } = descriptor as { code: unknown };
  if (typeof code !== 'string') return undefined;
  setIdOf(module, mix(idOf(device), crc32OfText(code)));
  return idOf(module);
}

/** A program that builds a pipeline again often builds its layout again too, so layouts are not told apart. */
export function contentOfPipeline(descriptor: unknown): number {
  const { layout, compute, vertex, fragment, primitive, depthStencil, multisample } = descriptor as Record<
    string,
    unknown
  >;
  const members = [typeof layout, compute, vertex, fragment, primitive, depthStencil, multisample];
  return crc32OfText(
    JSON.stringify(members, (key, value: unknown) => (key === 'module' ? idOf(value as object) : value)),
  );
}

const VIEW_MEMBERS = [
  'format',
  'dimension',
  'usage',
  'aspect',
  'swizzle',
  'baseMipLevel',
  'mipLevelCount',
  'baseArrayLayer',
  'arrayLayerCount',
];

/** Views of one texture that have equal descriptors are alike. */
export function identifyView(view: object, texture: object, descriptor: unknown): void {
  const content = descriptor
    ? crc32OfText(VIEW_MEMBERS.map((name) => (descriptor as Record<string, unknown>)[name]).join())
    : 0;
  setIdOf(view, mix(idOf(texture), content));
}

export function contentOfBindGroup(descriptor: unknown): number | undefined {
  const { layout, entries } = descriptor as { layout: object; entries: unknown };
  if (!Array.isArray(entries)) return undefined;
  let hash = idOf(layout);
  for (const { binding, resource } of entries as BindGroupEntry[]) {
    const { buffer } = resource;
    hash = mix(mix(hash, binding), idOf(buffer ?? resource));
    if (buffer) hash = mix(mix(hash, resource.offset ?? 0), resource.size ?? -1);
  }
  return hash;
}

/** Each call of getBindGroupLayout() gives a new object for the same layout. */
export const watchLayoutsOf = oncePerClass((prototype) =>
  intercept(prototype, EVERY_OBJECT, {
    getBindGroupLayout: after((_, [index], layout, pipeline) => {
      if (typeof index === 'number' && layout) setIdOf(layout, mix(idOf(pipeline), index));
    }),
  }),
);
