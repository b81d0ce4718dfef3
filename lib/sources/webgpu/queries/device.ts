// Sets up the timing of a device that has just been created.

import { FieldWriter } from '../../../format/field-writer';
import { AttributeKey, AttributeType, DropReason, RecordType, RESET_METHODS } from '../../../format/records';
import { wrapHostCalls } from '../host-calls';
import type { AdapterInfo, Device, Encoder } from './api';
import { watchEncoder } from './command-encoder';
import { readBeforeWaitsOf } from './deferred-reads';
import { after, intercept, isIterable, oncePerClass, type Prototype } from './own-calls';
import { PIPELINE_HANDLERS } from './pipeline-names';
import { QueryPool } from './query-pool';
import { Recording } from './recording';
import { source } from './source';
import { measureTickPeriod, ticksAreNanoseconds } from './tick-period';
import { TimedQueue } from './timed-queue';

/** A GPU object, and the number that stands for it in records. */
export interface WatchedGpu {
  readonly id: number;
  readonly object: object;
}

/** By the device, and by its queue. */
const timedQueues = new WeakMap<object, TimedQueue>();

const timeCallsOf = (className: string): ((instance: object) => void) =>
  oncePerClass((prototype: Prototype) => wrapHostCalls({ [className]: { prototype } }, source.hostSpans));
const [timeDeviceCalls, timeQueueCalls, timeBufferCalls] = ['GPUDevice', 'GPUQueue', 'GPUBuffer'].map(
  timeCallsOf,
);

const wrapDeviceClassOf = oncePerClass((prototype) =>
  intercept(prototype, timedQueues, {
    ...PIPELINE_HANDLERS,
    createCommandEncoder: after(({ pool, state }, _, encoder) => {
      const wanted = source.wantedOf(state.gpu);
      if (wanted) watchEncoder(new Recording(encoder as Encoder, pool, wanted));
    }),
    destroy: after((queue) => (queue.destroyed = true)),
  }),
);

/** A tracer that has no device at all says so by itself. */
function warnOfUntimedQueue(): undefined {
  for (const { gpu } of source.queues)
    if (source.wantedOf(gpu))
      source.warn(
        gpu,
        'The program also submits to a WebGPU device that is not timed, and zones leave that work out. To time a ' +
          'device, create a tracer with its GPU object before its adapter is requested.',
      );
}

const wrapQueueClassOf = oncePerClass((prototype) =>
  intercept(
    prototype,
    { get: (queue) => timedQueues.get(queue) ?? warnOfUntimedQueue() },
    {
      submit(queue, { original, self, args }) {
        // WebGPU refuses anything else with an error of its own.
        if (!isIterable(args[0])) return original.apply(self, args);
        return queue.submit([...args[0]] as object[], (buffers) => original.call(self, buffers));
      },
    },
  ),
);

/** Browsers leave out all but the vendor and the architecture. */
export function nameOfAdapter({ description, vendor, architecture }: AdapterInfo): string {
  return description || [vendor, architecture].filter(Boolean).join(' ') || 'WebGPU adapter';
}

function defineDevice(
  id: number,
  gpu: number,
  info: AdapterInfo,
  nsPerTick: number,
  queueLabel: string,
): void {
  const scope = { gpu, session: 0 };
  const device = new FieldWriter()
    .unsigned(id)
    .text(nameOfAdapter(info))
    .text('WebGPU timestamp queries')
    .float64(nsPerTick)
    .byte(1);
  device.attribute(AttributeKey.Api, AttributeType.Text).text('WebGPU');
  // The software drivers that WebGPU runs on compile a shader when it first runs.
  const traits = ['timesOnlyPasses', ...(info.isFallbackAdapter ? ['software', 'compilesAtFirstRun'] : [])];
  for (const trait of traits) device.named(trait, AttributeType.Unsigned).unsigned(1);
  source.bus.define(RecordType.Device, device, scope);

  const queue = new FieldWriter()
    .unsigned(id)
    .unsigned(id)
    .unsigned(64)
    .unsigned(RESET_METHODS.indexOf('command'));
  queue.text(queueLabel || (id > 1 ? `queue ${id}` : 'queue'));
  queue
    .attribute(AttributeKey.WhyNoTimestampCost, AttributeType.Text)
    .text('each pair of them needs a pass of its own');
  source.bus.define(RecordType.Queue, queue, scope);
}

/** The device must have the feature timestamp-query. Resolves to why it cannot be timed, if it cannot. */
export async function timeDevice(
  device: Device,
  info: AdapterInfo,
  { id: gpu, object: gpuObject }: WatchedGpu,
): Promise<string | undefined> {
  const pool = await QueryPool.create(device);
  if (typeof pool === 'string') return `its query sets cannot be created: ${pool}`;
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
  const id = source.queues.length + 1;
  const state = {
    id,
    gpu,
    lastSequence: -1,
    oldestPending: Infinity,
    pendingZones: 0,
    untimedSubmits: 0,
    whyUntimed: DropReason.None,
    lost: false,
  };
  source.queues.push(state);
  defineDevice(id, gpu, info, nsPerTick, device.queue.label);

  // These wrappers go on first, so that their times leave out the others.
  timeDeviceCalls(device);
  timeQueueCalls(device.queue);
  timeBufferCalls(pool.buffer);
  readBeforeWaitsOf(device.queue);
  readBeforeWaitsOf(pool.buffer);
  wrapDeviceClassOf(device);
  wrapQueueClassOf(device.queue);
  const queue = new TimedQueue(gpuObject, device, pool, state);
  timedQueues.set(device, queue).set(device.queue, queue);
  return undefined;
}
