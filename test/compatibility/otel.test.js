// `gpu-tracer/otel`.
const { runProgram } = require('../support/program');

async function serve({ require, Device }, isGlobal) {
  const api = require('@opentelemetry/api');
  const { MeterProvider, MetricReader } = require('@opentelemetry/sdk-metrics');
  const {
    InMemorySpanExporter,
    NodeTracerProvider,
    SimpleSpanProcessor,
  } = require('@opentelemetry/sdk-trace-node');
  class Reader extends MetricReader {
    async onForceFlush() {}
    async onShutdown() {}
  }
  const [exporter, reader] = [new InMemorySpanExporter(), new Reader()];
  const tracerProvider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const meterProvider = new MeterProvider({ readers: [reader] });
  // Where the providers are passed as options, the global one exports nothing.
  (isGlobal ? tracerProvider : new NodeTracerProvider()).register();
  if (isGlobal) api.metrics.setGlobalMeterProvider(meterProvider);

  const { instrument } = require('gpu-tracer/otel');
  const tracer = require('gpu-tracer').createGpuTracer({ maxRetainedZones: 0, maxPendingZones: 10 });
  const stop = isGlobal ? instrument(tracer) : instrument(tracer, { tracerProvider, meterProvider });
  const gpu = new Device();
  const work = () => gpu.run((commands) => commands.dispatch(1000, 1, 'blur').dispatch(3000, 1, 'blur'));

  const requestId = api.trace.getTracer('shop').startActiveSpan('request', (request) => {
    tracer.zone('thumbnail', work, { source: { file: 'shop.js', line: 7 } });
    return request.spanContext().spanId;
  });
  await tracer.flush();
  // More zones than maxPendingZones, so that some are lost. They take no time, and so change no other metric.
  gpu.run((commands) => {
    for (let i = 0; i < 20; i++) commands.dispatch(0, 1, 'blur');
  });
  await tracer.flush();
  const { dropped } = tracer.stats();
  stop();
  tracer.zone('after the stop', work);
  await tracer.close();

  await tracerProvider.forceFlush();
  const spans = exporter.getFinishedSpans().map(({ name, parentSpanContext, duration, attributes }) => {
    return { name, parentId: parentSpanContext?.spanId, duration, attributes };
  });
  const metrics = (await reader.collect()).resourceMetrics.scopeMetrics
    .flatMap((scope) => scope.metrics)
    .map(({ descriptor: { name, unit }, dataPoints: [{ attributes, value }] }) => [
      name,
      { unit, attributes, value },
    ]);
  return { requestId, dropped, spans, metrics: Object.fromEntries(metrics) };
}

test.each([
  ['the global providers', true],
  ['the providers that it is given', false],
])('instrument() sends every attribute and metric to %s, until it is stopped', async (_, args) => {
  const { requestId, dropped, spans, metrics } = await runProgram(serve, { args });
  const queue = { 'gpu.device': 'Simulated GPU', 'gpu.queue': 'graphics 0.0' };
  const zone = { ...queue, 'gpu.zone.name': 'thumbnail', 'gpu.zone.shared': false };
  expect(spans).toMatchObject([
    {
      name: 'thumbnail',
      parentId: requestId,
      duration: [0, 4000],
      attributes: {
        ...queue,
        'gpu.busy_ns': 4000,
        'gpu.wait_ns': expect.any(Number),
        'gpu.zone.shared': false,
        'gpu.kernels.name': ['blur'],
        'gpu.kernels.count': [2],
        'gpu.kernels.busy_ns': [4000],
        'gpu.zone.id': expect.any(Number),
        'gpu.clock_error_ns': expect.any(Number),
        'code.file.path': 'shop.js',
        'code.line.number': 7,
      },
    },
  ]);
  const seconds = expect.closeTo(4e-6, 12);
  expect(dropped).toBeGreaterThan(0);
  expect(metrics).toMatchObject({
    'gpu.time': { unit: 's', attributes: zone, value: seconds },
    'gpu.kernel.time': { unit: 's', attributes: { ...queue, 'gpu.kernel.name': 'blur' }, value: seconds },
    'gpu.zone.duration': { unit: 's', attributes: zone, value: { count: 1, sum: seconds } },
    'gpu.zone.lost': { value: dropped },
  });
});
