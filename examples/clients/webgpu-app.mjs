// Three compute pipelines (cost 1:16:256) and one offscreen draw on Dawn. Exits 0 if results are right.
// env: DAWN_FLAGS="a=b;c=d"  FRAMES=3  END=destroy|natural|exit  TIMESTAMPS=1  DEBUG_GROUPS=1  WEBGPU=<module>
import assert from 'node:assert/strict';
const { env } = process;
const { create, globals } = await import(env.WEBGPU ?? 'webgpu');
const { GPUBufferUsage: B, GPUTextureUsage: T, GPUMapMode } = globals;
const N = 16384,
  SIZE = 256,
  FRAMES = Number(env.FRAMES ?? 3);
const KERNELS = { light: 16, medium: 256, heavy: 4096 };

// Keep `gpu` reachable while it is in use.
globalThis.gpu = create((env.DAWN_FLAGS ?? '').split(';').filter(Boolean));
const adapter = await globalThis.gpu.requestAdapter(env.COMPAT ? { featureLevel: 'compatibility' } : {});
assert(adapter, 'no adapter');
const device = await adapter.requestDevice({
  label: 'app-device',
  requiredFeatures: env.TIMESTAMPS ? ['timestamp-query'] : [],
});
device.pushErrorScope('validation');
const readable = (size) => device.createBuffer({ size, usage: B.MAP_READ | B.COPY_DST });
const read = async (b) => {
  await b.mapAsync(GPUMapMode.READ);
  const a = b.getMappedRange().slice(0);
  b.unmap();
  return a;
};

const jobs = Object.entries(KERNELS).map(([name, rounds]) => {
  const module = device.createShaderModule({
    label: `${name}-module`,
    code: `
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(64) fn ${name}_main(@builtin(global_invocation_id) id: vec3u) {
      var x = id.x + 1u;
      for (var i = 0u; i < ${rounds}u; i++) { x = (x ^ (x >> 13u)) * 1664525u + 1013904223u; }
      data[id.x] = x;
    }`,
  });
  const pipeline = device.createComputePipeline({
    label: `${name}-pipeline`,
    layout: 'auto',
    compute: { module, entryPoint: `${name}_main` },
  });
  const buffer = device.createBuffer({ label: `${name}-data`, size: N * 4, usage: B.STORAGE | B.COPY_SRC });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer } }],
  });
  return { name, rounds, pipeline, buffer, group, out: readable(N * 4) };
});
const module = device.createShaderModule({
  label: 'triangle-module',
  code: `
  @vertex fn triangle_vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    var p = array(vec2f(-1, -1), vec2f(1, -1), vec2f(0, 1)); return vec4f(p[i], 0, 1);
  }
  @fragment fn triangle_fs() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }`,
});
const triangle = device.createRenderPipeline({
  label: 'triangle-pipeline',
  layout: 'auto',
  vertex: { module },
  fragment: { module, targets: [{ format: 'rgba8unorm' }] },
});
const texture = device.createTexture({
  label: 'target',
  size: [SIZE, SIZE],
  format: 'rgba8unorm',
  usage: T.RENDER_ATTACHMENT | T.COPY_SRC,
});
const pixels = readable(SIZE * SIZE * 4);
const querySet = env.TIMESTAMPS && device.createQuerySet({ type: 'timestamp', count: 8 });
const resolved = querySet && device.createBuffer({ size: 64, usage: B.QUERY_RESOLVE | B.COPY_SRC });
const times = querySet && readable(64);
const stamps = (i) =>
  querySet
    ? { timestampWrites: { querySet, beginningOfPassWriteIndex: 2 * i, endOfPassWriteIndex: 2 * i + 1 } }
    : {};

for (let frame = 0; frame < FRAMES; frame++) {
  const enc = device.createCommandEncoder({ label: 'frame-encoder' });
  if (env.DEBUG_GROUPS) enc.pushDebugGroup('frame-group');
  jobs.forEach((j, i) => {
    const pass = enc.beginComputePass({ label: `${j.name}-pass`, ...stamps(i) });
    if (env.DEBUG_GROUPS) pass.pushDebugGroup(`${j.name}-group`);
    pass.setPipeline(j.pipeline);
    pass.setBindGroup(0, j.group);
    pass.dispatchWorkgroups(N / 64);
    if (env.DEBUG_GROUPS) pass.popDebugGroup();
    pass.end();
    enc.copyBufferToBuffer(j.buffer, 0, j.out, 0, N * 4);
  });
  const pass = enc.beginRenderPass({
    label: 'triangle-pass',
    ...stamps(3),
    colorAttachments: [
      { view: texture.createView(), loadOp: 'clear', storeOp: 'store', clearValue: [0, 0, 1, 1] },
    ],
  });
  pass.setPipeline(triangle);
  pass.draw(3);
  pass.end();
  if (env.DEBUG_GROUPS) enc.popDebugGroup();
  enc.copyTextureToBuffer({ texture }, { buffer: pixels, bytesPerRow: SIZE * 4 }, [SIZE, SIZE]);
  if (querySet) {
    enc.resolveQuerySet(querySet, 0, 8, resolved, 0);
    enc.copyBufferToBuffer(resolved, 0, times, 0, 64);
  }
  device.queue.submit([enc.finish({ label: 'frame-commands' })]);
  await device.queue.onSubmittedWorkDone();
  if (querySet) {
    const t = new BigInt64Array(await read(times));
    console.log(
      [...Object.keys(KERNELS), 'triangle']
        .map((n, i) => `${n}=${(Number(t[2 * i + 1] - t[2 * i]) / 1e6).toFixed(3)}ms`)
        .join(' '),
    );
  }
}
assert.equal((await device.popErrorScope())?.message, undefined);
for (const j of jobs) {
  const got = new Uint32Array(await read(j.out));
  for (let i = 0; i < N; i += 127) {
    let x = i + 1;
    for (let r = 0; r < j.rounds; r++) x = (Math.imul(x ^ (x >>> 13), 1664525) + 1013904223) >>> 0;
    assert.equal(got[i], x, `${j.name}[${i}]`);
  }
}
const px = new Uint32Array(await read(pixels));
assert.equal(px[(SIZE / 2) * SIZE + SIZE / 2], 0xff00ff00, 'centre is green');
assert.equal(px[0], 0xffff0000, 'corner is blue');
console.log(
  `ok: ${FRAMES * 3} dispatches, ${FRAMES} draws on ${adapter.info.device} (${adapter.info.description})`,
);
const end = env.END ?? 'destroy';
if (end === 'exit') process.exit(0);
if (end === 'destroy') {
  device.destroy();
  delete globalThis.gpu;
}
