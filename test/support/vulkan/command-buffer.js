const { check, created } = require('./commands');
const { info } = require('./structures');

const [ONE_TIME, CONTINUES_PASS, SIMULTANEOUS] = [1, 2, 4];
const [GRAPHICS, COMPUTE] = [0, 1];
const [BOTTOM_OF_PIPE, ALL_COMMANDS] = [0x2000, 0x10000];
const MEMORY_READ_WRITE = 0x18000;

/**
 * A command buffer. Its methods chain. On the simulated driver, work lasts `ns` nanoseconds and its true times
 * are kept under `tag`; on a real one the two are sizes, so keep them small.
 */
class CommandBuffer {
  #kernel = null;
  /** The arguments of Resources.drawPipeline for the current subpass. */
  #subpass = null;

  constructor(device, pool, secondary) {
    const fields = { pool: pool.handle, level: Number(secondary), count: 1 };
    this.handle = created((out) =>
      device.vk.AllocateCommandBuffers(device.handle, info('Allocate', fields), out),
    );
    Object.assign(this, { device, pool, secondary, vk: device.vk });
    pool.buffers.add(this);
  }

  /** `inPass` makes a secondary continue a render pass: `{ viewMasks, subpass }`, or `{ viewMask }` for dynamic rendering. */
  begin({ oneTime, simultaneous, inPass } = {}) {
    const flags =
      (oneTime ? ONE_TIME : 0) | (simultaneous ? SIMULTANEOUS : 0) | (inPass ? CONTINUES_PASS : 0);
    const inheritance = this.secondary ? this.#inheritance(inPass) : null;
    this.#kernel = null;
    check(this.vk.BeginCommandBuffer(this.handle, info('Begin', { flags, inheritance })));
    return this;
  }

  end() {
    check(this.vk.EndCommandBuffer(this.handle));
    return this;
  }

  record(body, options) {
    body(this.begin(options));
    return this.end();
  }

  reset() {
    check(this.vk.ResetCommandBuffer(this.handle, 0));
    this.device.tracer?.discard(this.handle);
    return this;
  }

  free() {
    this.vk.FreeCommandBuffers(this.device.handle, this.pool.handle, 1, [this.handle]);
    this.pool.buffers.delete(this);
    this.device.tracer?.discard(this.handle);
  }

  /** A zone of the device's tracer around what `body` records. */
  zone(name, body, options) {
    this.device.tracer.zone(name, () => void body(this), { commandBuffer: this.handle, ...options });
    return this;
  }

  /** A zone that holds one dispatch. */
  timed(name, ns, tag) {
    return this.zone(name, () => this.dispatch(ns, tag));
  }

  bind(kernel) {
    if (kernel !== this.#kernel)
      this.vk.CmdBindPipeline(this.handle, COMPUTE, this.device.resources.kernel(kernel));
    this.#kernel = kernel;
    return this;
  }

  dispatch(ns, tag = 1, kernel = this.#kernel ?? 'kernel') {
    return this.bind(kernel).command('Dispatch', ns, tag, 1);
  }

  draw(ns, tag = 1, name) {
    const pipeline = this.device.resources.drawPipeline(...this.#subpass, name);
    return this.command('BindPipeline', GRAPHICS, pipeline).command('Draw', ns, tag, 0, 0);
  }

  fill(ns, tag = 1, buffer = this.device.resources.buffer()) {
    return this.command('FillBuffer', buffer, 0, ns, tag);
  }

  barrier() {
    const memory = info('MemoryBarrier', { fromAccess: MEMORY_READ_WRITE, toAccess: MEMORY_READ_WRITE });
    return this.command('PipelineBarrier', ALL_COMMANDS, ALL_COMMANDS, 0, 1, memory, 0, null, 0, null);
  }

  execute(...secondaries) {
    this.#kernel = null;
    return this.command(
      'ExecuteCommands',
      secondaries.length,
      secondaries.map((buffer) => buffer.handle),
    );
  }

  /** A render pass with one subpass for each of `{ body, viewMask, secondaries }`. */
  renderPass(...subpasses) {
    const pass = this.device.resources.renderPass(subpasses.map(({ viewMask = 0 }) => viewMask));
    subpasses.forEach(({ body, viewMask = 0, secondaries = false }, index) => {
      if (index === 0)
        this.command(
          'BeginRenderPass',
          info('RenderPassBegin', { ...pass, width: 1, height: 1 }),
          Number(secondaries),
        );
      else this.command('NextSubpass', Number(secondaries));
      this.#subpass = [pass.renderPass, index, viewMask];
      body(this);
    });
    return this.command('EndRenderPass');
  }

  /** Dynamic rendering. */
  rendering(body, { viewMask = 0, secondaries, suspend, resume } = {}) {
    const flags = (secondaries ? 1 : 0) | (suspend ? 2 : 0) | (resume ? 4 : 0);
    this.command('BeginRendering', info('Rendering', { flags, width: 1, height: 1, layers: 1, viewMask }));
    this.#subpass = [0, 0, viewMask];
    body(this);
    return this.command('EndRendering');
  }

  beginLabel(name) {
    this.device.instance.vk.CmdBeginDebugUtilsLabelEXT(this.handle, info('Label', { name }));
    return this;
  }

  endLabel() {
    this.device.instance.vk.CmdEndDebugUtilsLabelEXT(this.handle);
    return this;
  }

  resetQueries(pool, count) {
    return this.command('ResetQueryPool', pool, 0, count);
  }

  timestamp(pool, query) {
    return this.command('WriteTimestamp', BOTTOM_OF_PIPE, pool, query);
  }

  /** Records vkCmd<name>. */
  command(name, ...args) {
    this.vk[`Cmd${name}`](this.handle, ...args);
    return this;
  }

  #inheritance(inPass) {
    if (!inPass) return info('Inheritance');
    const { viewMasks, subpass = 0, viewMask = 0 } = inPass;
    if (!viewMasks) {
      this.#subpass = [0, 0, viewMask];
      return info('Inheritance', {}, [['InheritanceRendering', { viewMask, samples: 1 }]]);
    }
    const pass = this.device.resources.renderPass(viewMasks);
    this.#subpass = [pass.renderPass, subpass, viewMasks[subpass]];
    return info('Inheritance', { ...pass, subpass });
  }
}

module.exports = { CommandBuffer };
