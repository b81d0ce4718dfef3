// The host time of a zone in Tracy's own client, which conda-forge has as tracy-profiler-client.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { condaPrefix } = require('../../test/support/drivers');
const { BATCH } = require('../support');

const built = path.join(__dirname, '../../build/Release');

module.exports = (rounds) => {
  const [include, lib] = ['include/tracy', 'lib'].map((folder) => path.join(condaPrefix, folder));
  if (!fs.existsSync(include))
    return {
      missing: `Tracy's client: micromamba create -p ${condaPrefix} -c conda-forge tracy-profiler-client=0.13`,
    };
  const program = path.join(built, 'bench_tracy');
  // The flags of CMake's release build, which made everything else here.
  execFileSync('g++', [
    ...['-std=c++17', '-O3', '-DNDEBUG', '-DTRACY_ENABLE', '-isystem', include, '-o', program],
    ...[path.join(__dirname, '../native/tracy.cc'), path.join(built, 'libbench_gpu.a')],
    ...[
      path.join(lib, 'libTracyClient.so'),
      `-Wl,-rpath,${lib}`,
      '-Wl,--allow-shlib-undefined',
      '-pthread',
      '-ldl',
    ],
  ]);
  const env = { ...process.env, TRACY_PORT: '8086', TRACY_NO_SYS_TRACE: '1', TRACY_NO_INVARIANT_CHECK: '1' };
  const isolated = [...(process.getuid() === 0 ? [] : ['--map-root-user']), '--net'];
  const output = execFileSync('unshare', [...isolated, program, `${BATCH}`, rounds], { env });
  const [zoneNs, aroundDispatchNs] = `${output}`.split(' ').map(Number);
  return { zoneNs, aroundDispatchNs };
};
