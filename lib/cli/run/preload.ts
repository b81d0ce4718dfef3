// Every Node process under `gpu-tracer run` loads this script before its own code, so it imports as little as
// possible.

import { amendDawnFlags } from '../../sources/webgpu/dawn-flags';

if (process.execArgv.some((flag) => flag.startsWith('--env-file'))) {
  (require('./env-file') as typeof import('./env-file')).applyHiddenOptions();
}
amendDawnFlags(() => true);
