// Every Node and Bun process under `gpu-tracer run` loads this script before its own code, so it imports as little as
// possible.

import { labelLibraries } from '../../sources/libraries';
import { amendDawnFlags, dawnNames } from '../../sources/webgpu/dawn-flags';
import { requests } from '../../sources/webgpu/requests';
import { timeWebGpuCalls, watchWebGpu } from '../../tracer/watch-webgpu';

if (process.execArgv.some((flag) => flag.startsWith('--env-file'))) {
  (require('./env-file') as typeof import('./env-file')).applyHiddenOptions();
}
const note = (text: string): void => (require('./note') as typeof import('./note')).noteInRunTrace(text);

if (process.env.GPU_TRACER_RUN_NAMES === '0') {
  timeWebGpuCalls();
} else {
  dawnNames.wanted = true;
  amendDawnFlags();
  if (process.env.GPU_TRACER_RUN_STACKS === '1') requests.stacks++;
  requests.shaders = process.env.GPU_TRACER_RUN_SHADERS === '1';
  watchWebGpu();
  labelLibraries(note);
}
if (process.env.GPU_TRACER_RUN_CPU === '1') {
  (require('./cpu') as typeof import('./cpu')).sampleThisThread(note);
}
