// Names a render pass that has no label by its target and its order, which stay the same from frame to frame.

import type { Labelled, RenderPassDescriptor } from '../api';
import { textureOf } from '../usage/holders';
import { source } from './source';

/** A program may draw any number of frames without yielding. */
const MAX_ORDER = 64;

/** How many passes each target has had since the program last yielded, as it does between two frames. */
const passesOfTarget = new Map<string, number>();

function describeTarget({ colorAttachments, depthStencilAttachment }: RenderPassDescriptor): string {
  const colour = Array.isArray(colorAttachments) ? colorAttachments.find(Boolean) : undefined;
  const view = colour ? (colour.resolveTarget ?? colour.view) : depthStencilAttachment?.view;
  if (!view) return 'a target';
  const texture = textureOf(view) as Labelled & { width: number; height: number; format: string };
  // Any other texture was created by the program.
  if (source.usage.bytesOf(texture) === undefined) return 'canvas';
  // Libraries end their labels in counters, which differ from one run to the next.
  return texture.label.replace(/[\s_#:-]*\d+$/, '') || `${texture.width}x${texture.height} ${texture.format}`;
}

export const nameByTarget = (descriptor: RenderPassDescriptor): string =>
  nameByOrder(describeTarget(descriptor));

/** The name of the next pass to the target that has this description. */
export function nameByOrder(target: string): string {
  if (passesOfTarget.size === 0) void Promise.resolve().then(() => passesOfTarget.clear());
  const order = Math.min(MAX_ORDER, 1 + (passesOfTarget.get(target) ?? 0));
  passesOfTarget.set(target, order);
  return `pass ${order} to ${target}`;
}
