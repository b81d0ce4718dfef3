// What a program of program.js is given.
const { setImmediate, setTimeout: sleep } = require('node:timers/promises');
const v8 = require('node:v8');
const vm = require('node:vm');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');
const { controls, skipTime } = require('./simulated/driver');
const { readZones } = require('./trace');
const { Device, Instance } = require('./vulkan');

const product = () => require('../..');

function createContext({ way, directory, simulatedClock }) {
  return {
    way,
    /** A directory of its own, for trace files. */
    directory,
    /** Resolves from test/support. */
    require,
    sleep,
    /** Lets `ms` pass on the host's clock. With the option `simulatedClock`, that takes no real time. */
    pause: (ms) => (simulatedClock ? setImmediate(skipTime(ms)) : sleep(ms)),
    readZones,
    Device,
    Instance,
    now: () => process.hrtime.bigint(),
    get product() {
      return product();
    },
    /** The simulated driver's controls. */
    sim: controls(),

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

    /** Starts another program in a Worker. `result` is a promise of its value. */
    inWorker(program, args) {
      const worker = new Worker(__filename, {
        workerData: { source: String(program), way, directory, simulatedClock, args },
      });
      return {
        worker,
        result: new Promise((resolve, reject) => worker.on('message', resolve).on('error', reject)),
      };
    },

    /** The resident memory of the process, in bytes, after garbage collection. */
    async memory() {
      v8.setFlagsFromString('--expose-gc');
      for (let i = 0; i < 2; i++) await sleep(10, vm.runInNewContext('gc')());
      return process.memoryUsage.rss();
    },

    /** Calls `submit` with every queue held, so that the GPU cannot sit idle between the submits that it makes. */
    atOnce(submit) {
      const sim = controls();
      sim.set({ hold: true });
      const result = submit();
      sim.set({ hold: false });
      return result;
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

/** Runs a program from its source text. */
async function evaluate({ source, args, ...options }) {
  return vm.runInThisContext(`(${source})`, { filename: 'program' })(createContext(options), args);
}

if (!isMainThread && require.main === module)
  evaluate(workerData).then((value) => parentPort.postMessage(value));

module.exports = { evaluate };
