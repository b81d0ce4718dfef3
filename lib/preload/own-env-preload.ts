// What `gpu-tracer run` preloads in a Worker that has an env of its own, and in the Workers that such a one starts.

import { OWN_ENV_OPTION } from './own-env-workers';

const { env } = process;
if (env.NODE_OPTIONS === OWN_ENV_OPTION) delete env.NODE_OPTIONS;
else if (env.NODE_OPTIONS) env.NODE_OPTIONS = env.NODE_OPTIONS.replace(`${OWN_ENV_OPTION} `, '');

require('./start');
