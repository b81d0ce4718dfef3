// Every Node process under `gpu-tracer run` loads this script before its own code, so it imports as little as
// possible.

import { labelLibraries } from '../../sources/libraries';
import { amendDawnFlags } from '../../sources/webgpu/dawn-flags';

if (process.execArgv.some((flag) => flag.startsWith('--env-file'))) {
  (require('./env-file') as typeof import('./env-file')).applyHiddenOptions();
}
amendDawnFlags(() => true);
labelLibraries((text) => (require('./note') as typeof import('./note')).noteInRunTrace(text));
