import { holderOf } from '../hook-method';
import { labelling } from '../labelling';
import { type Fail, watchField } from '../watching';
import { labelNodes } from './graph';
import { labelLayers } from './layers';

/**
 * A bundle exports nothing, and registers its classes nowhere. But minifiers keep the names of fields. So until the first
 * constructor assigns one of these, every object inherits a setter for it.
 */
export function watchConstructors(fail: Fail, onFound?: () => void): void {
  watchField(Object.prototype, '_addedWeightNames', fail, (layer) => {
    onFound?.();
    labelLayers(holderOf(layer, 'setCallHook'), fail);
  });
  watchField(Object.prototype, 'parseNodeNameCache', fail, (executor) => {
    onFound?.();
    labelNodes(executor, fail);
  });
}

/** The same for a bundle whose core has loaded already. The models that it has by now are found only through a later one. */
export function watchLoadedBundle(engine: unknown, fail: Fail): void {
  const warn = (): void =>
    fail('it was in use before tracing began. Create the tracer before the first model');
  if ((engine as { state?: { numTensors?: number } }).state?.numTensors) labelling.beforeRead.add(warn);
  watchConstructors(fail, () => labelling.beforeRead.delete(warn));
}
