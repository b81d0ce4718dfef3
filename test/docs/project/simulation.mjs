import { openGpu } from './gpu.mjs';

const { device, work } = await openGpu();

export function step() {
  work();
  return device.queue.onSubmittedWorkDone();
}
