// The same few operations on each GPU API. `connect()` gives the options of a tracer for that source, and `open()`:
//
//   run(size)        submits one kernel, "work", which takes about `size` times the shortest time
//   runLabelled(ls)  submits one kernel inside each of these labels
//   idle()           waits for all work
//   result()         a number that depends on all the work so far
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { openWebGpu } from './webgpu.mjs';

const require = createRequire(import.meta.url);
const load = (path) => import(pathToFileURL(require.resolve(path)));

/** Dawn shuts down if its GPU object is collected. */
const createDawn = async () =>
  (globalThis.keptGpu ??= (await load('../../../examples/node_modules/webgpu')).create([]));

const byQueries = (find) => ({
  connect: async () => ({ webgpu: await find() }),
  open: async () => openWebGpu(await find()),
});

export const GPUS = {
  layer: { connect: () => ({}), open: async () => openWebGpu(await createDawn()) },
  queries: byQueries(createDawn),
  deno: byQueries(() => navigator.gpu),
  'bun-webgpu': byQueries(async () => {
    const { setupGlobals } = await import('../../libraries/programs/node_modules/bun-webgpu/index.js');
    await setupGlobals();
    return navigator.gpu;
  }),
  cuda: {
    connect: () => ({}),
    open() {
      const cuda = require('../cuda/driver').openCuda();
      const address = cuda.allocate(4);
      const run = (size = 1) => (size > 1 ? cuda.spin(size * 1e5) : cuda.add(address));
      return { run, recordsLate: true, idle: cuda.synchronize, result: () => cuda.download(address)[0] };
    },
  },
};
