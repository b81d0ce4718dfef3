import { watchOnnxruntimeWeb } from '../libraries/onnxruntime-web/hook';
import { watchConstructors } from '../libraries/tfjs/constructors';
import { labelGradients } from '../libraries/tfjs/layers';
import { developerTools, listenTo } from '../libraries/three';
import { attempt, failure, type Note, watchGlobal, watchThree } from '../libraries/watching';

/** From now on, the GPU work of the libraries that this document or Worker loads is labelled with their layers. */
export function labelLibraries(note: Note): void {
  const fail = failure('The layers of TensorFlow.js', note);
  watchGlobal(
    '_tfengine',
    () => undefined,
    (engine) => attempt(fail, () => (watchConstructors(fail), labelGradients(engine))),
  );
  watchThree(() => ({ developerTools, listenTo }), failure('The objects of three.js', note));
  watchOnnxruntimeWeb(failure('Some operators of onnxruntime', note));
}
