import { watchMap } from '../libraries/maplibre';
import { watchOnnxruntimeWeb } from '../libraries/onnxruntime-web/hook';
import { watchConstructors } from '../libraries/tfjs/constructors';
import { labelGradients } from '../libraries/tfjs/layers';
import { observe } from '../libraries/three';
import { observeWebgl } from '../libraries/three-webgl';
import { attempt, type Fail, failure, type Note, watchGlobal } from '../libraries/watching';
import { watchWebgl } from '../sources/webgl';

/** The core of TensorFlow.js puts its engine in a global as it loads. */
function watchTfjs(fail: Fail): void {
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

/** From now on, the GPU work of the libraries that this document or Worker loads is labelled with their layers. */
export function labelLibraries(note: Note): void {
  watchTfjs(failure('The layers of TensorFlow.js', note));
  watchThree(failure('The objects of three.js', note));
  const failMap = failure('The layers of the map', note);
  watchWebgl((canvas) => watchMap(canvas, failMap));
  watchOnnxruntimeWeb(failure('Some operators of onnxruntime', note));
}
