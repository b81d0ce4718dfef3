// Where `npm run test:cuda` puts NVIDIA's files and the stand-ins.
const path = require('node:path');
const { condaPrefix } = require('../support/drivers');

/** The version of each major release whose headers are used. */
const CUDA_VERSIONS = { 12: '12.4', 13: '13.2' };

/** This CUPTI says which metrics a chip has even without a driver. 13.2 crashes then. */
const DRIVERLESS_VERSION = '13.0';

const installed = (version) => path.join(condaPrefix, `../cuda-${version}/targets/x86_64-linux`);

/** It has `include` and `lib`. */
const cudaToolkit = (major) => installed(CUDA_VERSIONS[major]);
const driverlessCupti = path.join(installed(DRIVERLESS_VERSION), 'lib/libcupti.so.13');

const standInFolder = (major, build = path.join(__dirname, '../../build')) =>
  path.join(build, `cuda/${major}`);

module.exports = { CUDA_VERSIONS, DRIVERLESS_VERSION, cudaToolkit, driverlessCupti, standInFolder };
