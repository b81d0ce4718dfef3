const { CommandBuffer } = require('./command-buffer');
const { check, created, deviceCommands } = require('./commands');
const { Instance } = require('./instance');
const { Queue } = require('./queue');
const { Resources } = require('./resources');
const { info } = require('./structures');

const RESETTABLE_BUFFERS = 2;

/** The features that the tests use, as far as this version of Vulkan has them. */
function defaultFeatures(apiMinor, hostQueryReset) {
  const names = [
    apiMinor >= 1 && 'MultiviewFeatures',
    apiMinor >= 2 && 'TimelineFeatures',
    apiMinor >= 3 && 'DynamicRenderingFeatures',
    apiMinor >= 3 && 'Synchronization2Features',
    hostQueryReset && 'HostQueryResetFeatures',
  ];
  return names.filter(Boolean).map((name) => [name, { enabled: 1 }]);
}

/** A Vulkan device with up to `queuesPerFamily` queues of every family. It destroys all that it made. */
class Device {
  /** If set, submits, resets and frees are reported to it, as `createGpuTracer({ vulkan })` asks. */
  tracer = null;
  #cleanUp = [];
  #pools = new Map();

  /**
   * `hostQueryReset` and `calibratedTimestamps` are enabled if asked for and offered. `features`, a chain of
   * `[name, fields]`, replaces the default one. An `instance` that is passed in stays its caller's.
   */
  constructor({
    apiMinor,
    instance,
    hostQueryReset,
    calibratedTimestamps,
    extensions = [],
    features,
    queuesPerFamily = 2,
  } = {}) {
    this.instance = instance ?? new Instance({ apiMinor });
    this.ownsInstance = !instance;
    const offered = (wanted, pattern) =>
      wanted ? this.instance.extensions.filter((name) => pattern.test(name)) : [];
    const reset = offered(hostQueryReset, /_host_query_reset$/);
    const calibration = offered(calibratedTimestamps, /_calibrated_timestamps$/);
    this.hostQueryReset = reset.length > 0;
    this.calibratedTimestamps = calibration.length > 0;

    const names = [...extensions, ...reset, ...calibration];
    const queues = this.instance.families.map((properties, family) => {
      const count = Math.min(properties.count, queuesPerFamily);
      return info('Queue', { family, count, priorities: Array(count).fill(1) });
    });
    const fields = { queueCount: queues.length, queues, extensionCount: names.length, extensions: names };
    const chain = features ?? defaultFeatures(this.instance.apiMinor, this.hostQueryReset);
    this.handle = created((out) =>
      this.instance.vk.CreateDevice(this.instance.physical, info('Device', fields, chain), null, out),
    );
    this.vk = deviceCommands(this.handle);
    this.queues = queues.flatMap(({ family, count }) =>
      Array.from({ length: count }, (_, index) => new Queue(this, family, index)),
    );
    this.resources = new Resources(this);
  }

  /** The `vulkan` option of createGpuTracer. */
  get handles() {
    return {
      instance: this.instance.handle,
      physicalDevice: this.instance.physical,
      device: this.handle,
      queues: this.queues.map(({ handle, family, name }) => ({ queue: handle, family, name })),
      hostQueryReset: this.hostQueryReset,
      calibratedTimestamps: this.calibratedTimestamps,
    };
  }

  queue(family = 0, index = 0) {
    return this.queues.find((queue) => queue.family === family && queue.index === index);
  }

  /** Calls vkCreate<name>, and vkDestroy<name> when the device goes. */
  create(name, fields, chain) {
    const handle = created((out) =>
      this.vk[`Create${name}`](this.handle, info(name, fields, chain), null, out),
    );
    this.defer(`Destroy${name}`, handle);
    return handle;
  }

  defer(command, handle) {
    this.#cleanUp.push([command, handle]);
  }

  setName(objectType, handle, name) {
    check(
      this.instance.vk.SetDebugUtilsObjectNameEXT(
        this.handle,
        info('ObjectName', { objectType, handle, name }),
      ),
    );
  }

  /** A new command pool, and the buffers that have come from it. */
  commandPool(family = 0, flags = RESETTABLE_BUFFERS) {
    return { handle: this.create('CommandPool', { flags, family }), buffers: new Set() };
  }

  resetPool(pool) {
    check(this.vk.ResetCommandPool(this.handle, pool.handle, 0));
    for (const buffer of pool.buffers) this.tracer?.discard(buffer.handle);
  }

  destroyPool(pool) {
    this.#cleanUp = this.#cleanUp.filter(([, handle]) => handle !== pool.handle);
    this.vk.DestroyCommandPool(this.handle, pool.handle, null);
    for (const buffer of pool.buffers) this.tracer?.discard(buffer.handle);
  }

  allocate({ family = 0, pool, secondary = false } = {}) {
    if (!pool && !this.#pools.has(family)) this.#pools.set(family, this.commandPool(family));
    return new CommandBuffer(this, pool ?? this.#pools.get(family), secondary);
  }

  /** A new command buffer that holds what `body` records. Takes the options of allocate and of CommandBuffer.record. */
  record(body, options) {
    return this.allocate(options).record(body, options);
  }

  /** Records, submits to the first queue, and waits. */
  run(body) {
    const buffer = this.record(body);
    this.queue().submit([buffer]).wait();
    buffer.free();
  }

  timeline() {
    return this.create('Semaphore', {}, [['SemaphoreType', { timeline: 1 }]]);
  }

  signal(semaphore, value) {
    check(this.vk.SignalSemaphore(this.handle, info('SemaphoreSignal', { semaphore, value })));
  }

  waitForFence(fence) {
    check(this.vk.WaitForFences(this.handle, 1, [fence], 1, 2n ** 64n - 1n));
    check(this.vk.ResetFences(this.handle, 1, [fence]));
  }

  timestampPool(count) {
    return this.create('QueryPool', { queryType: 2, count });
  }

  readTimestamps(pool, count) {
    const ticks = new BigUint64Array(count);
    check(this.vk.GetQueryPoolResults(this.handle, pool, 0, count, ticks.byteLength, ticks, 8, 1));
    return [...ticks];
  }

  /** Reads the GPU's clock and CLOCK_MONOTONIC together. */
  calibrate() {
    const [values, deviation] = [new BigUint64Array(2), new BigUint64Array(1)];
    const domains = [0, 1].map((domain) => info('TimeDomain', { domain }));
    check(this.vk.GetCalibratedTimestampsEXT(this.handle, 2, domains, values, deviation));
    return { ticks: values[0], hostNs: values[1], deviationNs: Number(deviation[0]) };
  }

  destroy() {
    this.vk.DeviceWaitIdle(this.handle);
    for (const [command, handle] of this.#cleanUp.reverse()) this.vk[command](this.handle, handle, null);
    this.vk.DestroyDevice(this.handle, null);
    if (this.ownsInstance) this.instance.destroy();
  }
}

module.exports = { Device };
