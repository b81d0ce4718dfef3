// The child process of run.js.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import * as kit from './kit.mjs';

const require = createRequire(import.meta.url);
const { source, args, flags, importsProduct } = JSON.parse(process.env.WEBGPU_PROGRAM);
const product = importsProduct && require('../../..');
const loadDawn = () => import(pathToFileURL(require.resolve('../../../examples/node_modules/webgpu')));
const create = async () => globalThis.navigator?.gpu ?? (await loadDawn()).create(flags);
// Dawn shuts down if this object is collected.
const gpu = (globalThis.testGpu = await create());

const context = {
  ...kit,
  gpu,
  product,
  require,
  loadDawn,
  create,
  /** A tracer, and then a device. */
  async open(options, descriptor) {
    const tracer = product.createGpuTracer({ webgpu: gpu, ...options });
    return { tracer, ...(await kit.openDevice(gpu, descriptor)) };
  },
  /** The code of the error that `action` throws. */
  failure: (action) =>
    (async () => action())().then(
      () => null,
      ({ code, name }) => code ?? name,
    ),
};
const value = await (0, eval)(`(${source})`)(context, args);
console.log(
  `result: ${JSON.stringify(value ?? null, (_, each) => (typeof each === 'bigint' ? `${each}` : each))}`,
);
process.exit();
