// Checks an installed package: `node try-package.mjs`, copied into a project that has gpu-tracer and webgpu. It traces
// itself as a WebGPU program, by the platform's default source and by WebGPU's own queries.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const DISPATCHES = 5;

/** Prints whether the adapter has timestamps. That of a virtual Mac may not. */
async function dispatch() {
  const { create } = await import('webgpu');
  globalThis.gpu = create([]);
  const adapter = await globalThis.gpu.requestAdapter();
  assert(adapter, 'WebGPU has no adapter on this machine');
  const device = await adapter.requestDevice();
  const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn tried() {}' });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  for (let i = 0; i < DISPATCHES; i++) {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.dispatchWorkgroups(1);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
  }
  console.log(adapter.features.has('timestamp-query'));
  device.destroy();
}

function trace(api) {
  const manifest = createRequire(import.meta.url).resolve('gpu-tracer/package.json');
  const main = join(dirname(manifest), 'dist/cli/main.js');
  const cli = (...args) =>
    execFileSync(process.execPath, [main, ...args], {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    });
  const program = [process.execPath, fileURLToPath(import.meta.url), 'dispatch'];
  const hasTimestamps = cli('run', '--cpu', '--api', api, '-o', `${api}.gputrace`, '--', ...program).includes(
    'true',
  );
  const { zones, complete, warnings } = JSON.parse(cli('report', `${api}.gputrace`, '--format', 'json'));
  assert(complete, 'the trace is incomplete');
  if (hasTimestamps) assert.equal(zones.find(({ name }) => name === 'tried')?.count, DISPATCHES);
  else assert.match(warnings.join(), /timestamp-query/);
}

if (process.argv[2] === 'dispatch') await dispatch();
else ['auto', 'webgpu'].forEach(trace);
