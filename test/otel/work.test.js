// A saved trace is played to the recorder here, because it can hold any kernels and stacks.
const path = require('node:path');
const api = require('@opentelemetry/api');
const { readBatches } = require('../../dist/decode/read-trace');
const { Metrics } = require('../../dist/otel/metrics');
const { TelemetryRecorder } = require('../../dist/otel/telemetry-recorder');
const { writeTrace } = require('../support/outputs/trace-writer');
const { temporaryDirectory } = require('../support/process');
const { startSdk } = require('./sdk');

const directory = temporaryDirectory();

test('spans and gpu.work.time tell apart the kernels of one name, and the places that launch them', async () => {
  const trace = writeTrace(path.join(directory, 'work.gputrace'), (addProcess) => {
    const app = addProcess();
    app.kernel(1, 'aaaa', { entryPoint: 'main' });
    app.kernel(2, 'bbbb', {});
    app.stackFrame(1, 0, { function: 'predict', file: '/app/app.mjs', line: 42, column: 1 });
    const first = { name: 'step', kernel: 1, start: 0, end: 70, attributes: { stack: 1 } };
    const zones = [
      { name: 'conv', kind: 'zone', start: 0, end: 70, zones: [first] },
      { name: 'step', kernel: 2, start: 70, end: 100 },
    ];
    app.submit({ start: 0, end: 100, zones: [{ name: 'model', kind: 'zone', start: 0, end: 100, zones }] });
  });
  const { exported } = startSdk();
  const metrics = new Metrics(api.metrics.getMeter('gpu-tracer'));
  const recorder = new TelemetryRecorder(api.trace.getTracer('gpu-tracer'), metrics);
  for await (const batch of readBatches(trace)) recorder.onBatch(batch);

  const { spans, metrics: points } = await exported();
  expect(spans[0].attributes['gpu.zone.enclosing']).toBe('model');
  expect(spans[1].attributes).toMatchObject({
    'gpu.kernels.name': ['step'],
    'gpu.work.name': ['step', 'step'],
    'gpu.work.kernel': ['aaaa', 'bbbb'],
    'gpu.work.entry_point': ['main', ''],
    'gpu.work.enclosing': ['conv', 'model'],
    'gpu.work.caller': ['/app/app.mjs:42', ''],
    'gpu.work.count': [1, 1],
    'gpu.work.busy_ns': [70, 30],
  });
  expect(points['gpu.kernel.time']).toMatchObject([{ value: 100e-9 }]);
  expect(points['gpu.work.time']).toMatchObject([
    {
      value: 70e-9,
      attributes: {
        'gpu.kernel.name': 'step',
        'gpu.kernel.identity': 'aaaa',
        'gpu.kernel.entry_point': 'main',
        'gpu.zone.enclosing': 'conv',
        'code.file.path': '/app/app.mjs',
        'code.line.number': 42,
      },
    },
    { value: 30e-9, attributes: { 'gpu.kernel.identity': 'bbbb' } },
  ]);
});
