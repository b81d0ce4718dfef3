// Has the libraries of a Node thread label their layers for a tracer.

import { readFileSync } from 'node:fs';
import { labelWebgpuLibraries } from '../libraries/hooks';
import { hookOnce, labelling, noteForTracers } from '../libraries/labelling';
import { llamaVariablesForTracer } from '../libraries/llama-cpp';
import { isBinding, OPERATORS } from '../libraries/onnxruntime/binding';
import { attempt, failure } from '../libraries/watching';
import type { Session } from '../sources/common/session';
import type { Addon } from '../sources/native/addon';
import { loadedAddons, onAddonLoaded } from '../sources/webgpu/dawn-flags';
import { beforeMethod } from '../util/wrap-method';
import type { CommonSettings } from './common-options';
import { announceReads, before, keepLabelsOn, keepLabelsOnForQueries, wantsLabels } from './labels';

/** Whether some thread may be running a model of this binding on the GPU. */
function mayBeInUse(path: string, addon: Addon): boolean {
  const { instances, late } = addon.activityOf('vulkan-layer');
  if (instances === 0 && !late) return false;
  try {
    return readFileSync('/proc/self/maps', 'utf8').includes(path);
  } catch {
    return true;
  }
}

/** Takes onnxruntime-node whether it has been loaded or will be. It looks up its class whenever it makes a session. */
function watchOnnxruntime(addon: Addon): void {
  const fail = failure(OPERATORS, noteForTracers);
  const hook = (path: string, exports: object, isInUse: boolean, wasLoaded: boolean): void =>
    attempt(fail, () => {
      const { labelSessions } =
        require('../libraries/onnxruntime/live-hook') as typeof import('../libraries/onnxruntime/live-hook');
      const { modelRuns, internLabel, addTracingTime } = addon;
      const knowsCallers = modelRuns.watchCallers(path, isInUse);
      const host = {
        modelRuns,
        internLabel,
        addTracingTime,
        knowsCallers,
        wasUsedBefore: isInUse && wasLoaded,
        fail,
      };
      labelSessions(exports as Record<string, unknown>, host);
    });
  for (const [path, { exports }] of loadedAddons())
    if (isBinding(path)) hook(path, exports, mayBeInUse(path, addon), true);
  let wasInUse = false;
  onAddonLoaded((path, _, { exports }) => isBinding(path) && hook(path, exports, wasInUse, false));
  beforeMethod(process, 'dlopen', ([, path]) => {
    if (typeof path === 'string' && isBinding(path)) wasInUse = mayBeInUse(path, addon);
  });
}

/** For a tracer that uses the Vulkan layer. It lasts until the session closes. */
export function labelThroughLayer(settings: CommonSettings, session: Session, addon: Addon): void {
  announceReads(session);
  if (!settings.names) return;
  labelling.notes.set('layer', addon.warnOnce);
  if (wantsLabels(settings, 'dispatch')) {
    labelling.layerTracers++;
    before(session, 'close', () => labelling.layerTracers--);
  }
  // At a coarse detail this only lets a later tracer say which sessions it came too late for.
  hookOnce('onnxruntime-node', () => watchOnnxruntime(addon));
  if (!wantsLabels(settings)) return;
  keepLabelsOn(session);
  labelWebgpuLibraries(noteForTracers, wantsLabels(settings, 'draw'));
  for (const [name, value] of Object.entries(llamaVariablesForTracer(addon.getVariable)))
    addon.setVariable(name, value);
}

/** Likewise for one with the option `webgpu`. It sees neither llama.cpp nor onnxruntime-node. */
export function labelThroughQueries(settings: CommonSettings, session: Session): void {
  if (!wantsLabels(settings)) return;
  keepLabelsOnForQueries(session);
  labelWebgpuLibraries(noteForTracers, wantsLabels(settings, 'draw'));
}
