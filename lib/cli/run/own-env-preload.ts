// What `gpu-tracer run` sets up in a Worker that has an env of its own, and in the Workers that such a one starts.

import { getEnvironmentData } from 'node:worker_threads';
import { labelOnnxruntime } from '../../sources/libraries';
import { DATA_KEY, OWN_ENV_OPTION, preloadInOwnEnvWorkers } from './own-env-workers';

const { env } = process;
if (env.NODE_OPTIONS === OWN_ENV_OPTION) delete env.NODE_OPTIONS;
else if (env.NODE_OPTIONS) env.NODE_OPTIONS = env.NODE_OPTIONS.replace(`${OWN_ENV_OPTION} `, '');

const variables = (getEnvironmentData(DATA_KEY) ?? {}) as NodeJS.ProcessEnv;
const note = (text: string): void =>
  (require('./note') as typeof import('./note')).noteInRunTrace(text, variables.GPU_TRACER_RUN_TRACE);

preloadInOwnEnvWorkers(variables);
if (variables.GPU_TRACER_RUN_NAMES === '1') labelOnnxruntime(note, variables);
if (variables.GPU_TRACER_RUN_CPU === '1') (require('./cpu') as typeof import('./cpu')).sampleThisThread(note);
