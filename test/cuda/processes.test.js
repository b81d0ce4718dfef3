// CUDA beside Vulkan, in children and on several threads.
const { countsOf, traceProgram } = require('../support/cuda/run');
const { runProgram } = require('../support/program');
const { standIn } = require('./support');

function vulkanAndCuda({ require, Device }) {
  const gpu = new Device();
  gpu.run((commands) => commands.dispatch(1));
  gpu.destroy();
  const child = `const cuda = require(process.argv[1]).openCuda(); cuda.spin(1000); cuda.synchronize();`;
  require('node:child_process').execFileSync(process.execPath, [
    '-e',
    child,
    require.resolve('./cuda/driver'),
  ]);
  require('./cuda/driver').openCuda().spin(1000);
}

test.each([
  [[], 1, 2],
  [['--api=cuda'], 0, 2],
  [['--api=vulkan'], 1, 0],
  [['--api', 'CUDA, vulkan'], 1, 2],
  [['--api=webgpu,cuda'], 0, 2],
])(
  'with the flags %j, one trace has %i processes on Vulkan and %i on CUDA',
  async (flags, onVulkan, onCuda) => {
    const run = await traceProgram(vulkanAndCuda, { env: standIn(), flags });
    const pidsOn = (pattern) =>
      new Set(run.zones.filter(({ queue }) => pattern.test(queue)).map(({ pid }) => pid));
    expect([pidsOn(/^graphics/).size, pidsOn(/^stream/).size]).toEqual([onVulkan, onCuda]);
    expect(run).toMatchObject({ status: 0, dropped: 0, warnings: [] });
  },
);

test("the stated cost counts only the tracer's own timestamps, beside CUDA too", async () => {
  const costOf = async (api) =>
    (await (await traceProgram(vulkanAndCuda, { env: standIn(), flags: [api] })).report()).cost;
  const [alone, both] = [await costOf('--api=vulkan'), await costOf('--api=auto')];
  expect(both.timestamps).toBe(alone.timestamps);
  expect(both.message).toContain("leaves out what the driver's own profiling adds");
});

test('a zone holds the work of both APIs', async () => {
  const program = async ({ require, open }) => {
    const { tracer, gpu, finish } = open();
    const cuda = require('./cuda/driver').openCuda();
    tracer.zone('both', () => {
      gpu.run((commands) => commands.dispatch(1));
      cuda.spin(1e6);
    });
    return finish();
  };
  const { zones } = await runProgram(program, { env: standIn() });
  expect(zones.map(({ name, queue }) => `${name} ${queue}`).sort()).toEqual([
    'both graphics 0.0',
    'both stream 7',
  ]);
});

test('threads that share a stream, while another flushes, lose nothing', async () => {
  const program = async ({ require, product, inWorker, sleep }) => {
    const tracer = product.createGpuTracer();
    require('./cuda/driver').openCuda();
    const launcher = ({ require }) => {
      const cuda = require('./cuda/driver').openCuda();
      const [own, number] = [cuda.createStream(), cuda.allocate(8)];
      for (let i = 0; i < 1000; i++) {
        cuda.spin(i % 7, { stream: i % 2 ? own : 0 });
        if (i % 10 === 0) cuda.download(number);
      }
    };
    let isRunning = true;
    void Promise.all([1, 2, 3].map(() => inWorker(launcher).result)).then(() => (isRunning = false));
    const zones = [];
    while (isRunning) zones.push(...(await sleep(1, await tracer.flush())));
    return { zones: [...zones, ...(await tracer.close())], ...tracer.stats() };
  };
  const { zones, ...stats } = await runProgram(program, { env: standIn() });
  expect(countsOf(zones)).toEqual({
    'submit submit': 3300,
    'dispatch spin': 3000,
    'copy Memcpy DtoH (pageable)': 300,
  });
  expect(stats).toMatchObject({ dropped: 0, invalid: 0, warnings: [] });
});

test('streams past the 1,024th borrow queues, in which no work overlaps', async () => {
  const program = async ({ require, product }) => {
    const tracer = product.createGpuTracer();
    const cuda = require('./cuda/driver').openCuda();
    for (let i = 0; i < 1024; i++) cuda.spin(0, { stream: cuda.createStream() });
    await tracer.flush();
    const zones = [];
    for (let round = 0; round < 2; round++) {
      tracer.zone('all', () =>
        [3e8, 2e8, 1e6].forEach((ns) => cuda.spin(ns, { stream: cuda.createStream() })),
      );
      zones.push(...[...(await tracer.flush())].filter(({ kind }) => kind === 'zone'));
    }
    return { zones, ...tracer.stats() };
  };
  const { zones, dropped } = await runProgram(program, { env: standIn() });
  const times = [1_001_500, 200_001_500, 300_001_500];
  expect(zones.map(({ busyNs }) => busyNs).sort((a, b) => a - b)).toEqual(times.flatMap((ns) => [ns, ns]));
  expect([...new Set(zones.map(({ queue }) => queue))]).toEqual(
    Array(3).fill(expect.stringMatching(/^other streams/)),
  );
  expect(dropped).toBe(0);
});

test('a process that drops the variables is named', async () => {
  const program = ({ require }) => {
    const child = `require(process.argv[1]).openCuda().spin(1000); setTimeout(() => {}, 2000);`;
    const args = ['-e', child, require.resolve('./cuda/driver')];
    const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH };
    require('node:child_process').execFileSync(process.execPath, args, { env });
  };
  const { stderr } = await traceProgram(program, { env: standIn(), hasTrace: false });
  expect(stderr).toMatch(/loaded CUDA and was not traced, because whatever started it dropped the variables/);
});
