// What a program of program.js is given.
const { setTimeout: sleep } = require('node:timers/promises');
const { controls } = require('./simulated/driver');
const { Device, Instance } = require('./vulkan');

const product = () => require('../..');

function createContext(way, directory) {
  let sim;
  return {
    way,
    /** A directory of its own, for trace files. */
    directory,
    /** Resolves from test/support. */
    require,
    sleep,
    Device,
    Instance,
    now: () => process.hrtime.bigint(),
    get product() {
      return product();
    },
    /** The simulated driver's controls. */
    get sim() {
      return (sim ??= controls());
    },

    /**
     * Makes a tracer and a device, in the order that `way` needs. The detail is 'zones' unless given, so that
     * both ways give the same zones. Through the layer the device enables nothing for the tracer's sake.
     */
    open(options = {}, deviceOptions = {}) {
      const { createGpuTracer } = product();
      const attached = way === 'layer' ? createGpuTracer({ detail: 'zones', ...options }) : undefined;
      const gpu = new Device({
        hostQueryReset: !attached,
        calibratedTimestamps: !attached,
        ...deviceOptions,
      });
      const tracer = attached ?? createGpuTracer({ vulkan: gpu.handles, ...options });
      gpu.tracer = tracer;

      /** Flushes, closes and destroys. Resolves to the zones not yet collected, the stats and `extra`. */
      async function finish(extra) {
        const batch = await tracer.flush();
        const stats = tracer.stats();
        await tracer.close();
        gpu.destroy();
        return { zones: [...batch], dropped: batch.dropped, stats, ...extra };
      }
      return { tracer, gpu, queue: gpu.queue(), finish };
    },

    /** The `code` with which `action` fails, or 'none'. */
    async failure(action) {
      try {
        await action();
        return 'none';
      } catch (error) {
        return error.code ?? error.message;
      }
    },
  };
}

module.exports = { createContext };
