import { getEnvironmentData } from 'node:worker_threads';

/** Under this key, a Worker that has an env of its own gets the variables of `run` as environment data. */
export const DATA_KEY = 'gpu-tracer.run-variables';

/** The variables that `run` or `explain` gave this process. They are a copy, because the program may change or clear its own. */
export const runVariables: NodeJS.ProcessEnv = {
  ...(process.env.GPU_TRACER_RUN_TRACE || process.env.GPU_TRACER_RUN_CAPTURE
    ? process.env
    : (getEnvironmentData(DATA_KEY) as object | undefined)),
};

/** One of the numbers that cli/run/environment.ts passes on. */
export const runSetting = (name: string): number => Number(runVariables[`GPU_TRACER_RUN_${name}`] ?? 0);
