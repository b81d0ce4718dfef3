// `npm run test:cuda`: builds the stand-ins for CUDA, and runs test/cuda on the package as it has been built. Arguments
// go to jest.
const { buildCudaStandIns } = require('./support/cuda-stand-in');
const { attempt } = require('./support/shell');

buildCudaStandIns();
process.env.GPU_TRACER_SUITE = 'cuda';
process.exitCode = attempt(process.execPath, [require.resolve('jest/bin/jest'), ...process.argv.slice(2)]);
