// What the layer records of each pipeline: its identity, and what its code and its driver say of it.
const fs = require('node:fs');
const path = require('node:path');
const { temporaryDirectory } = require('../../../support/process');
const { runProgram } = require('../../../support/program');
const { readRows } = require('../../../support/trace-rows');
const { CHUNK_HEADER_BYTES, recordsOf } = require('../../../decode/sample');

const directory = temporaryDirectory();
let traces = 0;

/** Dispatches each shader, and returns the trace's path. */
async function trace(shaders, { detail = 'dispatch', rounds = 1, driver } = {}) {
  const output = path.join(directory, `${traces++}.gputrace`);
  await runProgram(
    async ({ open, require }, { shaders, output, detail, rounds }) => {
      const { emptyShader } = require('./vulkan/spirv');
      const { gpu, tracer, finish } = open({ detail, output });
      const pipelines = shaders.map((shader) => gpu.resources.computePipeline(emptyShader(shader), shader));
      for (let round = 0; round < rounds; round++) {
        gpu.run((commands) =>
          pipelines.forEach((pipeline) =>
            commands.command('BindPipeline', 1, pipeline).command('Dispatch', 10, 1, 1),
          ),
        );
        if (round % 10 === 0) await tracer.flush();
      }
      await finish();
    },
    { args: { shaders, output, detail, rounds }, driver },
  );
  return output;
}

const dispatchesOf = async (...args) => (await readRows(await trace(...args))).ofKind('dispatch');
const STEPS = [
  { name: 'step', localSize: 64 },
  { name: 'step', localSize: 8 },
  { name: 'step', localSize: 64 },
];

test('kernels with one name are told apart by their code, alike in every run', async () => {
  const [first, second] = await Promise.all([dispatchesOf(STEPS), dispatchesOf(STEPS.slice(1))]);
  const [large, small, again] = first.map(({ kernel }) => kernel.identity);
  expect(first.map(({ name }) => name)).toEqual(['step', 'step', 'step']);
  expect(small).not.toBe(large);
  expect(again).toBe(large);
  expect(second.map(({ kernel }) => kernel.identity)).toEqual([small, large]);
});

test('they are one name in the zone between two barriers', async () => {
  const { ofKind } = await readRows(
    await trace(
      [...STEPS, { name: 'step', localSize: 2 }, { name: 'step', localSize: 4 }, { name: 'other' }],
      { detail: 'barrier' },
    ),
  );
  expect(ofKind('barrier').map(({ name }) => name)).toEqual(['step + other']);
});

test.each([
  ['another vendor', 0, 2 ** 36 + 16],
  ['NVIDIA, without its stray bit', 0x10de, 16],
])(
  "a kernel has its entry point, workgroup size, compile time and the driver's statistics, on %s",
  async (_, vendor, bytes) => {
    const [{ kernel }] = await dispatchesOf([STEPS[0]], { driver: { vendor } });
    expect(Object.fromEntries(kernel.attributes)).toEqual({
      entryPoint: 'step',
      workgroupSize: '64,1,1',
      compileNs: expect.any(Number),
      'statistic:Register Count': 24,
      'description:Register Count': 'Registers for each thread',
      'statistic:Local Memory Size': bytes,
      'description:Local Memory Size': 'Bytes for each thread',
    });
  },
);

test.each(['_start', 'dawn_entry_point_4f3a9c'])('%s counts as no name', async (entryPoint) => {
  const [{ name, kernel }] = await dispatchesOf([{ entryPoint, name: entryPoint }]);
  expect(name).toMatch(/^shader_[0-9a-f]{8}$/);
  expect(kernel.attributes.has('entryPoint')).toBe(false);
});

test('a reader that begins at a later segment still knows the kernels', async () => {
  const file = await trace(STEPS, { rounds: 200 });
  const bytes = fs.readFileSync(file);
  const segments = recordsOf(bytes).filter(({ type }) => type === 16);
  fs.writeFileSync(file, bytes.subarray(segments[0].from - CHUNK_HEADER_BYTES));
  const { ofKind, warnings } = await readRows(file);
  expect(warnings).toEqual([expect.stringContaining('only the newest')]);
  expect(new Set(ofKind('dispatch').map(({ kernel }) => kernel.attributes.get('workgroupSize')))).toEqual(
    new Set(['64,1,1', '8,1,1']),
  );
});
