import { createArithmeticKernel } from '../../bench/webgpu/arithmetic-kernel';
import { createChecked, oncePerDevice } from '../../bench/webgpu/device';

const [WAKE_MS, SUBMIT_MS, MAX_WORKGROUPS] = [200, 10, 2 ** 20];

const kernelOf = oncePerDevice(async (device) => {
  const created = await createChecked(device, 'a warm-up', '', (allocate) =>
    createArithmeticKernel(device, allocate),
  );
  return created.value;
});

/** A GPU that has had little to do lowers its clock, and short kernels do not raise it again. This keeps it busy for a moment. */
export async function wake(device: GPUDevice): Promise<void> {
  const submit = await kernelOf(device as never);
  for (let workgroups = 1, endMs = performance.now() + WAKE_MS; performance.now() < endMs;) {
    const startMs = performance.now();
    submit(workgroups);
    await device.queue.onSubmittedWorkDone();
    if (performance.now() - startMs < SUBMIT_MS && workgroups < MAX_WORKGROUPS) workgroups *= 2;
  }
}
