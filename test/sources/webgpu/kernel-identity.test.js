// One program on Dawn, traced by the Vulkan layer and by WebGPU's own queries. Its kernels must be the same in both.
const path = require('node:path');
const { swiftShader } = require('../../support/drivers');
const { runCli, temporaryDirectory } = require('../../support/process');
const { readRows } = require('../../support/trace-rows');
const { MAIN, programVariable } = require('../../support/webgpu-queries/run');

const directory = temporaryDirectory();

async function program({ gpu, openDevice }) {
  const { device, layout, kernel, run, submit, draw, triangle } = await openDevice(gpu);
  const descriptor = (code, stage) => ({
    layout,
    compute: { module: device.createShaderModule({ code }), ...stage },
  });
  const scaled = `
    override scale = 1u;
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(1) fn main() { data[0] *= scale; }`;
  const relabelled = kernel('before', { rounds: 1 });
  const pipelines = [
    relabelled,
    kernel('', { rounds: 2 }),
    kernel('twin', { rounds: 2 }),
    kernel('', { rounds: 3, moduleLabel: 'module' }),
    kernel('', { rounds: 4, entry: 'entry' }),
    await device.createComputePipelineAsync(descriptor(scaled, { constants: { scale: 2 } })),
    device.createComputePipeline(descriptor(scaled, { constants: { scale: 3 } })),
    // Only its WGSL differs from the one before, and not its SPIR-V.
    device.createComputePipeline(descriptor(`${scaled} // again`, { constants: { scale: 3 } })),
  ];
  run(...pipelines);
  relabelled.label = 'after';
  run(...pipelines);
  submit((encoder) => draw(encoder, triangle()));
  await device.queue.onSubmittedWorkDone();
}

async function trace(api) {
  const file = path.join(directory, `${api}.gputrace`);
  const env = { ...swiftShader(), ...programVariable(program, { importsProduct: false }) };
  const ended = await runCli(['run', '-o', file, '--api', api, '--', process.execPath, MAIN], { env });
  expect(ended).toMatchObject({ status: 0 });
  const { ofKind } = await readRows(file);
  return { file, work: [...ofKind('dispatch'), ...ofKind('renderPass')] };
}

let layer, queries;
beforeAll(async () => {
  [layer, queries] = [await trace('vulkan'), await trace('webgpu')];
});

test('each piece of work has the same name and kernel by both sources', () => {
  const listOf = ({ work }) =>
    work.map(({ name, kernel }) => [name, kernel.identity, kernel.attributes.get('entryPoint')]);
  expect(listOf(layer)).toEqual(listOf(queries));
  const hash = expect.stringMatching(/^shader_[0-9a-f]{8}$/);
  const rest = [hash, 'twin', 'module', 'entry', hash, hash, hash];
  expect(layer.work.map(({ name }) => name)).toEqual(['before', ...rest, 'after', ...rest, 'corner/paint']);
  const identities = layer.work.map(({ kernel }) => kernel.identity);
  const firstUses = [0, 1, 1, 3, 4, 5, 6, 7];
  expect(identities.map((each) => identities.indexOf(each))).toEqual([...firstUses, ...firstUses, 16]);
});

test('by the layer, each kernel keeps what is known of its SPIR-V', () => {
  const facts = layer.work.map(({ kernel }) => Object.fromEntries(kernel.attributes));
  const known = { compileNs: expect.any(Number), spirvIdentity: expect.stringMatching(/^[0-9a-f]{16}$/) };
  expect(facts).toMatchObject(facts.map(() => known));
  expect(facts[7].spirvIdentity).toBe(facts[6].spirvIdentity);
  expect(facts[5].spirvIdentity).not.toBe(facts[6].spirvIdentity);
});

test('diff pairs every kernel of the two traces by its name', async () => {
  const { stdout } = await runCli(['diff', layer.file, queries.file, '--format', 'json']);
  const rows = JSON.parse(stdout).changes.filter(({ kind }) => kind === 'dispatch' || kind === 'renderPass');
  expect(rows.map(({ name }) => name).sort()).toEqual(
    [...new Set(layer.work.map(({ name }) => name))].sort(),
  );
  expect(rows.filter(({ before, after, pairedBy }) => !before || !after || pairedBy)).toEqual([]);
});
