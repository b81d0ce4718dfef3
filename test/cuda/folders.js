// Where `npm run test:cuda` puts NVIDIA's files and the stand-ins.
const path = require('node:path');
const { condaPrefix } = require('../support/drivers');

/** The version of each major release whose headers are used. */
const CUDA_VERSIONS = { 12: '12.4', 13: '13.2' };

/** It has `include` and `lib`. */
const cudaToolkit = (major) => path.join(condaPrefix, `../cuda-${CUDA_VERSIONS[major]}/targets/x86_64-linux`);

const standInFolder = (major, build = path.join(__dirname, '../../build')) =>
  path.join(build, `cuda/${major}`);

module.exports = { CUDA_VERSIONS, cudaToolkit, standInFolder };
