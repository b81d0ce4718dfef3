// The untimed steps, the cache flush and the probe through Dawn, on whichever driver is given.
const path = require('node:path');
const { validationErrors } = require('./drivers');
const { runNode } = require('./process');

/** Resolves to the result of a scenario of bench-webgpu.mjs, which must have caused no error in WebGPU or Vulkan. */
async function runBenchScenario(name, env) {
  const { status, stdout, stderr } = await runNode([path.join(__dirname, 'bench-webgpu.mjs'), name], { env });
  expect({ status, stderr }).toMatchObject({ status: 0 });
  const { result, errors } = JSON.parse(/^result: (.*)/m.exec(stdout)[1]);
  expect([...errors, ...validationErrors(stdout)]).toEqual([]);
  return result;
}

/** `environment()` returns the variables that select the driver. */
function benchWebGpuSuite(environment) {
  test('an upload in setup or teardown is not sent with the measured submit', async () => {
    const kinds = {
      iteration: expect.arrayContaining(['copy']),
      setup: ['dispatch'],
      teardown: ['dispatch'],
    };
    expect(await runBenchScenario('uploads', environment())).toEqual({
      writeBuffer: kinds,
      writeTexture: kinds,
      mappedAtCreation: kinds,
    });
  });

  test('the probe and the cache flush run within the default limits, and stay out of the zones', async () => {
    const { measurement, peak } = await runBenchScenario('coldAndPeak', environment());
    const { device, ...rates } = peak;
    expect(Math.min(rates.gbPerSecond, rates.gflops)).toBeGreaterThan(0);
    expect(measurement).toMatchObject({ device, peak: rates, coldCache: true });
    expect(measurement.zones.filter(({ kind }) => kind === 'dispatch')).toMatchObject([{ name: 'negate' }]);
  });

  test('the probe refuses a device that has been destroyed', async () => {
    expect(await runBenchScenario('destroyed', environment())).toBe('ERR_NO_GPU_WORK');
  });
}

module.exports = { benchWebGpuSuite, runBenchScenario };
