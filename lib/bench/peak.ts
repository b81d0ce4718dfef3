// The probe that finds how much memory a device can move, and how much arithmetic it can do, in a second.

import { invalid } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import { realNowMs } from '../util/real-clock';
import type { GpuTracer } from '../tracer/types';
import { checkTracer } from '../tracer/check-tracer';
import { IterationRunner } from './iteration-runner';
import type { DevicePeak, WebGpuDevice } from './types';
import { unseenDeviceError } from './warnings';
import { createArithmeticKernel, FLOPS_PER_WORKGROUP } from './webgpu/arithmetic-kernel';
import { type Allocate, createChecked, type Device, isWebGpuDevice, oncePerDevice } from './webgpu/device';
import { createMemoryKernels } from './webgpu/memory-kernels';

/** A submit grows until it takes this long. Its fixed costs then vanish, and it is still far from any watchdog. */
const SUBMIT_NS = 10e6;
/** How long a kernel runs at its full size, so that an idle GPU has time to raise its clock. */
const RUN_MS = 300;
const MIN_RUNS = 3;
/** Both are several times what the fastest GPUs do in SUBMIT_NS. */
const MAX_WORKGROUPS = 2 ** 20;
const MAX_PASSES = 2 ** 9;
/** A GPU streams through several times what a very large cache holds. A CPU would take too long for that. */
const MEMORY_BYTES = { hardware: 512 * 2 ** 20, software: 64 * 2 ** 20 };

const ADVICE = 'Give the option peak the figures of the device instead, as { gbPerSecond, gflops }.';

type CreateKernels = (allocate: Allocate) => ((size: number) => void)[];

/** How much of a kernel's size the device gets through in a nanosecond, in its fastest run. */
async function rateOf(time: (size: number) => Promise<number>, maxSize: number): Promise<number> {
  // The first run may compile the kernel and fill its memory.
  await time(1);
  let size = 1;
  // A size must be slow twice, so that one interruption by another program does not end the growth.
  while (size < maxSize && ((await time(size)) < SUBMIT_NS || (await time(size)) < SUBMIT_NS)) size *= 2;

  // A disturbance only ever adds time, so the fastest run is the nearest to the peak.
  let fastestNs = Infinity;
  const endMs = realNowMs() + RUN_MS;
  for (let runs = 0; runs < MIN_RUNS || realNowMs() < endMs; runs++)
    fastestNs = Math.min(fastestNs, await time(size));
  return size / fastestNs;
}

async function probe(runner: IterationRunner, device: Device): Promise<DevicePeak> {
  const { access } = runner;
  if (!access.attached) throw unseenDeviceError('The probe', false);
  access.coarsen(true);
  let deviceName = '';
  const time = async (submit: () => void): Promise<number> => {
    const { gpuNs, lost, devices } = await runner.runIteration(submit);
    if (lost > 0) {
      const message = `The probe's work could not be timed. tracer.stats().warnings says why. ${ADVICE}`;
      throw new GpuTracerError('ERR_ZONES_LOST', message);
    }
    if (gpuNs === 0) throw unseenDeviceError('The probe', true);
    deviceName = [...devices].join(', ');
    return gpuNs;
  };
  /** The highest rate of the kernels that `create` makes. Their buffers are destroyed afterwards. */
  const fastestOf = async (maxSize: number, advice: string, create: CreateKernels): Promise<number> => {
    const { value: kernels, destroy } = await createChecked(device, 'the probe', advice, create);
    try {
      let fastest = 0;
      for (const submit of kernels)
        fastest = Math.max(fastest, await rateOf((size) => time(() => submit(size)), maxSize));
      return fastest;
    } finally {
      destroy();
    }
  };

  const workgroupsPerNs = await fastestOf(MAX_WORKGROUPS, ADVICE, (allocate) => [
    createArithmeticKernel(device, allocate),
  ]);
  const isSoftware = access.devices().some(({ name, software }) => software && name === deviceName);
  const bytes = MEMORY_BYTES[isSoftware ? 'software' : 'hardware'];
  const advice = `It needs ${bytes / 2 ** 20} MiB of GPU memory. ${ADVICE}`;
  const passesPerNs = await fastestOf(MAX_PASSES, advice, (allocate) => {
    const compile = createMemoryKernels(device, allocate, bytes);
    return [compile('readMemory'), compile('copyMemory')];
  });
  return {
    device: deviceName,
    gbPerSecond: passesPerNs * bytes,
    gflops: workgroupsPerNs * FLOPS_PER_WORKGROUP,
  };
}

const peakOf = oncePerDevice((device, tracer: GpuTracer) =>
  IterationRunner.with(tracer, (runner) => probe(runner, device)),
);

/**
 * Measures the memory bandwidth that a WebGPU device reaches, and its rate of 32-bit floating-point operations. The
 * probe runs once for each device, and later calls give the same figures. On a GPU it borrows 512 MiB of memory.
 * Errors reject the promise.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `tracer` is not a tracer, or `device` is not a WebGPU device.
 * @throws {GpuTracerError} `ERR_WEBGPU` if the device cannot run the probe, as when its memory is full.
 * @throws {GpuTracerError} `ERR_NO_GPU_WORK` if the tracer does not see the device's work.
 * @throws {GpuTracerError} `ERR_ZONES_LOST` if the probe's work could not be timed.
 * @throws {GpuTracerError} `ERR_UNSUPPORTED` if WebGPU rounds its timestamps, and the work is too short for that.
 * @throws {GpuTracerError} `ERR_DISABLED` if the tracer is disabled.
 * @throws {GpuTracerError} `ERR_CLOSED`, `ERR_TIMEOUT` or `ERR_DEVICE_LOST` if a flush fails.
 * @example
 * import { measurePeak } from 'gpu-tracer/bench';
 *
 * const { gbPerSecond, gflops } = await measurePeak(tracer, device);
 */
export async function measurePeak(tracer: GpuTracer, device: WebGpuDevice): Promise<DevicePeak> {
  checkTracer(tracer);
  if (!isWebGpuDevice(device)) {
    throw invalid('device', device, 'the GPUDevice from requestDevice(), because the probe needs WebGPU');
  }
  return { ...(await peakOf(device, tracer)) };
}
