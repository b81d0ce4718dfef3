// Labels the draws of MapLibre GL JS and Mapbox GL JS with the id of their layer.

import { hookMethod, labelled } from './hook-method';
import { type Fail, watchField } from './watching';

const MAP_CANVAS = /\b(maplibre|mapbox)gl-canvas\b/;
/** It draws outside any layer. Versions differ in its name, and in whether the painter or a frame's context has it. */
const CLIPPING_METHODS = ['renderTileClippingMasks', '_renderTileClippingMasks'];

function hookPainter(painter: object, fail: Fail): void {
  const clipping = labelled(() => 'tile clipping masks', fail);
  let isFirst = true;
  function layerId([, , layer, , frame]: unknown[]): string {
    for (const holder of isFirst ? [painter, Object(frame) as object] : [])
      for (const name of CLIPPING_METHODS) if (name in holder) hookMethod(holder, 'the map', name, clipping);
    isFirst = false;
    const id = (layer as { id?: unknown } | undefined)?.id;
    if (typeof id !== 'string') throw new Error('a layer has no id in this version');
    return id;
  }
  hookMethod(painter, "the map's painter", 'renderLayer', labelled(layerId, fail));
}

/**
 * Takes the canvas of a new context. A map gives that context to its painter at once, and no global leads to either. So
 * until the end of this task, every object inherits a setter for a field that the painter's constructor assigns.
 */
export function watchMap(canvas: object, fail: Fail): void {
  if (!MAP_CANVAS.test((canvas as { className?: string }).className ?? '')) return;
  let isFound = false;
  watchField(Object.prototype, '_tileTextures', fail, (painter) => {
    isFound = true;
    hookPainter(painter, fail);
  });
  void Promise.resolve().then(() => {
    if (isFound) return;
    Reflect.deleteProperty(Object.prototype, '_tileTextures');
    fail('its painter was not found in this version');
  });
}
