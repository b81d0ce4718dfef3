// The programs in examples/. matmul.mjs and bandwidth.mjs are run by test/bench, and the addon by test/native/session.
const path = require('node:path');
const { lavapipe, swiftShader, validation, validationErrors } = require('../support/drivers');
const { runNode, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();

/** Runs an example that prints a table with a name and a count, and resolves to the count of each name. */
async function countsOf(args, env) {
  const { status, stdout, stderr } = await runNode(args, { env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining('GpuTracerWarning') });
  expect(validationErrors(stdout)).toEqual([]);
  const rows = stdout.matchAll(/│ +'([^']+)' +│(?: +'\w+' +│)? +(\d+) +│ +[1-9]/g);
  return Object.fromEntries([...rows].map(([, name, count]) => [name, Number(count)]));
}

test('vulkan.mjs times its two fills', async () => {
  const counts = await countsOf('examples/vulkan.mjs', { ...lavapipe(), ...validation() });
  expect(counts).toEqual({ 'fill 1 MiB': 5, 'fill 15 MiB': 5 });
});

test('webgpu.mjs times its kernels and its steps', async () => {
  const counts = await countsOf('examples/webgpu.mjs', swiftShader());
  expect(counts).toMatchObject({ scatter: 1, attract: 20, advance: 20, step: 20 });
});

test('llama.mjs lists ten kernels by name', async () => {
  const model = path.join(directory, 'tiny.gguf');
  await runNode(['examples/clients/make-gguf.mjs', model]);
  const names = Object.keys(await countsOf(['examples/llama.mjs', model], lavapipe()));
  expect(names).toHaveLength(10);
  expect(names).toContainEqual(expect.stringMatching(/^mul_mat_vec/));
  // A kernel whose name was not found is called after its hash or its entry point.
  expect(names.filter((name) => /^(main|shader_|\()/.test(name))).toEqual([]);
});
