// Small pieces of WebGPU for tests. They run in Node, Deno, Bun and a page.

const STORAGE = 0x80;
const [MAP_READ, COPY_SRC, COPY_DST, QUERY_RESOLVE, RENDER_ATTACHMENT] = [0x1, 0x4, 0x8, 0x200, 0x10];

/** Requests a device. Each run of a kernel changes `data[0]` in a way that depends on all the runs before. */
export async function openDevice(gpu, descriptor) {
  const device = await (await gpu.requestAdapter()).requestDevice(descriptor);
  const data = device.createBuffer({ size: 1024, usage: STORAGE | COPY_SRC | COPY_DST });
  const entries = [{ binding: 0, visibility: 4, buffer: { type: 'storage', hasDynamicOffset: true } }];
  const groupLayout = device.createBindGroupLayout({ entries });
  const layout = device.createPipelineLayout({ bindGroupLayouts: [groupLayout] });
  const group = device.createBindGroup({
    layout: groupLayout,
    entries: [{ binding: 0, resource: { buffer: data, size: 256 } }],
  });

  const kit = {
    device,
    data,
    group,
    layout,
    kernel(label, { rounds = 100, entry = 'main', moduleLabel } = {}) {
      const code = `
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        // @compute fn decoy() {}
        @workgroup_size(1, 1) @compute fn ${entry}(@builtin(workgroup_id) id: vec3u) {
          var x = data[id.x];
          for (var i = 0u; i < ${rounds}u; i++) { x = (x ^ (x >> 13u)) * 1664525u + 1013904223u; }
          data[id.x] = x;
        }`;
      const module = device.createShaderModule({ code, label: moduleLabel });
      return device.createComputePipeline({ label, layout, compute: { module } });
    },
    /** Calls `fill` with a new pass whose bind group is set. */
    pass(encoder, fill, passDescriptor) {
      const pass = encoder.beginComputePass(passDescriptor);
      pass.setBindGroup(0, group, [0]);
      fill(pass);
      pass.end();
    },
    dispatch(pass, ...pipelines) {
      for (const pipeline of pipelines) {
        pass.setPipeline(pipeline);
        pass.dispatchWorkgroups(2);
      }
    },
    encode(fill, label) {
      const encoder = device.createCommandEncoder({ label });
      fill(encoder);
      return encoder.finish();
    },
    submit: (fill, label) => device.queue.submit([kit.encode(fill, label)]),
    /** Submits one pass with a dispatch of each pipeline. */
    run: (...pipelines) =>
      kit.submit((encoder) => kit.pass(encoder, (pass) => kit.dispatch(pass, ...pipelines))),
    triangle(label) {
      const code = `
        @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i & 1u), f32(i >> 1u), 0, 1); }
        @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }`;
      const module = device.createShaderModule({ code });
      const fragment = { module, targets: [{ format: 'rgba8unorm' }] };
      return device.createRenderPipeline({ label, layout: 'auto', vertex: { module }, fragment });
    },
    draw(encoder, pipeline, passDescriptor) {
      const view = device
        .createTexture({ size: [64, 64], format: 'rgba8unorm', usage: RENDER_ATTACHMENT })
        .createView();
      const colorAttachments = [{ view, loadOp: 'clear', storeOp: 'store' }];
      const pass = encoder.beginRenderPass({ colorAttachments, ...passDescriptor });
      pass.setPipeline(pipeline);
      pass.draw(3);
      pass.draw(3);
      pass.end();
    },
    async read(buffer = data, Type = Uint32Array) {
      const target = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
      kit.submit((encoder) => encoder.copyBufferToBuffer(buffer, 0, target, 0, buffer.size));
      await target.mapAsync(MAP_READ);
      return [...new Type(target.getMappedRange())];
    },
    async readQueries(querySet) {
      const buffer = device.createBuffer({ size: 8 * querySet.count, usage: QUERY_RESOLVE | COPY_SRC });
      kit.submit((encoder) => encoder.resolveQuerySet(querySet, 0, querySet.count, buffer, 0));
      return kit.read(buffer, BigUint64Array);
    },
    /** The first line of the validation error that `action` causes, or null. */
    async errorOf(action) {
      device.pushErrorScope('validation');
      await action();
      return (await device.popErrorScope())?.message.split('\n')[0] ?? null;
    },
  };
  return kit;
}

/** `kind name` for each zone, in the order in which they began, and indented by their depth. */
export function outline(zones) {
  const list = [...zones];
  const below = (parentId, indent) =>
    list
      .filter((zone) => zone.parentId === parentId)
      .flatMap((zone) => [`${indent}${zone.kind} ${zone.name}`, ...below(zone.id, `${indent}  `)]);
  return below(null, '');
}
