import { holderOf } from '../hook-method';
import { type Fail, watchField } from '../watching';
import { labelNodes } from './graph';
import { labelLayers } from './layers';

/**
 * A bundle exports nothing, and registers its classes nowhere. But minifiers keep the names of fields. So until the first
 * constructor assigns one of these, every object inherits a setter for it.
 */
export function watchConstructors(fail: Fail): void {
  watchField(Object.prototype, '_addedWeightNames', fail, (layer) =>
    labelLayers(holderOf(layer, 'setCallHook'), fail),
  );
  watchField(Object.prototype, 'parseNodeNameCache', fail, (executor) => labelNodes(executor, fail));
}
