// jest gives each test file its own copy of this package, but only one copy of Dawn to all the files of a process.
const fs = require('node:fs');
const path = require('node:path');
const { openTrace } = require('../../..');
const { swiftShader } = require('../../support/drivers');
const { root, runNode, temporaryDirectory } = require('../../support/process');

const directory = temporaryDirectory();
const FILES = ['first', 'second', 'third'];

/** It is sent as source text, and runs in each test file. */
async function traceOneRequest(root, output, usesQueries) {
  const { create } = await import(`${root}/examples/node_modules/webgpu/index.js`);
  const gpu = (globalThis.gpu = create([]));
  const tracer = require(root).createGpuTracer({ output, stacks: true, ...(usesQueries && { webgpu: gpu }) });
  const device = await (await gpu.requestAdapter()).requestDevice();
  const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn blur() {}' });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  await tracer.zone('request', async () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass({ label: 'filters' });
    pass.setPipeline(pipeline);
    pass.dispatchWorkgroups(1);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
  });
  await tracer.close();
  device.destroy();
}

test.each([
  ['the layer', false],
  ['queries', true],
])('with %s, each test file of a process has each of its calls and labels once', async (_, usesQueries) => {
  const cwd = fs.mkdtempSync(path.join(directory, 'project-'));
  fs.writeFileSync(path.join(cwd, 'package.json'), '{ "jest": { "transform": {} } }');
  for (const name of FILES) {
    const args = JSON.stringify([root, `${name}.gputrace`, usesQueries]);
    fs.writeFileSync(
      path.join(cwd, `${name}.test.js`),
      `test('traces', () => (${traceOneRequest})(...${args}), 60_000);`,
    );
  }
  const { status, stderr } = await runNode(
    ['--experimental-vm-modules', require.resolve('jest/bin/jest'), '--runInBand', '--forceExit'],
    { cwd, env: swiftShader() },
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining('3 passed')]);

  for (const name of FILES) {
    const trace = await openTrace(path.join(cwd, `${name}.gputrace`));
    const countsOf = async (table) =>
      Object.fromEntries(
        (await trace.group(table, { by: 'name' })).map(({ keys, count }) => [keys[0], count]),
      );
    expect(await countsOf('hostSpans')).toMatchObject({ createShaderModule: 1, onSubmittedWorkDone: 1 });
    expect(await countsOf('zones')).toMatchObject({ request: 1, filters: 1, blur: 1 });
    for await (const { stack } of trace.rows('zones', { filter: 'blur' }))
      expect(stack[0].file).toContain(`${name}.test.js`);
  }
});
