const { runNode } = require('../support/process');
const { WAYS, runProgram } = require('../support/program');

const MS = 1_000_000n;

/** A counter of seconds as rows of the values of these attributes, then nanoseconds. */
const rows = (points, ...keys) =>
  points
    .map(({ attributes, value }) => [...keys.map((key) => attributes[key]), Math.round(value * 1e9)])
    .sort();
const gpuTime = (metrics) => rows(metrics['gpu.time'], 'gpu.zone.name', 'gpu.zone.shared');
const kernelsOf = ({ attributes }) =>
  attributes['gpu.kernels.name']?.map((name, i) => [
    name,
    attributes['gpu.kernels.count'][i],
    attributes['gpu.kernels.busy_ns'][i],
  ]);

describe.each(WAYS)('through %s', (way) => {
  test('a zone is a span under the one that was active when it began, at its GPU time', async () => {
    const { spans, zones, offsetNs } = await runProgram(
      async ({ open, require, now, atOnce }) => {
        const { instrument, inSpan, exported } = require('../otel/sdk').startSdk();
        const { gpu, tracer, queue, finish } = open();
        instrument(tracer);
        let buffer;
        await inSpan('recording', () => (buffer = gpu.record((commands) => commands.timed('blur', 700))));
        await inSpan('request', () =>
          tracer.zone('step', () => {
            atOnce(() => queue.submit([buffer])).wait();
            atOnce(() => gpu.queue(0, 1).submit([gpu.record((commands) => commands.dispatch(50))])).wait();
          }),
        );
        queue.submit([buffer]);
        const zones = [];
        await inSpan('collecting', async () => zones.push(...(await tracer.flush())));
        // A thread can only be delayed between the two readings.
        const offsets = Array.from({ length: 20 }, () => BigInt(Date.now()) * 1_000_000n - now());
        return finish({ zones, ...(await exported()), offsetNs: offsets.reduce((a, b) => (a > b ? a : b)) });
      },
      { way },
    );
    expect(
      spans.map(({ name, parent, attributes }) => [name, parent, attributes['gpu.busy_ns']]).sort(),
    ).toEqual([
      ['blur', undefined, 700],
      ['blur', 'recording', 700],
      ['step', 'request', 50],
      ['step', 'request', 700],
    ]);
    const shiftNs = spans[0].startNs - zones[0].startNs;
    expect(Math.abs(Number(shiftNs - offsetNs))).toBeLessThan(2e6);
    expect(spans).toMatchObject(
      zones.map(({ id, queue, startNs, endNs, source }) => ({
        startNs: startNs + shiftNs,
        endNs: endNs + shiftNs,
        attributes: { 'gpu.zone.id': id, 'gpu.queue': queue, 'code.line.number': source.line },
      })),
    );
  });

  test.each(['zones', 'dispatch'])(
    'at the detail %s, shared work is marked and counted once',
    async (detail) => {
      const { spans, metrics } = await runProgram(
        async ({ open, require, atOnce }, options) => {
          const { instrument, exported } = require('../otel/sdk').startSdk();
          const { gpu, tracer, queue, finish } = open(options);
          instrument(tracer);
          const run = (body) => atOnce(() => queue.submit([gpu.record(body)])).wait();
          const work = (ns) => run((commands) => commands.dispatch(ns));
          const first = tracer.beginZone('a');
          work(100);
          const second = tracer.beginZone('b');
          work(2000);
          tracer.endZone(first);
          work(30);
          tracer.endZone(second);
          tracer.zone('outer', () => tracer.zone('inner', () => work(4)));
          run((commands) => commands.timed('in a buffer', 500));
          await finish();
          return exported();
        },
        { way, args: { detail } },
      );
      const shared = spans.filter(({ attributes }) => attributes['gpu.zone.shared']);
      expect(shared.map(({ name, attributes }) => [name, attributes['gpu.busy_ns']])).toEqual([
        ['a', 2100],
        ['b', 2030],
      ]);
      expect(gpuTime(metrics)).toEqual([
        [undefined, undefined, 500],
        ['a', false, 100],
        ['a', true, 1000],
        ['b', false, 30],
        ['b', true, 1000],
        ['inner', false, 4],
      ]);
      expect(metrics['gpu.zone.duration']).toContainEqual({
        attributes: expect.objectContaining({ 'gpu.zone.name': 'a', 'gpu.zone.shared': true }),
        value: expect.objectContaining({ count: 1, sum: 2100e-9 }),
      });
    },
  );
});

test('a span has the totals of the kernels inside it, shared or not, over any number of batches', async () => {
  const { spans, metrics } = await runProgram(async ({ open, require }) => {
    const { instrument, exported } = require('../otel/sdk').startSdk();
    const { gpu, tracer, finish } = open({ detail: 'dispatch' });
    instrument(tracer);
    const work = (kernel, ns) => gpu.run((commands) => commands.dispatch(ns, 1, kernel));
    work('blur', 1);
    const first = tracer.beginZone('a');
    work('blur', 20);
    await tracer.flush();
    const second = tracer.beginZone('b');
    gpu.run((commands) =>
      commands
        .dispatch(300, 1, 'blur')
        .zone('pass', () => commands.beginLabel('label').dispatch(4000, 1, 'sharpen').endLabel())
        .dispatch(5, 1, 'sharpen'),
    );
    tracer.endZone(first);
    work('blur', 60);
    tracer.endZone(second);
    work('blur', 7);
    await finish();
    return exported();
  });
  expect(Object.fromEntries(spans.map((span) => [span.name, kernelsOf(span).join(' ')]))).toEqual({
    pass: 'sharpen,1,4000',
    a: 'sharpen,2,4005 blur,2,320',
    b: 'sharpen,2,4005 blur,2,360',
  });
  expect(rows(metrics['gpu.kernel.time'], 'gpu.kernel.name')).toEqual([
    ['blur', 388],
    ['sharpen', 4005],
  ]);
});

