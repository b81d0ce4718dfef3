// What threads did is shown beside the queues.
const path = require('node:path');
const { ChromeExporter } = require('../../dist/outputs/chrome');
const { PerfettoExporter } = require('../../dist/outputs/perfetto/exporter');
const { HostTrace, ns } = require('../support/outputs/host-trace');
const { writeTrace } = require('../support/outputs/trace-writer');
const { exportTraces } = require('../support/outputs/traces');
const { capture } = require('../support/outputs/tracy-viewer');
const { startCli, temporaryDirectory } = require('../support/process');
const { readPerfetto } = require('./support/perfetto-reader');

const MAIN = 'main /app/app.mjs:1';
const trace = writeTrace(path.join(temporaryDirectory(), 'threads.gputrace'), (add) => {
  const host = new HostTrace(add());
  host.app.kernel(1, 'abc', {});
  host
    .span('compile', 2, 3, {
      name: 'vkCreateComputePipelines',
      compiled: { name: 'blur', kernel: 1 },
      cacheHit: 0,
    })
    .span('compile', 1, 4, { name: 'createComputePipeline', stack: ['setUp /app/app.mjs:7'] })
    .span('readback', 3, 9, { name: 'mapAsync', async: 1, bytes: 64 })
    .span('script', 0, 2, { stack: [MAIN, 'parse /app/app.mjs:20'] })
    .span('script', 2, 5, { stack: [MAIN] })
    .span('idle', 5, 6)
    .span('script', 6, 7, { stack: [MAIN] })
    .span('gc', 7, 8, { name: 'garbage collection' })
    .work(8, 9, { thread: 2, kind: 'copy', name: 'copyBuffer', attributes: { bytes: 5e6 } });
});
const exported = async (Exporter) => (await exportTraces(trace, (write) => new Exporter(write))).bytes;

/** Lane, name, and duration in ms. */
const EXPECTED = [
  ['main (thread 1)', 'createComputePipeline', 3],
  ['main (thread 1)', 'vkCreateComputePipelines', 1],
  ['main (thread 1), promises', 'mapAsync', 6],
  ['main (thread 1), JavaScript', 'main', 5],
  ['main (thread 1), JavaScript', 'parse', 2],
  ['main (thread 1), JavaScript', 'main', 1],
  ['main (thread 1), JavaScript', 'garbage collection', 1],
  ['helper (thread 2)', 'submit', 0],
].sort();

function expectArguments(argsOf) {
  expect(argsOf('vkCreateComputePipelines')).toEqual({ pipeline: 'blur', kernel: 'abc', cacheHit: false });
  expect(argsOf('mapAsync')).toEqual({ bytes: 64 });
  expect(argsOf('copyBuffer')).toMatchObject({ bytes: 5e6, 'GB/s': 5 });
}

test('in Perfetto', async () => {
  const { slices } = readPerfetto(await exported(PerfettoExporter));
  const onThreads = slices.filter(({ track }) => track.includes('(thread'));
  expect(onThreads.map(({ track, name, durationNs }) => [track, name, durationNs / 1e6]).sort()).toEqual(
    EXPECTED,
  );
  const named = (wanted) => slices.find(({ name }) => name === wanted);
  expect(named('parse')).toMatchObject({ level: 1, source: { fileName: '/app/app.mjs', lineNumber: 20 } });
  expect(named('createComputePipeline').source).toMatchObject({ lineNumber: 7 });
  expectArguments((name) => named(name).args);
});

test('in Chrome JSON', async () => {
  const { traceEvents: events } = JSON.parse(await exported(ChromeExporter));
  const lanes = new Map(
    events.filter(({ name }) => name === 'thread_name').map(({ tid, args }) => [tid, args.name]),
  );
  const onThreads = events.filter(({ ph, tid }) => ph === 'X' && lanes.get(tid).includes('(thread'));
  expect(
    onThreads.map(({ tid, name, dur }) => [lanes.get(tid), name, Math.round(dur) / 1000]).sort(),
  ).toEqual(EXPECTED);
  expectArguments((wanted) => events.find(({ name }) => name === wanted).args);
});

test('in Tracy', async () => {
  const { done, waitFor } = startCli(['tracy', trace, '--port', '0']);
  const { hostZones } = await capture(Number((await waitFor(/127\.0\.0\.1:(\d+)/))[1]));
  await done;
  expect(hostZones.map(({ name, duration }) => [name, duration]).sort()).toEqual(
    EXPECTED.map(([, name, ms]) => [name, ns(ms)]).sort(),
  );
});
