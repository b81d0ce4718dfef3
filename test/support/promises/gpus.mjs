// The same few operations on each GPU API. `connect()` gives the options of a tracer for that source, and `open()`:
//
//   run(size)        submits one kernel, "work", which takes about `size` times the shortest time
//   runLabelled(ls)  submits one kernel inside each of these labels
//   idle()           waits for all work
//   result()         a number that depends on all the work so far
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { openDevice } from '../webgpu-queries/kit.mjs';

const require = createRequire(import.meta.url);
const load = (path) => import(pathToFileURL(require.resolve(path)));

async function openWebGpu(gpu) {
  const kit = await openDevice(gpu);
  const kernels = new Map();
  const kernel = (size) =>
    kernels.get(size) ?? kernels.set(size, kit.kernel('work', { rounds: 50 * size })).get(size);
  const addPass = (encoder, size = 1, label) =>
    kit.pass(encoder, (pass) => kit.dispatch(pass, kernel(size)), { label });
  return {
    ...kit,
    addPass,
    run: (size = 1) => kit.run(kernel(size)),
    runLabelled: (labels) => kit.submit((encoder) => labels.forEach((label) => addPass(encoder, 1, label))),
    idle: () => kit.device.queue.onSubmittedWorkDone(),
    result: async () => (await kit.read())[0],
  };
}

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
