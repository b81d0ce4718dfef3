// Uses every exported type and each of its members. It is only compiled, never run.
import { metrics, trace } from '@opentelemetry/api';
import { GpuTracerError, createGpuTracer, includeDir, readTrace, webgpuFlags } from 'gpu-tracer';
import type {
  Detail,
  GpuTracer,
  Handle,
  QueueStats,
  SourceLocation,
  TracerOptions,
  TracerStats,
  VulkanHandles,
  WaitOptions,
  Zone,
  ZoneBatch,
  ZoneOptions,
  ZoneSummary,
} from 'gpu-tracer';
import { compare, formatMeasurements, gpuTimed, measure, measureInterleaved } from 'gpu-tracer/bench';
import type {
  CompareOptions,
  Comparison,
  InterleavedComparison,
  MeasureOptions,
  Measurement,
} from 'gpu-tracer/bench';
import { type InstrumentOptions, instrument } from 'gpu-tracer/otel';

/** Compiles only if `value` is a T, and is not `any`, which would pass for every type. */
declare function is<T>(): <Value extends T>(
  value: Value,
  ...ifAny: 0 extends 1 & Value ? [never] : []
) => void;
const [isNumber, isString, isBoolean, isBigint] = [is<number>(), is<string>(), is<boolean>(), is<bigint>()];

const details: Detail[] = ['zones', 'submit', 'barrier', 'dispatch', 'draw'];
const handles: Handle[] = [1n, 1, new BigUint64Array(1)];
const [handle] = handles;
const source: SourceLocation = { file: 'app.ts', line: 1, function: 'main' };
const vulkan: VulkanHandles = {
  instance: handle,
  physicalDevice: handle,
  device: handle,
  queues: [
    { queue: handle, family: 0, name: 'main' },
    { queue: handle, family: 1 },
  ],
  getInstanceProcAddr: handle,
  hostQueryReset: true,
  calibratedTimestamps: true,
};
const tracerOptions: TracerOptions[] = [
  {},
  {
    vulkan,
    detail: details[0],
    enabled: true,
    output: 'app.gputrace',
    console: true,
    tracy: true,
    counters: true,
  },
  { tracy: { port: 0, host: '127.0.0.1', waitAtExit: true }, counters: ['power'] as string[] },
  { vulkan: { instance: handle, physicalDevice: handle, device: handle, queues: [] }, tracy: {} },
  { maxPendingZones: 1, maxRetainedZones: 1 },
];
const zoneOptions: ZoneOptions[] = [
  {},
  { commandBuffer: handle, viewCount: 2, queue: handle, source },
  { source: { file: 'app.ts', line: 1 } },
];
const wait: WaitOptions = { timeoutMs: 1000 };

function readZone(zone: Zone): void {
  isNumber(zone.id);
  is<number | null>()(zone.parentId);
  isString(zone.name);
  isString(zone.kind);
  isNumber(zone.pid);
  is<string | null>()(zone.queue);
  isNumber(zone.depth);
  isNumber(zone.frame);
  isBigint(zone.submitNs);
  isBigint(zone.startNs);
  isBigint(zone.endNs);
  isNumber(zone.durationNs);
  isNumber(zone.busyNs);
  isBoolean(zone.shared);
  is<{ file: string; line: number; function?: string } | undefined>()(zone.source);
  is<[number, number, number] | undefined>()(zone.groups);
}

function readSummary(row: ZoneSummary): void {
  isString(row.name);
  isString(row.kind);
  for (const key of ['count', 'totalNs', 'selfNs', 'meanNs', 'medianNs', 'p95Ns', 'minNs', 'maxNs'] as const)
    isNumber(row[key]);
}

function readBatch(batch: ZoneBatch): void {
  for (const zone of batch) readZone(zone);
  batch.summary().forEach(readSummary);
  isNumber(batch.length);
  isNumber(batch.dropped);
  isNumber(batch.evicted);
  isBoolean(batch.complete);
  is<readonly string[]>()(batch.warnings);
}

function readQueue(queue: QueueStats): void {
  isString(queue.name);
  isString(queue.device);
  is<'host' | 'command' | 'unsupported'>()(queue.reset);
  is<'calibrated' | 'estimated'>()(queue.clock);
  isNumber(queue.clockErrorNs);
}

function readStats(stats: TracerStats): void {
  for (const key of ['delivered', 'pending', 'dropped', 'invalid'] as const) isNumber(stats[key]);
  stats.queues.forEach(readQueue);
  is<string[]>()(stats.warnings);
}

