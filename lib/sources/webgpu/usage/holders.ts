// A program may keep only the bind group or the view of a resource that it still uses. These are given a reference to the
// resource, whose memory they hold anyway. So a resource that is collected is one that the program has lost.

import { createSideTable } from '../../../util/side-table';
import { after, EVERY_OBJECT, intercept, type WebGpuClasses } from '../intercept';
import { identifyView } from './descriptor-contents';

const held = createSideTable<unknown>();

const resourceOf = (entry?: { resource?: { buffer?: object } }): unknown =>
  entry?.resource?.buffer ?? entry?.resource;

/** Takes a view, or a texture in its place. A view whose texture is not known is given back too. */
export const textureOf = (view: object): object => (held.get(view) as object | undefined) ?? view;

export function holdResources({ GPUDevice, GPUTexture }: WebGpuClasses): void {
  intercept(GPUDevice?.prototype, EVERY_OBJECT, {
    createBindGroup: after((_, [descriptor], group) => {
      const { entries } = (descriptor ?? {}) as { entries?: unknown };
      if (group && Array.isArray(entries)) held.set(group, entries.map(resourceOf));
    }),
  });
  intercept(GPUTexture?.prototype, EVERY_OBJECT, {
    createView: after((_, [descriptor], view, texture) => {
      if (!view) return;
      held.set(view, texture);
      identifyView(view, texture, descriptor);
    }),
  });
}
