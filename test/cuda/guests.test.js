// A profiler inside the program, such as torch.profiler, works beside the tracer.
const path = require('node:path');
const { countsOf, traceProgram } = require('../support/cuda/run');
const { runProgram } = require('../support/program');
const { standInFolder } = require('./folders');
const { standIn } = require('./support');

const profilerOf = (major) => path.join(standInFolder(major), 'libprofiler.so');

/** Profiles twice, with work before, between and after. */
function profileTwice({ require }, { library, when }) {
  const early = when === 'before' && require('koffi').load(library);
  const cuda = require('./cuda/driver').openCuda();
  const profiler = early || require('koffi').load(library);
  const number = cuda.allocate(4);
  const profiles = [];
  for (let round = 0; round < 2; round++) {
    cuda.spin(9e6);
    const result = profiler.func('int start()')();
    for (const ns of [1e6, 2e6, 3e6]) cuda.spin(ns);
    cuda.fill(number, 4);
    cuda.synchronize();
    profiles.push([result, ...profiler.func('str stop()')().trim().split('\n')]);
  }
  profiler.func('int finalize()')();
  cuda.spin(9e6);
  cuda.synchronize();
  return profiles;
}

const PROFILE = [0, 'call', 'call', 'call', '1000 us', '2000 us', '3000 us'];

test.each([
  [13, 'before'],
  [13, 'after'],
  [12, 'before'],
])(
  'with CUPTI %i, one that is loaded %s CUDA starts sees its own part, and the tracer all',
  async (major, when) => {
    const run = await traceProgram(profileTwice, {
      env: standIn(major),
      args: { library: profilerOf(major), when },
    });
    expect(run).toMatchObject({ value: [PROFILE, PROFILE], status: 0, dropped: 0, warnings: [] });
    expect(countsOf(run.zones)).toEqual({ 'submit submit': 11, 'dispatch spin': 9, 'copy Memset': 2 });
  },
);

test('it goes on after the last tracer has closed, and a later tracer gets none of its work', async () => {
  const program = async ({ require, product, sleep }, library) => {
    const first = product.createGpuTracer();
    const cuda = require('./cuda/driver').openCuda();
    const profiler = require('koffi').load(library);
    const result = profiler.func('int start()')();
    cuda.spin(1e6);
    await first.close();
    await sleep(50);
    cuda.spin(2e6);
    const second = product.createGpuTracer();
    cuda.spin(3e6);
    const { length, dropped } = await second.close();
    return { length, dropped, profile: [result, ...profiler.func('str stop()')().trim().split('\n')] };
  };
  expect(await runProgram(program, { env: standIn(), args: profilerOf(13) })).toEqual({
    length: 2,
    dropped: 0,
    profile: PROFILE,
  });
});
