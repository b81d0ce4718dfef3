// Throws a clear error if the package has been bundled into an ES module. Each entry point imports this first,
// because the failures that would follow do not reveal the cause.

import { GpuTracerError } from './errors';

if (typeof __dirname !== 'string') {
  throw new GpuTracerError(
    'ERR_NATIVE_LOAD',
    'gpu-tracer is bundled into an ES module, from where it cannot find its native libraries. Leave it out of the ' +
      'bundle: with esbuild, --external:gpu-tracer.',
  );
}
