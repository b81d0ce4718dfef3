// The samples of GPU metrics, as tracks of the timelines and as rows of the table of counters.
const { openTrace } = require('../..');
const { MetricSteps } = require('../../dist/outputs/html/metric-steps');
const { PerfettoExporter } = require('../../dist/outputs/perfetto/exporter');
const { ChromeExporter } = require('../../dist/outputs/chrome');
const { HtmlExporter } = require('../../dist/outputs/html/exporter');
const { GPU, RATES, runsOf, writeMetricsTrace } = require('../support/gpu-metrics');
const { dataOf } = require('../support/outputs/report');
const { MS, file } = require('../support/outputs/timed-work');
const { ORIGIN_NS } = require('../support/outputs/trace-writer');
const { exportTraces } = require('../support/outputs/traces');
const { runCli } = require('../support/process');
const { readPerfetto } = require('./support/perfetto-reader');

/** From 0 to 4 ms it reads 1,200 GB/s, and from 5 to 9 ms 80 GB/s. */
const RUNS = runsOf(
  [
    { name: 'copy', ns: 4 * MS, rates: RATES.streaming },
    { name: 'multiply', ns: 4 * MS, rates: RATES.computing },
  ],
  { start: 0, gapNs: MS },
);
const NAMES = [
  'memory read',
  'memory written',
  'multiprocessors active',
  'warps in flight',
  'instructions issued',
  'tensor cores',
  'L2 cache',
  'L1 cache',
];

const traceOf = (options, runs = RUNS) => writeMetricsTrace(file('metrics.gputrace'), runs, options);
const exported = async (trace, Exporter) => (await exportTraces(trace, (write) => new Exporter(write))).bytes;

async function htmlOf(trace) {
  const { bytes } = await exportTraces(trace, (write, reading) => new HtmlExporter(write, reading));
  return dataOf(`${bytes}`);
}

/** As in "0:1200 4:0", with the times in milliseconds. */
const stepsText = (steps) => steps.map(([ns, value]) => `${Number(ns) / MS}:${value}`).join(' ');
const plotText = ({ timesNs, values }) => stepsText(timesNs.map((ns, i) => [ns, values[i]]));

test.each(['before', 'among', 'after'])(
  'Perfetto has steps under the program, with samples %s its zones',
  async (order) => {
    const trace = traceOf({ order, lost: [[MS, 2 * MS]] });
    const { samples } = readPerfetto(await exported(trace, PerfettoExporter));
    const stepsOf = (name) =>
      stepsText(
        samples
          .filter(({ track }) => track === name)
          .map(({ startNs, value }) => [startNs - ORIGIN_NS, value]),
      );
    expect([...new Set(samples.map(({ track, pid }) => `${pid} ${track}`))]).toEqual(
      [...NAMES, 'metrics sampled'].map((name) => `100 ${name}`),
    );
    expect(stepsOf('memory read')).toBe('-2:0 0:1200 1:0 2:1200 4:0 5:80 9:0');
    expect(stepsOf('metrics sampled')).toBe('-2:1 1:0 2:1 11:0');
  },
);

test('Chrome JSON has the metrics that the GPU has, with their units', async () => {
  const trace = traceOf({ metrics: ['memoryRead', 'issue', 'threadIssue'], peakGbPerSecond: 0 });
  const events = JSON.parse(await exported(trace, ChromeExporter)).traceEvents.filter(({ ph }) => ph === 'C');
  expect([...new Set(events.map(({ name }) => name))]).toEqual(['instructions issued', 'metrics sampled']);
  expect(events.flatMap(({ args }) => args['%'] ?? [])).toEqual([0, 10, 0, 85, 0]);
});

test('the one sample that each read loses leaves no gap', async () => {
  const [{ values }] = (await htmlOf(traceOf({ lost: [[MS, 1.1 * MS]] }))).counters;
  expect(values).toEqual((await htmlOf(traceOf())).counters[0].values);
});

test('the HTML report has gaps, and neither a longer ruler nor a table of sensors', async () => {
  const data = await htmlOf(traceOf({ lost: [[MS, 2 * MS]], fromNs: -500 * MS, toNs: 7 * MS }));
  expect(data).toMatchObject({ durationNs: 9 * MS, counterTables: [], processTags: ['pid 100'] });
  expect(data.counters.map(({ title }) => title)).toEqual(NAMES);
  expect(data.counters[0]).toMatchObject({ unit: 'GB/s', peak: 1200, capacity: 2000 });
  expect(plotText(data.counters[0])).toBe('0:1200 1:null 2:1200 4:0 5:80 7:null 9:null');
});

test.each([
  ['another GPU', { gpu: 'another' }, undefined],
  ['a software device', { app: { traits: { software: 1 } } }, undefined],
  ['the only GPU', { app: { traits: {} } }, 'memory read'],
  ['one of several', { app: { traits: {} }, gpus: 2 }, 'memory read (GPU 00000000)'],
])('the first track of a program that may have used %s', async (_, options, title) => {
  expect((await htmlOf(traceOf(options))).counters[0]?.title).toBe(title);
});

test('--from and --to cut the samples', async () => {
  const { stdout } = await runCli(['report', traceOf(), '--format=chrome', '--from=3.1ms', '--to=6.1ms']);
  const events = JSON.parse(stdout).traceEvents;
  const zeroUs = events.find(({ name }) => name === 'multiply').ts - 5000;
  const steps = events
    .filter(({ name }) => name === 'memory read')
    .map(({ ts, args }) => [1000 * Math.round(ts - zeroUs), args['GB/s']]);
  expect(stepsText(steps)).toBe('3.1:1200 4:0 5:80 6.1:0');
});

test('too many values become means, which keep the amount, a long pause and a gap', () => {
  const steps = new MetricSteps();
  let timeNs = 0;
  const add = (value, ns) => steps.add((timeNs += ns) - ns, value);
  for (const pause of [0, NaN, 0]) {
    for (let i = 0; i < 40_000; i++) add(100 * (i % 2), i % 2 ? 250_000 : 750_000);
    add(pause, 1000 * MS);
  }
  expect(steps.cutTo(0, timeNs)).toBe(true);
  const { timesNs, values, resolutionNs } = steps;
  expect(values.length).toBeLessThan(50_000);
  expect(resolutionNs).toBe(4 * MS);
  const others = values.flatMap((value, i) => (value === 25 ? [] : [[timesNs[i], value]]));
  expect(stepsText(others)).toBe('20000:0 41000:NaN 62000:0 63000:0');
});

test('the table of counters has each sample, and its durations give the bytes that were read', async () => {
  const rows = [];
  for await (const row of (await openTrace(traceOf())).rows('counters', { filter: 'memory read' }))
    rows.push(row);
  expect(rows[1]).toMatchObject({
    name: 'memory read',
    unit: 'GB/s',
    device: 'Test GPU',
    gpu: GPU,
    timeNs: ORIGIN_NS,
    value: 1200,
    durationNs: 250_000,
  });
  expect(rows.reduce((bytes, { value, durationNs }) => bytes + value * durationNs, 0)).toBe(
    4 * MS * (1200 + 80),
  );
});
