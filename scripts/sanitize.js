// Builds the native code with sanitizers, and runs the tests of the simulated driver and of CUDA's stand-in on it:
//
//   node scripts/sanitize.js [address|thread] [TEST_PATTERN...]
//
// Each build lies in a copy of the package, build-NAME, so the tests find it where they always do.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { execFileSync } = require('node:child_process');
const { buildCudaStandIns } = require('./support/cuda-stand-in');
const { attempt, root, run, say } = require('./support/shell');

/** The tests in which the program's threads, the collector and the waiter meet. */
const CONCURRENT = [
  'cli/run/threads',
  'native/vulkan/failures',
  'native/vulkan/layer/(random-programs|simultaneous|threads)',
  'test/tracer/(lifetime|open-zones)',
];
const OTHERS = [
  'native/vulkan/(queries|reuse-with-handles)',
  'native/vulkan/layer/(bound-names|buffers|commands|labels|spirv|submits)',
  'test/tracer/(callbacks|limits|output)',
];

const SANITIZERS = {
  address: {
    flags: 'address,undefined',
    runtime: 'libasan.so',
    tests: [...CONCURRENT, ...OTHERS],
    cudaTests: ['cuda13', 'losses', 'cuda/names', 'ranges'],
  },
  thread: { flags: 'thread', runtime: 'libtsan.so', tests: CONCURRENT, cudaTests: ['processes'] },
};
const TARGETS = [
  'gpu_tracer',
  'gpu_tracer_layer',
  'sim_driver',
  'sim_host_clock',
  'vulkan_client',
  'spirv_fuzz',
  'nvml_stand_in',
];

function check(name, chosen) {
  const { flags, runtime, tests, cudaTests } = SANITIZERS[name];
  const copy = path.join(root, `build-${name}`);
  const build = path.join(copy, 'build');
  say(`building with -fsanitize=${flags}`);
  run('cmake', ['-B', build, `-DGPU_TRACER_SANITIZE=${flags}`, '--log-level=WARNING']);
  run('cmake', ['--build', build, '--parallel', `${os.availableParallelism()}`, '--target', ...TARGETS]);
  for (const entry of ['dist', 'test', 'native', 'package.json', 'jest.config.js']) {
    fs.rmSync(path.join(copy, entry), { recursive: true, force: true });
    fs.cpSync(path.join(root, entry), path.join(copy, entry), { recursive: true });
  }

  // Node has no sanitizer of its own, so the processes that the tests start must load the runtime first.
  const preload = execFileSync('c++', [`-print-file-name=${runtime}`], { encoding: 'utf8' }).trim();
  const env = {
    GPU_TRACER_TEST_PRELOAD: preload,
    // See leaks.supp. For whole stacks of allocations, set ASAN_OPTIONS=malloc_context_size=30:detect_leaks=0.
    // GCC 12's runtime misreads a thread-local block that lies 16 bytes into a page, and its leak check then crashes
    // (google/sanitizers issue 1322). Without the interceptor it still scans those blocks, as the dynamic linker's.
    ASAN_OPTIONS: `malloc_context_size=2:intercept_tls_get_addr=0:${process.env.ASAN_OPTIONS ?? ''}`,
    // Node and the loader are not instrumented, so their calls of memcpy and free would all look like races.
    // Each process waits at exit, so that its other threads can meet what has been destroyed. The default is a second.
    TSAN_OPTIONS: 'ignore_interceptors_accesses=1:atexit_sleep_ms=200',
    UBSAN_OPTIONS: 'print_stacktrace=1',
    LSAN_OPTIONS: `print_suppressions=0:suppressions=${path.join(root, 'test/support/leaks.supp')}`,
  };
  const jest = (patterns, suite) => {
    const args = [require.resolve('jest/bin/jest'), '--ci', '--maxWorkers=100%', ...patterns];
    return attempt(process.execPath, args, { cwd: copy, env: { ...env, GPU_TRACER_SUITE: suite } }) === 0;
  };
  if (chosen.length > 0) return jest(chosen, process.env.GPU_TRACER_SUITE);
  buildCudaStandIns(build);
  return [jest(tests), jest(cudaTests, 'cuda')].every(Boolean);
}

const args = process.argv.slice(2);
const names = Object.hasOwn(SANITIZERS, args[0]) ? [args.shift()] : Object.keys(SANITIZERS);
run('npm', ['run', '--silent', 'build:lib']);
const passed = names.map((name) => check(name, args));
process.exitCode = passed.every(Boolean) ? 0 : 1;
