const fs = require('node:fs');
const path = require('node:path');
const { condaLavapipe } = require('../support/drivers');
const { keepsPromises } = require('../support/promises/suite');
const { newFolder, traceRun } = require('../support/run/run');

const installed = (file) => path.join(__dirname, 'programs/node_modules', file);
const BUN = installed('@oven/bun-linux-x64/bin/bun');

describe('Deno', () =>
  keepsPromises({
    title: 'Queries in Deno',
    gpu: 'deno',
    api: 'auto',
    runtime: [installed('@deno/linux-x64-glibc/deno'), 'run', '-A', '--no-lock'],
    env: () => ({ ...condaLavapipe(), DENO_NO_UPDATE_CHECK: '1' }),
  }));

describe('bun-webgpu', () =>
  keepsPromises({
    title: 'Queries in bun-webgpu',
    gpu: 'bun-webgpu',
    api: 'auto',
    runtime: [BUN],
    env: condaLavapipe,
  }));

test('a WebGPU that a program installs as navigator.gpu has its labels, and times that are not rounded', async () => {
  const program = path.join(newFolder(), 'labels.mjs');
  const gpus = JSON.stringify(require.resolve('../support/promises/gpus.mjs'));
  fs.writeFileSync(
    program,
    `const gpu = await (await import(${gpus})).GPUS['bun-webgpu'].open();
    gpu.runLabelled(['blur', 'sharpen']);
    await gpu.idle();`,
  );
  const run = await traceRun([BUN, program], { env: condaLavapipe() });
  const { dispatches, warnings } = await run.read();
  expect([dispatches.map(({ name, enclosing }) => `${name} in ${enclosing}`), warnings]).toEqual([
    ['work in blur', 'work in sharpen'],
    [],
  ]);
});
