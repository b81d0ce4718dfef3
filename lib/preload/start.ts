// Sets a thread up for the command that started it: `gpu-tracer explain`, or else `gpu-tracer run`.

import { REQUEST_VARIABLE } from '../capture/messages';
import { runVariables } from './run-variables';

if (process.execArgv.some((flag) => flag.startsWith('--env-file')) && !process.versions.deno) {
  (require('./env-file') as typeof import('./env-file')).applyHiddenOptions();
}
if (runVariables[REQUEST_VARIABLE]) require('./capture');
else require('./hooks');
