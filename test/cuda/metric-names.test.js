// NVIDIA's own CUPTI says which of the sampler's metrics each chip has, and that they fit one pass.
const path = require('node:path');
const { GPU_METRICS } = require('../../dist/format/gpu-metrics');
const { NVIDIA_METRICS } = require('../../dist/sources/native/gpu-metrics/nvidia-metrics');
const { root, run, temporaryDirectory } = require('../support/process');
const { driverlessCupti } = require('./folders');

const program = path.join(temporaryDirectory(), 'choose_metrics');

beforeAll(async () => {
  const source = path.join(__dirname, 'stand-in/choose_metrics.cc');
  const compiled = await run('c++', ['-std=c++17', `-I${root}/native`, source, '-ldl', '-o', program]);
  expect(compiled).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  ['GB202', []],
  ['GB100', []],
  ['GH100', []],
  ['AD102', []],
  ['GA102', ['switching']],
  ['GA100', ['switching']],
  ['TU104', ['switching', 'tensorCores']],
])('%s lacks only %j', async (chip, missing) => {
  const wanted = GPU_METRICS.map((metric) => [metric, NVIDIA_METRICS[metric].names]);
  const { status, stdout } = await run(program, [
    driverlessCupti,
    chip,
    ...wanted.map(([, names]) => names.join()),
  ]);
  const chosen = stdout.split('\n');
  expect(status).toBe(0);
  expect(wanted.flatMap(([metric], index) => (chosen[index] ? [] : metric))).toEqual(missing);
});
