// Finds the classes of TensorFlow.js's two kinds of model, wherever the program has them from.

import Module, { createRequire } from 'node:module';
import { captureStack } from '../../util/capture-stack';
import { hookMethod } from '../hook-method';
import type { Fail } from '../watching';
import { watchConstructors, watchLoadedBundle } from './constructors';
import { labelGraphModels } from './graph';
import { labelGradients, labelLayers } from './layers';

/** The packages' CommonJS builds. Node gives one of these to ES modules too. */
const CORE_FILE = /[\\/]tfjs-core[\\/]dist[\\/]tf-core[^\\/]*\.js$/;
const LAYERS_FILE = /[\\/]tfjs-layers[\\/]dist[\\/]tf-layers[^\\/]*\.js$/;
const CONVERTER_FILE = /[\\/]tfjs-converter[\\/]dist[\\/]tf-converter[^\\/]*\.js$/;

interface Exports {
  layers?: { Layer?: { prototype: unknown } };
  GraphModel?: { prototype: unknown };
}

function hookPackage(loaded: NodeJS.Module | undefined, fail: Fail): void {
  if (!loaded?.loaded) return;
  try {
    const exports = loaded.exports as Exports;
    if (LAYERS_FILE.test(loaded.filename)) labelLayers(exports.layers?.Layer?.prototype, fail);
    if (CONVERTER_FILE.test(loaded.filename)) labelGraphModels(exports.GraphModel?.prototype, fail);
  } catch (error) {
    fail(error);
  }
}

/** A bundle's own require() has no cache. */
const loadedModules = (): (NodeJS.Module | undefined)[] =>
  Object.values(createRequire(process.execPath).cache ?? {});

const hookLoadedPackages = (fail: Fail): void =>
  loadedModules().forEach((loaded) => hookPackage(loaded, fail));

function watchPackages(fail: Fail): void {
  // One of them may be what is loading the core. It will have finished before any WebGPU work is encoded, because that
  // backend starts asynchronously.
  void Promise.resolve().then(() => hookLoadedPackages(fail));
  hookMethod<NodeJS.Module>(
    Module.prototype,
    "Node's module loader",
    'load',
    (load) =>
      function (...args) {
        const result = load.apply(this, args);
        hookPackage(this, fail);
        return result;
      },
  );
}

/** Call this while the core of TensorFlow.js loads, when it has just made its engine. */
export function labelModels(engine: unknown, fail: Fail): void {
  const isPackage = captureStack(labelModels, 8).some((site) => CORE_FILE.test(site.getFileName() ?? ''));
  // Bun's module loader has no method to wrap.
  if (isPackage && !process.versions.bun) watchPackages(fail);
  else watchConstructors(fail);
  labelGradients(engine);
}

/** Takes the engine of a core that has loaded already. In the packages, even the models that exist by now are found. */
export function labelLoadedModels(engine: unknown, fail: Fail): void {
  const isPackage = loadedModules().some((loaded) => CORE_FILE.test(loaded?.filename ?? ''));
  if (isPackage) hookLoadedPackages(fail);
  if (isPackage && !process.versions.bun) watchPackages(fail);
  else if (isPackage) watchConstructors(fail);
  else watchLoadedBundle(engine, fail);
  labelGradients(engine);
}
