// A Worker that is given an env of its own does not load `run`'s preload. This has it load own-env-preload.ts instead,
// which leaves the Worker just the variables that the program gave it.

import threads, { type WorkerOptions } from 'node:worker_threads';
import { DATA_KEY } from './run-variables';

/** JSON's quoting of a path is also that of NODE_OPTIONS. */
export const OWN_ENV_OPTION = `--require ${JSON.stringify(require.resolve('./own-env-preload'))}`;

/** `variables` are those of `run`. The Worker gets them as environment data. */
export function preloadInOwnEnvWorkers(variables: NodeJS.ProcessEnv): void {
  const withPreload = (options: WorkerOptions | undefined): WorkerOptions | undefined => {
    const env = options?.env;
    if (typeof env !== 'object' || env === null) return options;
    const { PRELOAD_OPTION } = require('./options') as typeof import('./options');
    if (`${env.NODE_OPTIONS}`.includes(PRELOAD_OPTION)) return options;
    const ofRun = Object.entries(variables).filter(([name]) => name.startsWith('GPU_TRACER_RUN_'));
    threads.setEnvironmentData(DATA_KEY, Object.fromEntries(ofRun));
    const NODE_OPTIONS = Object.hasOwn(env, 'NODE_OPTIONS')
      ? `${OWN_ENV_OPTION} ${env.NODE_OPTIONS}`
      : OWN_ENV_OPTION;
    return Object.create(options!, { env: { value: { ...env, NODE_OPTIONS } } }) as WorkerOptions;
  };
  const Worker = new Proxy(threads.Worker, {
    construct: (target, [file, options], newTarget) =>
      Reflect.construct(target, [file, withPreload(options as WorkerOptions)], newTarget) as object,
  });
  Worker.prototype.constructor = threads.Worker = Worker;
}
