// Every Node process under `gpu-tracer run` loads this first, so it loads as little as it can.

import { amendDawnFlags } from '../../sources/webgpu/dawn-flags';

if (process.execArgv.some((flag) => flag.startsWith('--env-file'))) {
  (require('./env-file') as typeof import('./env-file')).applyHiddenOptions();
}
amendDawnFlags(() => true);
