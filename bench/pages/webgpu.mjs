// A scene for page.mjs. The query says how many submits a frame has, and how many draws each.
const query = new URLSearchParams(location.search);
const [submits, draws] = ['submits', 'draws'].map((name) => Number(query.get(name)));

const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice();
const format = navigator.gpu.getPreferredCanvasFormat();
const context = document.querySelector('canvas').getContext('webgpu');
context.configure({ device, format });

const module = device.createShaderModule({
  code: `
    override SHADE: f32;
    @group(0) @binding(0) var<uniform> place: vec2f;
    @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(place + 0.03 * vec2f(f32(i & 1u), f32(i >> 1u)), 0, 1);
    }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(SHADE, 0.5, 0.5, 1); }`,
});
const groupLayout = device.createBindGroupLayout({
  entries: [{ binding: 0, visibility: GPUShaderStage.VERTEX, buffer: { hasDynamicOffset: true } }],
});
const layout = device.createPipelineLayout({ bindGroupLayouts: [groupLayout] });
const pipelines = Array.from({ length: 20 }, (_, i) =>
  device.createRenderPipeline({
    label: `material ${i}`,
    layout,
    vertex: { module },
    fragment: { module, targets: [{ format }], constants: { SHADE: i / 20 } },
  }),
);
const places = Float32Array.from({ length: 64 * submits * draws }, (_, i) => Math.sin(i * i));
const buffer = device.createBuffer({
  size: places.byteLength,
  usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
});
device.queue.writeBuffer(buffer, 0, places);
const group = device.createBindGroup({
  layout: groupLayout,
  entries: [{ binding: 0, resource: { buffer, size: 16 } }],
});

export function drawFrame() {
  const view = context.getCurrentTexture().createView();
  for (let submit = 0; submit < submits; submit++) {
    const encoder = device.createCommandEncoder();
    const loadOp = submit === 0 ? 'clear' : 'load';
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp, storeOp: 'store' }] });
    for (let draw = 0; draw < draws; draw++) {
      if (draw % 10 === 0) pass.setPipeline(pipelines[(submit + draw / 10) % pipelines.length]);
      pass.setBindGroup(0, group, [256 * (submit * draws + draw)]);
      pass.draw(3);
    }
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
}

export const finish = () => device.queue.onSubmittedWorkDone();

const { description, vendor, architecture } = adapter.info;
export const gpuName = description || `${vendor} ${architecture}`;
