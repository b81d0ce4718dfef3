// `node bench/verdicts.mjs [COMPARISONS]`: how often gpu-tracer/bench is right on this GPU, and how far off other ways
// to time a WebGPU kernel are. docs/guides/benchmarking.md gives the method.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { createGpuTracer, webgpuFlags } from 'gpu-tracer';
import { compare, measure, measureInterleaved } from 'gpu-tracer/bench';
import { median } from '../dist/stats/estimate.js';
import { alignColumns } from '../dist/outputs/table.js';
import { formatDuration } from '../dist/util/text.js';

const comparisons = Number(process.argv[2] ?? 100);
const examples = createRequire(new URL('../examples/', import.meta.url));
const { create, globals } = await import(pathToFileURL(examples.resolve('webgpu')));
const { GPUBufferUsage: Usage, GPUMapMode } = globals;
const tracer = createGpuTracer({ detail: 'submit', counters: ['clock', 'throttling'] });

/** A device with one kernel, whose time grows in step with its rounds. */
async function openDevice(flags = []) {
  const gpu = create([...webgpuFlags, ...flags]);
  const device = await (await gpu.requestAdapter()).requestDevice({ requiredFeatures: ['timestamp-query'] });
  const module = device.createShaderModule({
    code: `
      @group(0) @binding(0) var<uniform> rounds: u32;
      @group(0) @binding(1) var<storage, read_write> results: array<u32>;
      @compute @workgroup_size(64) fn mix(@builtin(global_invocation_id) id: vec3u) {
        var x = id.x + 1u;
        for (var i = 0u; i < rounds; i++) { x = (x ^ (x >> 13u)) * 1664525u + 1013904223u; }
        results[id.x] = x;
      }`,
  });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const buffer = (size, usage) => device.createBuffer({ size, usage });
  const results = buffer(4 * 64 * 1024, Usage.STORAGE);

  function kernel(rounds, timestampWrites, after) {
    const uniform = buffer(16, Usage.UNIFORM | Usage.COPY_DST);
    device.queue.writeBuffer(uniform, 0, Uint32Array.of(rounds));
    const entries = [uniform, results].map((buffer, binding) => ({ binding, resource: { buffer } }));
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    return () => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass(timestampWrites && { timestampWrites });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(1024);
      pass.end();
      after?.(encoder);
      device.queue.submit([encoder.finish()]);
    };
  }

  async function medianOf(once) {
    const times = [];
    while (times.length < 200) times.push(await once());
    return median(times);
  }

  function hostNs(rounds) {
    const submit = kernel(rounds);
    return medianOf(async () => {
      const start = performance.now();
      submit();
      await device.queue.onSubmittedWorkDone();
      return (performance.now() - start) * 1e6;
    });
  }

  function dawnNs(rounds) {
    const querySet = device.createQuerySet({ type: 'timestamp', count: 2 });
    const resolved = buffer(16, Usage.QUERY_RESOLVE | Usage.COPY_SRC);
    const readable = buffer(16, Usage.MAP_READ | Usage.COPY_DST);
    const submit = kernel(
      rounds,
      { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
      (encoder) => {
        encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
        encoder.copyBufferToBuffer(resolved, 0, readable, 0, 16);
      },
    );
    return medianOf(async () => {
      submit();
      await readable.mapAsync(GPUMapMode.READ);
      const [begin, end] = new BigInt64Array(readable.getMappedRange());
      readable.unmap();
      return Number(end - begin);
    });
  }
  // The instance must stay reachable for as long as its device is in use.
  return { gpu, kernel, hostNs, dawnNs };
}

const plain = await openDevice();
const exact = await openDevice(['disable-dawn-features=timestamp_quantization']);
const ROUNDS = [10, 1000, 4000, 20_000];

const timers = [['rounds', 'measure()', 'performance.now()', "Dawn's timestamps", 'unrounded']];
for (const rounds of ROUNDS) {
  const { medianNs } = await measure(tracer, 'mix', plain.kernel(rounds));
  const others = [await plain.hostNs(rounds), await plain.dawnNs(rounds), await exact.dawnNs(rounds)];
  timers.push([`${rounds}`, ...[medianNs, ...others].map(formatDuration)]);
}
console.log(alignColumns(timers, 0).join('\n'));

// Each size gets the number of rounds that takes 3% longer, from a line through two measurements far apart.
const sizes = [];
for (const rounds of ROUNDS.slice(1)) {
  const { before, after } = await measureInterleaved(
    tracer,
    'mix',
    plain.kernel(rounds),
    plain.kernel(2 * rounds),
  );
  const extra = Math.round((0.03 * before.medianNs * rounds) / (after.medianNs - before.medianNs));
  sizes.push({
    same: plain.kernel(rounds),
    copy: plain.kernel(rounds),
    slower: plain.kernel(rounds + extra),
  });
}

const seconds = [];
async function timed(measuring) {
  const start = performance.now();
  const result = await measuring();
  seconds.push((performance.now() - start) / 1000);
  return result;
}
const apart = (submit) => timed(() => measure(tracer, 'mix', submit));
const inTurns = (before, after) => timed(() => measureInterleaved(tracer, 'mix', before, after));

const results = {};
const note = (row, comparison) => (results[row] ??= []).push(comparison);
let device;
for (let i = 0; i < comparisons; i++) {
  const { same, copy, slower } = sizes[i % sizes.length];
  note('in turns, identical', await inTurns(same, copy));
  note('in turns, 3% slower', await inTurns(same, slower));
  const before = await apart(same);
  note('apart, identical', compare(before, await apart(copy)));
  note('apart, 3% slower', compare(before, await apart(slower)));
  device = `${before.device}, driver ${before.driver}`;
}

const VERDICTS = ['same', 'unclear', 'faster', 'slower'];
const rows = Object.entries(results).map(([truth, all]) => {
  const ratios = all.map(({ ratio }) => ratio);
  const counts = VERDICTS.map((verdict) => `${all.filter((each) => each.verdict === verdict).length}`);
  return [
    truth,
    ...counts,
    ...[Math.min(...ratios), median(ratios), Math.max(...ratios)].map((x) => x.toFixed(4)),
  ];
});
console.log(
  `\n${alignColumns([['truth', ...VERDICTS, 'least ratio', 'median', 'most'], ...rows], 1).join('\n')}`,
);
console.log(
  `\n${device}. A measurement took ${median(seconds).toFixed(2)} s, and ${Math.max(...seconds).toFixed(2)} s at most.`,
);
await tracer.close();
process.exit();
