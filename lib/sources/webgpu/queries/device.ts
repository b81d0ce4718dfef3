// Sets up the timing of a device that has just been created.

import { AttributeKey, DropReason } from '../../../format/records';
import {
  type AdapterInfo,
  type Device,
  type Encoder,
  type GpuBuffer,
  INSIDE_PASSES,
  OWN_LABEL,
  nameOfAdapter,
} from '../api';
import { SUBMIT } from '../details';
import { after, intercept, oncePerClass, type WebGpuClasses } from '../intercept';
import { watchPipelinesOf } from '../pipelines';
import { tracingTime } from '../tracing-time';
import { watchEncoder } from './command-encoder';
import { ASSUMED_COST, measurePassCost } from './cost-probe';
import type { DawnEvents } from './dawn-events';
import { readBeforeWaitsOf } from './deferred-reads';
import { DetailSampler } from './detail-sampler';
import { publishDevice } from './device-records';
import { host } from './host';
import { labelOf } from './labels';
import { asTracer, inProgramCalls, isIterable } from './own-calls';
import type { MeasuredTiming } from './pending-submits';
import { QueryPool } from './query-pool';
import { ReadbackBuffers } from './readback-buffers';
import { Recording } from './recording';
import { watchBundleEncoder } from './render-pass';
import { type QueueState, source } from './source';
import { zoneCostOf } from './submission-cost';
import { measureTickPeriod, ticksAreNanoseconds } from './tick-period';
import { timeBufferCalls, timeDeviceCalls, timeQueueCalls, timeTextureCalls } from './timed-classes';
import { sharesReads, TimedQueue } from './timed-queue';

/** A GPU object, and the number that stands for it in records. */
export interface WatchedGpu {
  readonly id: number;
  readonly object: object;
  readonly events: DawnEvents;
  /** If it is set, each device that is to be timed is requested through it. */
  aroundRequest?: (request: () => Promise<Device>) => Promise<Device>;
}

/** By the device, and by its queue. */
const timedQueues = new WeakMap<object, TimedQueue>();

const wrapDeviceClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(timedQueues), {
    createCommandEncoder: after((queue, [descriptor], encoder) => {
      const wanted = source.wantedOf(queue.state.gpu);
      if (!wanted) return;
      const label = labelOf(encoder as Encoder, descriptor);
      watchEncoder(new Recording(encoder as Encoder, queue.timing, wanted, queue.lotFor(wanted), label));
    }),
    createBuffer: after((queue, _, buffer) => queue.addBuffer(buffer as GpuBuffer)),
    createTexture: after((_, __, texture) => timeTextureCalls(texture)),
    createRenderBundleEncoder: after((_, __, encoder) => watchBundleEncoder(encoder)),
    destroy(queue, { original, self, args }) {
      tracingTime.leaveOut(() => queue.beforeDestroy());
      return original.apply(self, args);
    },
  }),
);

/** A tracer that has no device at all says so by itself. */
function noteUntimedQueue(): undefined {
  source.noteUntimedSubmit(DropReason.UntracedDevice);
  for (const { gpu } of source.queues)
    if (gpu && source.wantedOf(gpu))
      source.warn(
        gpu,
        'The program also submits to a WebGPU device that is not timed, and zones leave that work out. To time a ' +
          'device, create a tracer with its GPU object before its adapter is requested.',
      );
}

/** From now on, submits to the queues of this class are timed, or else noticed. */
export const wrapQueueClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls({ get: (queue) => timedQueues.get(queue) ?? noteUntimedQueue() }), {
    submit(queue, { original, self, args }) {
      // WebGPU refuses anything else with an error of its own.
      if (!(queue.takesOnlyArrays ? Array.isArray(args[0]) : isIterable(args[0])))
        return original.apply(self, args);
      return queue.submit([...(args[0] as Iterable<unknown>)] as object[], (buffers) =>
        original.call(self, buffers),
      );
    },
  }),
);

const noticeEncodersOf = oncePerClass((prototype) =>
  intercept(
    prototype,
    inProgramCalls({ get: (device) => (timedQueues.has(device) ? undefined : noteUntimedQueue()) }),
    { createCommandEncoder: after(() => {}) },
  ),
);

/** Notices the submits to devices that are older than the tracer. bun-webgpu shows no class of queues. */
export function noticeOlderDevices({ GPUQueue, GPUDevice }: WebGpuClasses): void {
  if (GPUQueue?.prototype) wrapQueueClassOf(Object.create(GPUQueue.prototype) as object);
  else if (GPUDevice?.prototype) noticeEncodersOf(Object.create(GPUDevice.prototype) as object);
}

