// The reader's program, which knows nothing of the tracer.
import('./gpu.mjs').then(async ({ openGpu }) => {
  const { device, work } = await openGpu();
  for (let i = 0; i < 10; i++) work();
  await device.queue.onSubmittedWorkDone();
  performance.measure('app');
  device.destroy();
});