export async function useTracer(): Promise<void> {
  using disposed = createGpuTracer();
  await using tracer: GpuTracer = createGpuTracer(tracerOptions[0]);
  isNumber(tracer.beginZone('zone'));
  tracer.endZone(tracer.beginZone('zone', zoneOptions[0]), handle);
  tracer.endZone(1);
  isString(tracer.zone('zone', () => 'value'));
  is<Promise<number>>()(tracer.zone('zone', async () => 1, zoneOptions[0]));
  isNumber(tracer.submit(handle, handles, () => 0));
  tracer.discard(handle);
  tracer.frame();
  is<object | null>()(tracer.nativeHandle());
  tracer.subscribe(readBatch)();
  readStats(disposed.stats());
  [
    tracer.collect(),
    tracer.flushSync(),
    tracer.flushSync(wait),
    tracer.closeSync(),
    tracer.closeSync(wait),
  ].forEach(readBatch);
  for (const batch of [
    tracer.flush(),
    tracer.flush({ ...wait, signal: AbortSignal.abort() }),
    tracer.close(),
    tracer.close(wait),
  ])
    await batch.then(readBatch);
  for await (const batch of readTrace('app.gputrace')) readBatch(batch);
  isString(includeDir);
  is<string[]>()(webgpuFlags);
  // @ts-expect-error: the declarations must still refuse what is wrong.
  createGpuTracer({ detail: 'everything' });
}

export function useError(caught: unknown): Error {
  if (caught instanceof GpuTracerError) {
    isString(caught.code);
    is<'GpuTracerError'>()(caught.name);
  }
  return Math.random() < 0.5
    ? new GpuTracerError('ERR_TIMEOUT', 'message')
    : new GpuTracerError('ERR_OF_MY_OWN', 'message', { cause: caught });
}

/** As a program would write one down, for example as the baseline of a test. */
const baseline: Measurement = {
  version: 1,
  name: 'blur',
  device: 'GPU',
  driver: '1.0',
  samplesNs: [1],
  medianNs: 1,
  intervalNs: [1, 1],
  spread: 0,
  hostNs: 1,
  zones: [
    {
      name: 'blur',
      kind: 'dispatch',
      count: 1,
      totalNs: 1,
      selfNs: 1,
      meanNs: 1,
      medianNs: 1,
      p95Ns: 1,
      minNs: 1,
      maxNs: 1,
    },
  ],
  zoneIterations: 1,
  warnings: [],
};

function readMeasurement(result: Measurement): void {
  for (const key of ['version', 'medianNs', 'spread', 'hostNs', 'zoneIterations'] as const)
    isNumber(result[key]);
  for (const key of ['name', 'device', 'driver'] as const) isString(result[key]);
  is<number[]>()(result.samplesNs);
  is<[number, number]>()(result.intervalNs);
  is<[number, number] | undefined>()(result.clockMhz);
  is<number | undefined>()(result.gbPerSecond);
  is<number | undefined>()(result.gflops);
  result.zones.forEach(readSummary);
  is<string[]>()(result.warnings);
}

function readComparison(comparison: Comparison): void {
  is<'same' | 'faster' | 'slower' | 'unclear'>()(comparison.verdict);
  isNumber(comparison.ratio);
  is<[number, number]>()(comparison.interval);
  is<string[]>()(comparison.warnings);
}

export async function useBench(tracer: GpuTracer, work: () => Promise<void>): Promise<void> {
  const options: MeasureOptions = { maxTimeMs: 1, minSamples: 1, targetNoise: 1, bytes: 1, flops: 1 };
  const threshold: CompareOptions = { thresholdPercent: 1 };
  const results = [await measure(tracer, 'blur', work), await measure(tracer, 'blur', () => 1, options)];
  const interleaved: InterleavedComparison = await measureInterleaved(tracer, 'blur', work, work, {
    ...options,
    ...threshold,
  });
  [...results, interleaved.before, interleaved.after].forEach(readMeasurement);
  [
    interleaved,
    await measureInterleaved(tracer, 'blur', work, work),
    compare(baseline, results[0]),
    compare(baseline, results[0], threshold),
  ].forEach(readComparison);
  isString(formatMeasurements(baseline));
  isString(formatMeasurements(results as readonly Measurement[]));
  isNumber((await gpuTimed(tracer, work)()).overriddenDuration);
}

export function useOpenTelemetry(tracer: GpuTracer): void {
  const options: InstrumentOptions = {
    tracerProvider: trace.getTracerProvider(),
    meterProvider: metrics.getMeterProvider(),
  };
  is<() => void>()(instrument(tracer, options));
  instrument(tracer)();
}