function defineDevice(
  state: QueueState,
  info: AdapterInfo,
  timing: MeasuredTiming,
  queueLabel: string,
): void {
  const { id } = state;
  const whyNoCost = info.isFallbackAdapter
    ? 'on this driver it depends on the work'
    : 'no constant cost could be measured';
  publishDevice(state, {
    name: nameOfAdapter(info),
    driver: 'WebGPU timestamp queries',
    api: 'WebGPU',
    nsPerTick: timing.nsPerTick,
    trait: 'timesOnlyPasses',
    isSoftware: Boolean(info.isFallbackAdapter),
    queueName:
      (queueLabel || (id > 1 ? `queue ${id}` : 'queue')) +
      (host.threadId ? ` of Worker ${host.threadId}` : ''),
    cost: timing.knowsGpuCost
      ? [AttributeKey.TimestampCost, Math.round(timing.cost.insideNs)]
      : [AttributeKey.WhyNoTimestampCost, whyNoCost],
  });
}

/** Any GPU but these may draw a pass tile by tile, and a time between two draws then means nothing. */
function drawsInOrder({ vendor, architecture }: AdapterInfo): boolean {
  return !host.isApple && (/^(nvidia|amd|intel)$/.test(vendor!) || architecture === 'swiftshader');
}

function primeQueries(device: Device, pool: QueryPool): Promise<boolean> {
  const encoder = device.createCommandEncoder({ label: OWN_LABEL });
  const queries = pool.prime(encoder);
  device.queue.submit([encoder.finish()]);
  return new ReadbackBuffers().readNow(device, pool, queries);
}

/** The device must have the feature timestamp-query. Resolves to why it cannot be timed, if it cannot. */
export async function timeDevice(
  device: Device,
  info: AdapterInfo,
  watched: WatchedGpu,
): Promise<string | undefined> {
  const gpu = watched.id;
  const pool = await QueryPool.create(device);
  if (typeof pool === 'string') return `its query sets cannot be created: ${pool}`;
  await watched.events.learnLater(() => asTracer(() => device.queue.onSubmittedWorkDone()));
  const wanted = source.wantedOf(gpu);
  // Metal lets passes overlap, and never waits for a query.
  const isMetal = info.vendor === 'apple' || host.isApple;
  if (wanted && sharesReads(wanted, watched) && !isMetal) await asTracer(() => primeQueries(device, pool));
  let nsPerTick = 1;
  if (!ticksAreNanoseconds(info)) {
    nsPerTick = await measureTickPeriod(device, pool);
    if (nsPerTick === 0) return 'its timestamps are in ticks whose length cannot be measured';
    source.warn(
      gpu,
      `Deno gives the timestamps of ${nameOfAdapter(info)} in ticks, and does not say how long one is. All its times are ` +
        `estimates, from a tick that was measured as ${nsPerTick.toPrecision(3)} ns.`,
    );
  }
  const timesInsidePasses = device.features.has(INSIDE_PASSES);
  const measures = wanted !== undefined && wanted.detail >= SUBMIT && !host.isWgpuOnMetal;
  const cost = measures ? await measurePassCost(device, pool, nsPerTick, timesInsidePasses) : ASSUMED_COST;
  // That was the tracer's start, and no cost of the first submit.
  tracingTime.take();
  tracingTime.isCoarse = host.isPage;
  const timing = {
    pool,
    sampler: new DetailSampler(zoneCostOf(cost), host.nowNs() % 2 ** 32),
    timesInsidePasses,
    whyNoDraws: !timesInsidePasses
      ? DropReason.OnlyPasses
      : drawsInOrder(info)
        ? DropReason.None
        : DropReason.Tiled,
    keepsOrder: !isMetal,
    needsPriming: !isMetal,
    nsPerTick,
    cost,
    knowsGpuCost: cost.isConstant && !info.isFallbackAdapter && !isMetal,
  };
  const state = source.addQueue(gpu);
  defineDevice(state, info, timing, device.queue.label);

  // A pipeline is registered by the time that its host span is recorded, so that the span can name its kernel.
  watchPipelinesOf(device);
  // These wrappers go on next, so that their times leave out the others.
  timeDeviceCalls(device);
  timeQueueCalls(device.queue);
  timeBufferCalls(pool.buffer);
  readBeforeWaitsOf(device.queue);
  readBeforeWaitsOf(pool.buffer);
  wrapDeviceClassOf(device);
  const queue = new TimedQueue(watched, device, timing, state);
  timedQueues.set(device, queue).set(device.queue, queue);
  return undefined;
}
