// A zone's kernel, the zone around it and the line that launched it reach every export.
const path = require('node:path');
const { ChromeExporter } = require('../../dist/outputs/chrome');
const { CsvExporter } = require('../../dist/outputs/csv');
const { PerfettoExporter } = require('../../dist/outputs/perfetto/exporter');
const { BLUR, writeAwkwardKernelTrace, writeKernelTrace } = require('../support/outputs/kernels');
const { writeTrace } = require('../support/outputs/trace-writer');
const { AWKWARD_NAMES, exportTraces } = require('../support/outputs/traces');
const { capture } = require('../support/outputs/tracy-viewer');
const { startCli, temporaryDirectory } = require('../support/process');
const { readPerfetto } = require('./support/perfetto-reader');

const directory = temporaryDirectory();
const kernels = writeKernelTrace(path.join(directory, 'kernels.gputrace'));
const awkward = writeAwkwardKernelTrace(path.join(directory, 'awkward.gputrace'));
const exported = async (trace, Exporter) =>
  (
    await exportTraces(
      trace,
      (write, reading) => new Exporter(write, Exporter === CsvExporter ? reading : []),
    )
  ).bytes;
const isBlur = ({ name }) => name === 'blur';
const ARGS = { kernel: BLUR, entryPoint: 'gaussian', enclosing: 'conv' };

async function tracyZones(trace) {
  const { done, waitFor } = startCli(['tracy', trace, '--port', '0']);
  const { gpuZones } = await capture(Number((await waitFor(/127\.0\.0\.1:(\d+)/))[1]));
  await done;
  return gpuZones;
}

test('CSV has them in columns that keep their places, and none is a formula', async () => {
  const [header, first] = `${await exported(kernels, CsvExporter)}`
    .split('\n')
    .map((line) => line.split(','));
  expect(header.slice(21, 29)).toEqual([
    'kernel',
    'entryPoint',
    'enclosing',
    'callerFile',
    'callerLine',
    'netNs',
    'column',
    'callerColumn',
  ]);
  expect(first.slice(18, 29)).toEqual([
    '',
    '',
    'host',
    BLUR,
    'gaussian',
    'conv',
    '/app/app.mjs',
    '42',
    '',
    '',
    '',
  ]);
  expect(`${await exported(awkward, CsvExporter)}`).toContain(",'=1+1,'=1+1,'=1+1,1,,,,");
});

test('Chrome JSON has them as arguments', async () => {
  const events = async (trace) => JSON.parse(await exported(trace, ChromeExporter)).traceEvents;
  expect((await events(kernels)).find(isBlur).args).toMatchObject({ ...ARGS, caller: '/app/app.mjs:42' });
  expect((await events(awkward)).filter(({ cat }) => cat === 'dispatch')).toMatchObject(
    AWKWARD_NAMES.map((text) => ({ args: { entryPoint: text, enclosing: text, caller: `${text}:1` } })),
  );
});

test('Perfetto has them as arguments and a source location', async () => {
  expect(readPerfetto(await exported(kernels, PerfettoExporter)).slices.find(isBlur)).toMatchObject({
    args: ARGS,
    source: { fileName: '/app/app.mjs', lineNumber: 42, functionName: 'predict' },
  });
});

test('Tracy has them in the source location', async () => {
  const launched = { function: `gaussian@${BLUR} in conv`, file: '/app/app.mjs', line: 42 };
  expect((await tracyZones(kernels)).filter(isBlur)).toMatchObject([
    launched,
    launched,
    { function: `gaussian@${BLUR}`, file: '', line: 0 },
  ]);
});

test('more launches than Tracy has source locations cost no zone its name', async () => {
  const trace = writeTrace(path.join(directory, 'many.gputrace'), (addProcess) => {
    const app = addProcess();
    app.kernel(1, BLUR, {});
    for (let layer = 0; layer < 200; layer++) {
      const times = { start: 200 * layer, end: 200 * layer + 200 };
      const zones = Array.from({ length: 200 }, (_, i) => {
        return { name: `kernel ${i}`, kernel: 1, start: times.start + i, end: times.start + i + 1 };
      });
      app.submit({ ...times, zones: [{ name: `layer ${layer}`, kind: 'label', ...times, zones }] });
    }
  });
  const zones = await tracyZones(trace);
  expect(zones.filter(({ name }) => name.startsWith('kernel '))).toHaveLength(40_000);
  expect(zones.at(-1).function).toBe(`dispatch@${BLUR}`);
});
