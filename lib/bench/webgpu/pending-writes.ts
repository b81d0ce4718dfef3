// Dawn does not submit the copy behind writeBuffer(), writeTexture() or a buffer that is mapped at creation. It sends
// the copy with the next submit. After an untimed step that would be the measured one, so we submit it earlier.

import { after, EVERY_OBJECT, intercept } from '../../sources/webgpu/intercept';
import { whenWebGpuLoaded } from '../../tracer/watch-webgpu';
import type { Device, Queue } from './device';

/** The methods that may leave a copy pending, and how to get from their object to its queue. */
const WRITERS: readonly [className: string, method: string, queueOf: (self: object) => Queue][] = [
  ['GPUQueue', 'writeBuffer', (queue) => queue as Queue],
  ['GPUQueue', 'writeTexture', (queue) => queue as Queue],
  ['GPUDevice', 'createBuffer', (device) => (device as Device).queue],
];

/** For each step that is running, the queues that have been written to. */
const watchers = new Set<Set<Queue>>();
let wrapped = false;

function wrapWriters(): void {
  wrapped = true;
  whenWebGpuLoaded((classes) => {
    for (const [className, method, queueOf] of WRITERS) {
      const note = after((_, __, ___, self) => watchers.forEach((queues) => queues.add(queueOf(self))));
      intercept(classes[className]?.prototype, EVERY_OBJECT, { [method]: note });
    }
  });
}

/** Calls `step`, and then submits whatever it wrote through the `webgpu` package. */
export async function runAndSubmitWrites(step: () => unknown): Promise<void> {
  if (!wrapped) wrapWriters();
  const queues = new Set<Queue>();
  watchers.add(queues);
  try {
    await step();
  } finally {
    watchers.delete(queues);
  }
  for (const queue of queues) queue.submit([]);
}
