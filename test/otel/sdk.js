// OpenTelemetry's real SDK, keeping in memory what it would export. For programs of test/support/program.js.
const api = require('@opentelemetry/api');
const { MeterProvider, MetricReader } = require('@opentelemetry/sdk-metrics');
const {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} = require('@opentelemetry/sdk-trace-node');
const { instrument } = require('gpu-tracer/otel');

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

const nanoseconds = ([seconds, rest]) => BigInt(seconds) * 1_000_000_000n + BigInt(rest);

/** Registers the SDK globally. Without `keepSpans`, spans are recorded and go nowhere. */
function startSdk({ keepSpans = true } = {}) {
  const exporter = new InMemorySpanExporter();
  const reader = new Reader();
  const provider = new NodeTracerProvider({
    spanProcessors: keepSpans ? [new SimpleSpanProcessor(exporter)] : [],
  });
  provider.register();
  api.metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));

  return {
    instrument,

    inSpan: (name, work) =>
      api.trace.getTracer('test').startActiveSpan(name, async (span) => {
        await work();
        span.end();
      }),

    /** The GPU's spans, each with the name of its parent; and the points of each metric. */
    async exported() {
      await provider.forceFlush();
      const all = exporter.getFinishedSpans();
      const names = new Map(all.map((span) => [span.spanContext().spanId, span.name]));
      const spans = all
        .filter((span) => span.instrumentationScope.name === 'gpu-tracer')
        .map((span) => ({
          name: span.name,
          parent: names.get(span.parentSpanContext?.spanId),
          startNs: nanoseconds(span.startTime),
          endNs: nanoseconds(span.endTime),
          attributes: span.attributes,
        }));
      const metrics = (await reader.collect()).resourceMetrics.scopeMetrics
        .flatMap((scope) => scope.metrics)
        .map(({ descriptor, dataPoints }) => [
          descriptor.name,
          dataPoints.map(({ attributes, value }) => ({ attributes, value })),
        ]);
      return { spans, metrics: Object.fromEntries(metrics) };
    },
  };
}

module.exports = { startSdk };
