// Which CUPTI is loaded, and what the user is told when CUDA cannot be traced.
const fs = require('node:fs');
const path = require('node:path');
const { traceProgram } = require('../support/cuda/run');
const { driver } = require('../support/drivers');
const { runCli } = require('../support/process');
const { runProgram } = require('../support/program');
const { newFolder } = require('../support/run/run');
const { simulated } = require('../support/simulated/driver');
const { cudaToolkit, standInFolder } = require('./folders');
const { cuptiOf, standIn } = require('./support');

/** Loads `libraries`, and then adds 1 on the GPU. */
function addOne({ require }, libraries = []) {
  globalThis.loaded = libraries.map((library) => require('koffi').load(library));
  const cuda = require('./cuda/driver').openCuda();
  const number = cuda.allocate(4);
  cuda.upload(number, Uint32Array.of(41));
  cuda.add(number);
  const cupti = process.report.getReport().sharedObjects.filter((file) => file.includes('libcupti'));
  return { sum: cuda.download(number)[0], cupti: cupti.map((file) => require('node:path').normalize(file)) };
}

/** Copies a library to `file` in a new folder, and returns its path. */
function copyOf(library, file, folder = newFolder()) {
  fs.cpSync(library, path.join(folder, file));
  return path.join(folder, file);
}

/** A machine whose GPU has a tenth of that compute capability. */
const onGpu = (capability, hasNvml = true) => ({
  ...standIn(),
  CUDA_STAND_IN_CAPABILITY: `${capability}`,
  LD_LIBRARY_PATH: [standInFolder(13), ...(hasNvml ? [`${standInFolder(13)}/nvml`] : [])].join(':'),
});

describe('the CUPTI that is loaded is', () => {
  async function expectLoaded(cupti, env, libraries) {
    const run = await traceProgram(addOne, { env, args: libraries });
    expect(run.value).toEqual({ sum: 42, cupti: [cupti] });
    expect(run.named('add<int, 1>')).toHaveLength(1);
  }

  test('the one in the process, before any other', async () => {
    const own = copyOf(cuptiOf(13), 'libcupti.so.13');
    await expectLoaded(own, { ...standIn(), GPU_TRACER_CUPTI: cuptiOf(13) }, [own]);
  });

  test('the one that GPU_TRACER_CUPTI names', async () => {
    const chosen = copyOf(cuptiOf(13), 'my tools/libcupti.so');
    await expectLoaded(chosen, { ...standIn(), GPU_TRACER_CUPTI: chosen });
  });

  test.each([
    ['a toolkit', 'lib64', 'lib64'],
    ['an older toolkit', 'lib64', 'extras/CUPTI/lib64'],
    ["Python's packages", 'nvidia/cuda_runtime/lib', 'nvidia/cuda_cupti/lib'],
  ])(
    "that of the program's runtime in %s, although the driver and CUDA_HOME are newer",
    async (_, ofRuntime, ofCupti) => {
      const folder = newFolder();
      const runtime = copyOf(`${standInFolder(12)}/libranges.so`, `${ofRuntime}/libcudart.so.12`, folder);
      await expectLoaded(copyOf(cuptiOf(12), `${ofCupti}/libcupti.so.12`, folder), standIn(13), [runtime]);
    },
  );

  test('that of the nvcc on the PATH', async () => {
    const folder = newFolder();
    const nvcc = copyOf(__filename, 'bin/nvcc', folder);
    const env = { ...standIn(), CUDA_HOME: '', PATH: path.dirname(nvcc) };
    await expectLoaded(copyOf(cuptiOf(13), 'lib64/libcupti.so.13', folder), env);
  });

  test.each([
    ['NVML names the GPU', true],
    ['CUPTI refuses it', false],
  ])('the next, if the first is too old for the GPU and %s', async (_, hasNvml) => {
    const runtime = copyOf(`${standInFolder(12)}/libranges.so`, 'libcudart.so.12');
    const old = copyOf(cuptiOf(12), 'libcupti.so.12', path.dirname(runtime));
    const run = await traceProgram(addOne, { env: onGpu(120, hasNvml), args: [runtime] });
    expect(run.value).toEqual({ sum: 42, cupti: [...(hasNvml ? [] : [old]), cuptiOf(13)] });
    expect(run.named('add<int, 1>')).toHaveLength(1);
  });

  test('the next, if the first is too new for the GPU', async () => {
    await expectLoaded(cuptiOf(12), { ...onGpu(70), CUDA_PATH: standIn(12).CUDA_HOME });
  });

  test('no newer than the driver', async () => {
    const env = { ...standIn(12), CUDA_PATH: standIn(12).CUDA_HOME, CUDA_HOME: standIn(13).CUDA_HOME };
    await expectLoaded(cuptiOf(12), env);
  });
});

