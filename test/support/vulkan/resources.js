const { check, created } = require('./commands');
const { emptyShader } = require('./spirv');
const { info } = require('./structures');

const TRANSFER_AND_INDIRECT = 0x103;
const SHADER_MODULE = 15;
const [VERTEX_STAGE, COMPUTE_STAGE] = [0x01, 0x20];

/** The buffers, pipelines and render passes that recorded work needs, each made on first use. */
class Resources {
  #made = new Map();

  constructor(device) {
    this.device = device;
  }

  buffer(name = 'scratch', size = 1 << 16) {
    return this.#once(`buffer ${name}`, () => {
      const { device } = this;
      const buffer = device.create('Buffer', { size, usage: TRANSFER_AND_INDIRECT });
      const needs = new BigUint64Array(3);
      device.vk.GetBufferMemoryRequirements(device.handle, buffer, needs);
      const fields = {
        size: needs[0],
        memoryType: device.instance.memoryType(Number(BigInt.asUintN(32, needs[2]))),
      };
      const memory = created((out) =>
        device.vk.AllocateMemory(device.handle, info('Memory', fields), null, out),
      );
      device.defer('FreeMemory', memory);
      check(device.vk.BindBufferMemory(device.handle, buffer, memory, 0));
      return buffer;
    });
  }

  /** A compute pipeline that does nothing, and whose entry function is called `name`. */
  kernel(name) {
    return this.#once(`kernel ${name}`, () => this.computePipeline(emptyShader({ name })));
  }

  computePipeline(code, options) {
    return this.#pipeline('Compute', { stage: this.#stage(COMPUTE_STAGE, code, options) });
  }

  /** A render pass with no attachments and a subpass for each view mask, with its framebuffer. */
  renderPass(viewMasks = [0]) {
    return this.#once(`pass ${viewMasks}`, () => {
      const subpassCount = viewMasks.length;
      const chain = viewMasks[0] ? [['Multiview', { subpassCount, viewMasks }]] : [];
      const renderPass = this.device.create(
        'RenderPass',
        { subpassCount, subpasses: viewMasks.map(() => ({})) },
        chain,
      );
      const framebuffer = this.device.create('Framebuffer', { renderPass, width: 1, height: 1, layers: 1 });
      return { renderPass, framebuffer };
    });
  }

  /** A pipeline that discards what it draws. With `renderPass` 0 it is for dynamic rendering. */
  drawPipeline(renderPass, subpass, viewMask, name = 'triangle') {
    return this.#once(`draw ${renderPass} ${subpass} ${viewMask} ${name}`, () => {
      const fields = {
        stageCount: 1,
        stages: [this.#stage(VERTEX_STAGE, emptyShader({ stage: 'vertex', name }))],
        vertexInput: info('VertexInput'),
        inputAssembly: info('InputAssembly', { topology: 3 }),
        rasterization: info('Rasterization', { discard: 1, lineWidth: 1 }),
        renderPass,
        subpass,
      };
      return this.#pipeline('Graphics', fields, renderPass ? [] : [['PipelineRendering', { viewMask }]]);
    });
  }

  #stage(stage, code, { entryPoint = 'main', moduleName } = {}) {
    const module = this.device.create('ShaderModule', { bytes: code.byteLength, code });
    if (moduleName) this.device.setName(SHADER_MODULE, module, moduleName);
    return info('Stage', { stage, module, entryPoint });
  }

  #pipeline(kind, fields, chain) {
    const { device } = this;
    const layout = this.#once('layout', () => device.create('PipelineLayout'));
    const description = info(`${kind}Pipeline`, { ...fields, layout }, chain);
    const pipeline = created((out) =>
      device.vk[`Create${kind}Pipelines`](device.handle, 0, 1, description, null, out),
    );
    device.defer('DestroyPipeline', pipeline);
    return pipeline;
  }

  #once(key, make) {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key);
  }
}

module.exports = { Resources };
