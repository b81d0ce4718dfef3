// `npm run test:libraries`: installs the libraries that test/libraries traces, and runs its tests on the package as it
// has been built. Arguments go to jest.
const path = require('node:path');
const { installNpmPackages } = require('./support/setup');
const { attempt, root } = require('./support/shell');

installNpmPackages(
  path.join(root, 'test/libraries/programs'),
  'TensorFlow.js, onnxruntime, three.js, Bun, Deno, vitest, mitata, and compilers and bundlers',
);
process.env.GPU_TRACER_SUITE = 'libraries';
process.exitCode = attempt(process.execPath, [require.resolve('jest/bin/jest'), ...process.argv.slice(2)]);
