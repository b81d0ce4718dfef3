// What the tracer costs when it has nothing to do, and on disk.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout } = require('node:timers/promises');
const { createGpuTracer } = require('../..');
const { BATCH, Gpu, elapsedNs, expectZones, interleave, median } = require('../support');

const CALLS = 5e6;

function disabled() {
  const tracer = createGpuTracer({ enabled: false });
  const nothing = { call() {} };
  return interleave(
    {
      emptyNs: () =>
        elapsedNs(() => {
          for (let i = 0; i < CALLS; i++) nothing.call();
        }) / CALLS,
      disabledNs: () =>
        elapsedNs(() => {
          for (let i = 0; i < CALLS; i++) tracer.endZone(tracer.beginZone('zone'));
        }) / CALLS,
    },
    0.5,
  );
}

function importMs() {
  const program = `const start = performance.now(); await import('gpu-tracer'); console.log(performance.now() - start);`;
  const once = () =>
    execFileSync(process.execPath, ['--input-type=module', '-e', program], { cwd: __dirname });
  return median(Array.from({ length: 9 }, () => Number(once())));
}

/** The share of a core that the whole process takes while it sleeps. */
async function idleShare() {
  await setTimeout(500);
  const [before, seconds] = [process.cpuUsage(), 3];
  await setTimeout(1000 * seconds);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6 / seconds;
}

module.exports = async (scratch) => {
  const figures = { ...(await disabled()), importMs: importMs() };
  const loaded = process.report.getReport().sharedObjects.some((file) => file.endsWith('gpu_tracer.node'));

  const output = path.join(scratch, 'footprint.gputrace');
  const tracer = createGpuTracer({ output });
  const gpu = new Gpu();
  const rounds = 4;
  gpu.begin();
  gpu.record({ dispatches: BATCH, groups: gpu.isCpu ? 1 : 200, barriers: true });
  gpu.end();
  for (let i = 0; i < rounds; i++) {
    gpu.submit();
    expectZones(tracer.flushSync(), BATCH);
  }
  const traceBytes = fs.statSync(output).size / rounds / BATCH;

  // The driver has threads of its own, which are there either way.
  const open = await idleShare();
  tracer.closeSync();
  return { ...figures, loaded, traceBytes, idleShare: Math.max(0, open - (await idleShare())) };
};