describe.each([
  [
    'there is no CUPTI for the driver',
    () => ({ ...standIn(12), CUDA_HOME: '' }),
    /was not found. Install it with/,
  ],
  [
    'the chosen file is missing',
    () => ({ ...standIn(), GPU_TRACER_CUPTI: '/none.so' }),
    /cannot be loaded \(.none/,
  ],
  [
    'the chosen file is no CUPTI',
    () => ({ ...standIn(), GPU_TRACER_CUPTI: `${standInFolder(13)}/libranges.so` }),
    /is not a working CUPTI/,
  ],
  ['CUPTI is too old', () => standIn(13, { VERSION: 17 }), /from before CUDA 12.*Use a newer CUDA/],
  [
    'CUPTI is too old for the GPU',
    () => ({ ...onGpu(120), GPU_TRACER_CUPTI: cuptiOf(12) }),
    /does not support GPUs of compute capability 12.0. Install the CUPTI of a CUDA release that supports it/,
  ],
  [
    'CUPTI refuses the GPU',
    () => ({ ...onGpu(120, false), GPU_TRACER_CUPTI: cuptiOf(12) }),
    /does not support this GPU. Install the CUPTI/,
  ],
  ['CUPTI is too new', () => standIn(13, { VERSION: 140000 }), /from CUDA 14.*layout.*Upgrade gpu-tracer/],
  [
    'the driver is too old',
    () => ({ ...standIn(), CUDA_STAND_IN_VERSION: '11080' }),
    /only CUDA 11.8. Update/,
  ],
  [
    "NVIDIA's own CUPTI 13 meets a driver for 12",
    () => ({ ...standIn(12), GPU_TRACER_CUPTI: `${cudaToolkit(13)}/lib/libcupti.so.13` }),
    /does not work with this driver, which is for CUDA 12.4. Update the driver/,
  ],
  [
    "NVIDIA's own CUPTI 12 cannot use the driver",
    () => ({ ...standIn(12), GPU_TRACER_CUPTI: `${cudaToolkit(12)}/lib/libcupti.so.12` }),
    /does not work with this driver/,
  ],
  [
    'another profiler has subscribed',
    () => standIn(13, { SUBSCRIBE: 39 }),
    /another profiler.*without the other/,
  ],
  [
    'another tool is injected',
    () => ({ ...standIn(), CUDA_INJECTION64_PATH: '/opt/tool/libInjection.so' }),
    /names another tool's library, .opt.tool.libInjection.so. Unset it/,
  ],
  ['the user may not profile', () => standIn(13, { ENABLE: 35 }), /Run as root, or .*RestrictProfiling/],
  ['CUPTI fails otherwise', () => standIn(13, { ENABLE: 27 }), /failed with CUPTI_ERROR_NOT_SUPPORTED/],
])('%s', (_, environment, cause) => {
  test('the program runs on, and the summary says why', async () => {
    const { status, value, stderr } = await traceProgram(addOne, { env: environment(), hasTrace: false });
    expect([status, value.sum]).toEqual([0, 42]);
    expect(stderr).toMatch(/CUDA is not traced, because/);
    expect(stderr).toMatch(cause);
  });
});

test('a tracer says why too, even the second in a process', async () => {
  const program = async ({ require, product }) => {
    await product.createGpuTracer().close();
    const first = product.createGpuTracer();
    require('./cuda/driver').openCuda().spin(1000);
    const tracers = [first, product.createGpuTracer()];
    for (const tracer of tracers) await tracer.close();
    return tracers.map((tracer) => tracer.stats().warnings[0]);
  };
  expect(await runProgram(program, { env: standIn(13, { SUBSCRIBE: 39 }) })).toEqual(
    Array(2).fill(expect.stringMatching(/^CUDA is not traced, because another profiler/)),
  );
});

describe('doctor', () => {
  async function doctor(env) {
    const { status, stdout } = await runCli(['doctor', '--json'], { env: { ...simulated(), ...env } });
    return { status, ...JSON.parse(stdout) };
  }

  test('times a fill, and names the CUPTI', async () => {
    const cuda = { device: 'Stand-in GPU', cupti: cuptiOf(13), gpuNs: 1500 };
    expect(await doctor(standIn())).toMatchObject({ status: 0, cuda, problems: [] });
    const { stdout } = await runCli(['doctor'], { env: { ...simulated(), ...standIn() } });
    expect(stdout).toMatch(/CUDA on Stand-in GPU\n.*libcupti.so.13.* 1.50 µs/);
  });

  test('is content with CUDA alone', async () => {
    expect(await doctor({ ...standIn(), ...driver('missing.json') })).toMatchObject({
      status: 0,
      notes: expect.arrayContaining([
        expect.stringMatching(/^Only CUDA can be traced here. No Vulkan driver/),
      ]),
    });
  });

  test.each([
    [{ SUBSCRIBE: 39 }, /another profiler/],
    [{ ENABLE: 35 }, /Run as root/],
    [{ VERSION: 140000 }, /Upgrade gpu-tracer/],
  ])('gives the remedy for %j', async (faults, remedy) => {
    const notes = expect.arrayContaining([expect.stringMatching(remedy)]);
    expect(await doctor(standIn(13, faults))).toMatchObject({ status: 0, cuda: null, notes });
  });
});

describe('what is paid', () => {
  test('a program that loads the driver and never starts it gets no CUPTI', async () => {
    const program = ({ require, product }) => {
      globalThis.driver = require('koffi').load('libcuda.so.1');
      product.createGpuTracer();
      return process.report.getReport().sharedObjects.filter((file) => /libcu(da|pti)\./.test(file));
    };
    const { value } = await traceProgram(program, { env: standIn(), hasTrace: false });
    expect(value).toEqual([expect.stringContaining('libcuda.so')]);
  });

  test('nor does a child that only inherits the variables of a tracer', async () => {
    const core = path.join(__dirname, '../../build/Release/gpu_tracer_layer.so');
    const env = { ...standIn(), CUDA_INJECTION64_PATH: core };
    expect(await runProgram(addOne, { env })).toEqual({ sum: 42, cupti: [] });
  });

  test.each([
    ['GPU_TRACER_CUPTI=off', { GPU_TRACER_CUPTI: 'off' }, []],
    ['--api vulkan', {}, ['--api=vulkan']],
  ])('with %s, not even a tracer in the program loads CUPTI', async (_, env, flags) => {
    const program = `(context) => (context.product.createGpuTracer(), (${addOne})(context))`;
    const { value } = await traceProgram(program, { env: { ...standIn(), ...env }, flags, hasTrace: false });
    expect(value).toEqual({ sum: 42, cupti: [] });
  });

  test('nothing stays on after the last tracer has closed', async () => {
    const program = async ({ require, product, sleep }) => {
      const tracer = product.createGpuTracer();
      require('./cuda/driver').openCuda().spin(1000);
      const countEnabled = require('koffi').load('libcupti.so.13').func('int standInCountEnabled()');
      const whileOpen = countEnabled();
      await tracer.close();
      while (countEnabled() > 0) await sleep(5);
      return whileOpen;
    };
    expect(await runProgram(program, { env: standIn() })).toBeGreaterThan(0);
  });
});
