import { hookOnce } from '../libraries/labelling';
import { watchMap } from '../libraries/maplibre';
import { watchOnnxruntimeWeb } from '../libraries/onnxruntime-web/hook';
import { watchConstructors, watchLoadedBundle } from '../libraries/tfjs/constructors';
import { labelGradients } from '../libraries/tfjs/layers';
import { observe } from '../libraries/three';
import { observeWebgl } from '../libraries/three-webgl';
import { attempt, type Fail, failure, type Note, watchGlobal } from '../libraries/watching';
import { watchWebgl } from '../sources/webgl';

/** The core of TensorFlow.js puts its engine in a global as it loads. */
function watchTfjs(fail: Fail): void {
  const loaded: unknown = Reflect.get(globalThis, '_tfengine');
  if (loaded) return attempt(fail, () => (watchLoadedBundle(loaded, fail), labelGradients(loaded)));
  watchGlobal(
    '_tfengine',
    () => undefined,
    (engine) => attempt(fail, () => (watchConstructors(fail), labelGradients(engine))),
  );
}

/** three.js announces each renderer to the global of its developer tools. A page or an extension may have its own. */
function watchThree(fail: Fail): void {
  const name = '__THREE_DEVTOOLS__';
  const tools: unknown = Reflect.get(globalThis, name) ?? new EventTarget();
  const listenTo = (target: unknown): void =>
    attempt(fail, () =>
      (target as EventTarget).addEventListener(
        'observe',
        (event) => (observe(event, fail), observeWebgl(event, fail)),
      ),
    );
  listenTo(tools);
  watchGlobal(name, () => tools, listenTo);
}

/** Nothing leads from a canvas to the renderer or the map that has it. */
function checkNoCanvas(selector: string, what: string, fail: Fail): void {
  const { document } = globalThis as { document?: { querySelector?(selector: string): unknown } };
  if (document?.querySelector?.(selector))
    fail(`${what} was made before tracing began. Create the tracer first, or reload the page`);
}

/**
 * From now on, the GPU work of the libraries in this document or Worker is labelled with their layers. `watchContexts` is
 * that of the copy of the package which wraps WebGL.
 */
export function labelLibraries(note: Note, watchContexts = watchWebgl): void {
  hookOnce('page', () => {
    watchTfjs(failure('The layers of TensorFlow.js', note));
    const failThree = failure('The objects of three.js', note);
    watchThree(failThree);
    checkNoCanvas('canvas[data-engine^="three.js"]', 'a renderer', failThree);
    const failMap = failure('The layers of the map', note);
    watchContexts((canvas) => watchMap(canvas, failMap));
    checkNoCanvas('.maplibregl-canvas, .mapboxgl-canvas', 'it', failMap);
    watchOnnxruntimeWeb(failure('Some operators of onnxruntime', note));
  });
}
