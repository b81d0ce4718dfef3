import { createChecked, type Device } from './device';
import { createMemoryKernels } from './memory-kernels';
import { OncePerDevice } from './once-per-device';

/** WebGPU does not tell the size of a cache. This is twice the size of a very large one. */
const FLUSH_BYTES = 256 * 2 ** 20;

const flushes = new OncePerDevice<() => void>();

/**
 * Returns a function that submits work which pushes everything else out of the device's caches. That work only reads,
 * because writing would leave changed lines in the cache, and the measured work would pay for storing them. Its
 * memory lives as long as the device.
 */
export function cacheFlushOf(device: Device): Promise<() => void> {
  return flushes.get(device, async () => {
    const { value: read } = await createChecked(
      device,
      'the cache flush',
      'It needs 256 MiB of GPU memory. Free some, or pass a function of your own as coldCache.',
      (allocate) => createMemoryKernels(device, allocate, FLUSH_BYTES)('readMemory'),
    );
    return () => read(1);
  });
}
