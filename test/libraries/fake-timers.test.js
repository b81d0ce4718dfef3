// Benchmarks under the fake timers of the real vitest and jest.
const path = require('node:path');
const { createProject } = require('../docs/support/project');
const { root, runNode, temporaryDirectory } = require('../support/process');
const { simulated } = require('../support/simulated/driver');

const directory = temporaryDirectory();
const VITEST = [path.join(__dirname, 'programs/node_modules/vitest4/vitest.mjs'), '--run', '--globals'];

/** `fakes` is `vi` or `jest`. The package is loaded when the clocks are already fake. */
const testFile = (fakes) => `
  test('measures', async () => {
    ${fakes}.useFakeTimers();
    const { createGpuTracer } = require('gpu-tracer');
    const { gpuTimed, measure } = require('gpu-tracer/bench');
    const { Device } = require(${JSON.stringify(path.join(root, 'test/support/vulkan'))});
    const tracer = createGpuTracer();
    const gpu = new Device();
    const work = () => gpu.run((commands) => commands.dispatch(250_000));
    const { medianNs, hostNs } = await measure(tracer, 'work', work, { maxTimeMs: 100 });
    const { overriddenDuration, overriddenIterationCost } = await gpuTimed(tracer, work)();
    expect([medianNs, overriddenDuration]).toEqual([250_000, 0.25]);
    expect(Math.min(hostNs, overriddenIterationCost)).toBeGreaterThan(0);
    await tracer.close();
    gpu.destroy();
  }, 60_000);`;

test.each([
  ['vi', VITEST],
  ['jest', [require.resolve('jest/bin/jest'), '--config={"transform":{}}']],
])('a measurement ends, and has its times, under %s.useFakeTimers()', async (fakes, command) => {
  const { folder: cwd, write } = createProject(directory);
  write('clock.test.js', testFile(fakes));
  const env = { ...simulated({ keepRuns: false }), NO_COLOR: '1' };
  const { status, stdout, stderr } = await runNode([...command, 'clock.test.js'], { cwd, env });
  expect([status, stdout + stderr]).toEqual([0, expect.stringContaining('1 passed')]);
});

test.each(['{}', '{ webgpu: gpu }'])(
  'so does one of WebGPU under vitest, with the options %s',
  async (options) => {
    const project = createProject(directory);
    project.write(
      'clock.test.js',
      `test('measures', async () => {
      const gpu = (globalThis.gpu = (await import('webgpu')).create(['disable-dawn-features=timestamp_quantization']));
      const tracer = require('gpu-tracer').createGpuTracer(${options});
      const device = await (await gpu.requestAdapter()).requestDevice();
      const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn tiny() {}' });
      const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
      async function work() {
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.dispatchWorkgroups(64);
        pass.end();
        device.queue.submit([encoder.finish()]);
        await device.queue.onSubmittedWorkDone();
      }
      vi.useFakeTimers();
      const fake = setImmediate;
      const { medianNs } = await require('gpu-tracer/bench').measure(tracer, 'work', work, { maxTimeMs: 100 });
      expect([medianNs > 0, setImmediate]).toEqual([true, fake]);
      vi.useRealTimers();
      await tracer.close();
      device.destroy();
    }, 60_000);`,
    );
    const { status, stdout, stderr } = await project.run('node', ...VITEST, 'clock.test.js');
    expect([status, stdout + stderr]).toEqual([0, expect.stringContaining('1 passed')]);
  },
);
