// Tracy's own client, which conda-forge has as tracy-profiler-client, as a baseline that takes turns with ours.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { condaPrefix } = require('../test/support/drivers');
const { startTurns } = require('./turns');

const built = path.join(__dirname, '../build/Release');
const program = path.join(built, 'bench_tracy');
const [include, lib] = ['include/tracy', 'lib'].map((folder) => path.join(condaPrefix, folder));

/** Returns what is missing, if it cannot be built. */
function buildTracy() {
  if (!fs.existsSync(include))
    return `Tracy's client: micromamba create -p ${condaPrefix} -c conda-forge tracy-profiler-client=0.13`;
  // The flags of CMake's release build, which made everything else here.
  execFileSync('g++', [
    ...['-std=c++17', '-O3', '-DNDEBUG', '-DTRACY_ENABLE', '-isystem', include, '-o', program],
    ...[path.join(__dirname, 'native/tracy.cc'), path.join(built, 'libbench_gpu.a')],
    ...[
      path.join(lib, 'libTracyClient.so'),
      `-Wl,-rpath,${lib}`,
      '-Wl,--allow-shlib-undefined',
      '-pthread',
      '-ldl',
    ],
  ]);
  return undefined;
}

/**
 * Gives a trial for interleave(), named tracyNs: the host time of a zone that is 'empty', or around a 'dispatch'. There
 * is none without the client. Call it before the layer is turned on.
 */
function tracyTrial(what, zones) {
  if (!fs.existsSync(include)) return { trials: {}, end() {} };
  const env = { ...process.env, TRACY_PORT: '8086', TRACY_NO_SYS_TRACE: '1', TRACY_NO_INVARIANT_CHECK: '1' };
  const isolated = [...(process.getuid() === 0 ? [] : ['--map-root-user']), '--net'];
  const { turn, end } = startTurns('unshare', [...isolated, program, `${zones}`], env);
  return { trials: { tracyNs: () => turn(what) }, end };
}

module.exports = { buildTracy, tracyTrial };