test('past the limits, kernels are summed up or left out, and no total is partial', async () => {
  const { spans } = await runProgram(
    async ({ open, require }) => {
      const { instrument, exported } = require('../otel/sdk').startSdk();
      const { gpu, tracer, finish } = open({ detail: 'dispatch' });
      instrument(tracer);
      const repeat = (count, body) => Array.from({ length: count }, (_, i) => body(i));
      tracer.zone('window', () =>
        gpu.run((commands) => commands.zone('long', () => repeat(70_000, () => commands.dispatch(1)))),
      );
      tracer.zone('varied', () =>
        gpu.run((commands) => repeat(600, (i) => commands.dispatch(1000 - i, 1, `k${i}`))),
      );
      await finish();
      return exported();
    },
    { driver: { keepRuns: false } },
  );
  const [long, window, varied] = spans.map(kernelsOf);
  expect(long).toBeUndefined();
  expect(window).toEqual([['kernel', 70_000, 70_000]]);
  expect(varied).toHaveLength(21);
  expect([varied[0], varied[20]]).toEqual([
    ['k0', 1, 1000],
    ['(other)', 580, (580 * (980 + 401)) / 2],
  ]);
});

test('spans follow the wall clock when it is set, and lost zones are counted', async () => {
  const { spans, metrics } = await runProgram(async ({ open, require }) => {
    const { instrument, exported } = require('../otel/sdk').startSdk();
    const { gpu, tracer, queue, finish } = open();
    instrument(tracer);
    gpu.run((commands) => commands.timed('before', 1));
    await tracer.flush();
    const { now } = Date;
    Date.now = () => now() + 3_600_000;
    gpu.run((commands) => commands.timed('after', 1));
    queue.submit([gpu.record((commands) => commands.timed('lost', 1), { simultaneous: true })]);
    await finish();
    return exported();
  });
  expect(Math.round(Number((spans[1].startNs - spans[0].startNs) / MS) / 600_000)).toBe(6);
  expect(metrics['gpu.zone.lost']).toMatchObject([{ value: 1 }]);
});

test('zones that never run do not fill memory', async () => {
  const grownBytes = await runProgram(async ({ open, require, memory }) => {
    const { instrument, inSpan } = require('../otel/sdk').startSdk({ keepSpans: false });
    const { gpu, tracer } = open();
    instrument(tracer);
    const buffer = gpu.allocate();
    const options = { commandBuffer: buffer.handle };
    const abandon = async (zones) => {
      for (let i = 0; i < zones; i += 1000) {
        buffer.begin();
        await inSpan('request', () => {
          for (let j = 0; j < 1000; j++) tracer.endZone(tracer.beginZone('abandoned', options));
        });
        buffer.end().reset();
      }
      await memory();
      return process.memoryUsage().heapUsed;
    };
    const before = await abandon(100_000);
    return (await abandon(1_000_000)) - before;
  });
  expect(grownBytes).toBeLessThan(5e6);
});

test('it can be stopped, refuses misuse, and does nothing for a disabled tracer', async () => {
  const { spans, codes } = await runProgram(async ({ open, require, product, failure }) => {
    const { instrument, exported } = require('../otel/sdk').startSdk();
    const { gpu, tracer, finish } = open();
    const work = (name) => (gpu.run((commands) => commands.timed(name, 1)), tracer.flush());
    const stop = instrument(tracer);
    const codes = [await failure(() => instrument(tracer))];
    await work('first');
    stop();
    await work('unseen');
    instrument(tracer);
    stop();
    await work('again');
    await finish();
    const disabled = product.createGpuTracer({ enabled: false });
    for (const args of [[], [disabled, { meterProvider: {} }], [disabled, { traceProvider: 1 }], [disabled]])
      codes.push(await failure(() => instrument(...args)()));
    return { codes, ...(await exported()) };
  });
  expect(spans.map(({ name }) => name)).toEqual(['first', 'again']);
  expect(codes).toEqual([
    'ERR_INVALID_ARGUMENT',
    'ERR_INVALID_ARGUMENT',
    'ERR_INVALID_OPTION',
    'ERR_INVALID_OPTION',
    'none',
  ]);
});

test('a program that does not import it loads nothing of OpenTelemetry', async () => {
  const program = `require('gpu-tracer').createGpuTracer().closeSync();
    console.log(Object.keys(require.cache).filter((file) => /opentelemetry|dist.otel/.test(file)).length)`;
  expect(await runNode(['-e', program])).toMatchObject({ status: 0, stdout: '0\n' });
});
