// Builds the stand-ins for CUDA's driver and CUPTI, against NVIDIA's headers from conda-forge.
const fs = require('node:fs');
const path = require('node:path');
const { CUDA_VERSIONS, DRIVERLESS_VERSION, cudaToolkit, standInFolder } = require('../../test/cuda/folders');
const { condaEnvironment } = require('./conda');
const { root, run, say } = require('./shell');

const SOURCES = path.join(root, 'test/cuda/stand-in');

/** Installs the headers of each version, and the real CUPTI. */
function installCudaHeaders() {
  for (const version of Object.values(CUDA_VERSIONS)) {
    const packages = ['cupti', 'cupti-dev', 'cudart-dev_linux-64', 'crt-dev_linux-64', 'nvtx-dev'].map(
      (name) => `cuda-${name}=${version}`,
    );
    condaEnvironment(`cuda-${version}`, packages, ['--no-deps']);
  }
}

/** `build` is the folder in which the tests will look. */
function buildCudaStandIns(build) {
  installCudaHeaders();
  condaEnvironment(`cuda-${DRIVERLESS_VERSION}`, [`cuda-cupti=${DRIVERLESS_VERSION}`], ['--no-deps']);
  for (const major of Object.keys(CUDA_VERSIONS)) {
    say(`building the stand-ins for CUDA ${major}`);
    const compile = (source, library, ...needs) => {
      const output = path.join(standInFolder(major, build), library);
      fs.mkdirSync(path.dirname(output), { recursive: true });
      run('c++', [
        ...[
          '-std=c++17',
          '-Wall',
          '-Wextra',
          '-shared',
          '-fPIC',
          '-isystem',
          `${cudaToolkit(major)}/include`,
        ],
        ...[path.join(SOURCES, source), ...needs, `-Wl,-soname,${path.basename(library)}`, '-o', output],
      ]);
      return output;
    };
    const driver = compile('driver.cc', 'libcuda.so.1');
    const canSample = fs.existsSync(`${cudaToolkit(major)}/include/cupti_pmsampling.h`);
    const parts = canSample ? [path.join(SOURCES, 'pm_sampling.cc')] : [];
    // Like the real one, it calls its own functions directly.
    const cupti = compile(
      'cupti.cc',
      `toolkit/lib64/libcupti.so.${major}`,
      ...parts,
      driver,
      '-Wl,-Bsymbolic',
    );
    compile('profiler.cc', 'libprofiler.so', cupti, `-Wl,-z,now,-z,relro,-rpath,${path.dirname(cupti)}`);
    compile('nvml.cc', 'nvml/libnvidia-ml.so.1');
    compile('ranges.cc', 'libranges.so');
  }
}

module.exports = { buildCudaStandIns, installCudaHeaders };
