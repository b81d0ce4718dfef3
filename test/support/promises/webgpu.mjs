import { openDevice } from '../webgpu-queries/kit.mjs';

/** The operations of gpus.mjs, on a new device of this GPU object. */
export async function openWebGpu(gpu) {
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
