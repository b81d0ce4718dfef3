// The limits that a GPU's counters show. test/fixtures/h100-metrics.gputrace is `run --gpu-metrics` of limits-app.mjs with
// SCALE=256, on an NVIDIA H100.
const path = require('node:path');
const { openTrace } = require('../..');
const { limitFromMetrics } = require('../../dist/analysis/limits/from-metrics');
const { limitsByMetrics } = require('../../dist/analysis/limits/limits');
const { metricsSentence } = require('../../dist/outputs/explain/sentences');
const { formatFirstScreen } = require('../../dist/outputs/first-screen/screen');
const { PLAIN } = require('../../dist/outputs/terminal');
const { PLANTED } = require('../support/explain/run');
const { RATES, runsOf, writeMetricsTrace } = require('../support/gpu-metrics');
const { runCli, temporaryDirectory } = require('../support/process');

const TRACE = path.join(__dirname, '../fixtures/h100-metrics.gputrace');
const directory = temporaryDirectory();

let report;
beforeAll(async () => (report = await (await openTrace(TRACE)).report()));
const rowOf = (name) => report.zones.find((row) => row.name === name);
const screenOf = (shown) =>
  formatFirstScreen(shown, { width: 100, style: PLAIN, ownWarnings: [], footer: ['Next', 'Trace'] });

test.each(Object.entries(PLANTED))('%s has %s, if counters can show that', (name, type) => {
  expect(rowOf(name).limit.type).toBe(type === 'contention' ? null : type);
  expect(report.findings).toContainEqual(expect.objectContaining({ type: 'kernelLimit', name }));
});

test.each(['stream', 'grind', 'lopsided', 'crowd'])('%s moves the bytes that it asks for', (name) => {
  expect(Math.abs(rowOf(name).gpuMetrics.bytesPerRun / 2 ** 29 - 1)).toBeLessThan(0.03);
});

test('the first screen has each limit under its kernel, and what sampling cost', () => {
  const screen = screenOf(report);
  expect(screen).toMatch(
    /\nstream .*\n {2}Bandwidth: moves ~?2\.\d+ TB\/s, 6\d% of the peak: up to 1\.6 times as fast\n/,
  );
  expect(screen).toMatch(/\ngrind .*\n {2}Arithmetic: .* 9\d% of the peak: only fewer will help\n/);
  expect(screen).toMatch(/\nnarrow .*\n {2}Too little work: uses 0\.8% of the multiprocessors/);
  expect(screen).toMatch(/ Sampling took [\d.]+ cores/);
  expect(screen.trimEnd().split('\n').length).toBeLessThan(24);
  expect(report.advice.find(({ type }) => type === 'gpu').remedy).toBe(rowOf('crowd').limit.remedy);
});

test('the table and `kernel` show the figures', async () => {
  const [table, text, json] = await Promise.all(
    [
      ['report', TRACE],
      ...['text', 'json'].map((format) => ['kernel', TRACE, 'scatter', '--format', format]),
    ].map(async (args) => (await runCli(args)).stdout),
  );
  expect(table).toMatch(/ memory +of peak +occupancy +issue\n/);
  expect(table).toMatch(/\ngrind .* 24\d GB\/s +7\.\d% +8\d% +9\d%\n/);
  expect(text).toMatch(/\nmemory +2\.\d+ TB\/s, 6\d% of 3\.35 TB\/s\nmoved in a run +4\.\d+ GiB\n/);
  expect(text).toMatch(/\nScattered access: takes 2\d% of each cache line/);
  const { gpuMetrics, limit, shapes } = JSON.parse(json);
  expect({ gpuMetrics, limit }).toEqual({
    gpuMetrics: rowOf('scatter').gpuMetrics,
    limit: rowOf('scatter').limit,
  });
  expect(shapes[0].gpuMetrics).toEqual(gpuMetrics);
});

test('a kernel without figures has the reason in their place', async () => {
  const kernels = ['one', 'two'].map((name) => ({ name, ns: 5000, rates: RATES.streaming }));
  const trace = writeMetricsTrace(path.join(directory, 'short.gputrace'), runsOf(kernels, { times: 500 }));
  expect(screenOf(await (await openTrace(trace)).report())).toMatch(
    /\none .*\n {2}No GPU metrics: the runs are too short/,
  );
  expect((await runCli(['kernel', trace, 'two'])).stdout).toContain('No GPU metrics: the runs are too short');
  expect((await runCli(['report', trace])).stdout).toContain(
    'No GPU metrics for one and 1 more: the runs are too short',
  );
});

test('`explain` sets the bytes that were moved beside those that were asked for', () => {
  const { gpuMetrics } = rowOf('scatter');
  expect(metricsSentence({ gpuMetrics, counts: { bytesRead: 2 ** 28, bytesWritten: 2 ** 28 } })).toMatch(
    /moves 4\.\d+ GiB for the 512 MiB that it asks of buffers, at 2\.\d+ TB\/s/,
  );
  expect(limitsByMetrics(gpuMetrics)).toMatchObject([{ type: 'scatteredAccess', basis: 'metrics' }]);
  expect(limitsByMetrics(rowOf('crowd').gpuMetrics)).toEqual([]);
});

describe('the rules', () => {
  const FULL = {
    memory: 0.1,
    memoryRead: 0.1,
    memoryWrite: 0,
    multiprocessors: 1,
    occupancy: 0.8,
    issue: 0.1,
    l1: 0,
    l2: 0,
    tensorCores: 0,
    specialFunctions: 0,
  };
  function limitOf(changes, { kind = 'dispatch', unsure } = {}) {
    const known = Object.entries({ ...FULL, ...changes }).filter(([, share]) => share !== undefined);
    const intervals = Object.fromEntries(known.map(([metric, share]) => [metric, [share, share]]));
    const metrics = {
      shares: Object.fromEntries(known),
      intervals: { ...intervals, ...unsure },
      gbPerSecond: 3900,
    };
    return limitFromMetrics(metrics, kind);
  }

  test.each([
    [{ memory: 0.82, memoryRead: 0.81 }, 'reads 3.9 TB/s, 82% of the peak: only fewer bytes will help'],
    [
      { memory: 0.5, memoryRead: 0, memoryWrite: 0.5 },
      'writes 3.9 TB/s, 50% of the peak: up to 2.0 times as fast',
    ],
    [{ l1: 0.9 }, 'uses 90% of the peak of the L1 cache: only fewer reads will help'],
    [
      { tensorCores: 0.86, l1: 0.7, occupancy: 0.14 },
      'keeps the tensor cores 86% busy: only less work will help',
    ],
    [{ occupancy: 0.125 }, 'has 13% of the warps that fit: there is room for 8.0 times the work'],
    // Few multiprocessors can be enough to use up the memory.
    [{ multiprocessors: 0.3, memory: 0.9, memoryRead: 0.9 }, expect.stringContaining('only fewer bytes')],
  ])('%j', (shares, evidence) => expect(limitOf(shares).evidence).toEqual(evidence));

  test('a share that is far from sure is given as its interval, and rules out no gain', () => {
    expect(limitOf({ memory: 0.81, memoryRead: 0.81 }, { unsure: { memory: [0.7, 0.92] } }).evidence).toBe(
      'reads 3.9 TB/s, 70% to 92% of the peak: up to 1.4 times as fast',
    );
  });

  test('no limit is named if a unit that is unknown may be the busiest', () => {
    const inCache = { l1: 0.6, tensorCores: undefined };
    expect(limitOf(inCache, { unsure: { tensorCores: [0.5, 0.9] } })).toMatchObject({
      type: null,
      evidence: 'may be held back by the tensor cores, whose figure is too unsure',
    });
    expect(limitOf(inCache, { unsure: { tensorCores: [0, 0.4] } }).type).toBe('bandwidth');
    expect(limitOf({ tensorCores: undefined, occupancy: 0.125 })).toMatchObject({
      type: null,
      evidence: 'may be held back by the tensor cores, which this GPU does not count',
    });
    expect(limitOf({ issue: undefined, memory: 0.5 }).type).toBeNull();
    expect(limitOf({ issue: undefined, memory: 0.9 }).type).toBe('bandwidth');
  });

  test('a render pass has a limit only if that is the memory, and a copy has none', () => {
    expect(limitOf({ occupancy: 0.1 }, { kind: 'renderPass' })).toBeUndefined();
    expect(limitOf({ memory: 0.75 }, { kind: 'renderPass' }).type).toBe('bandwidth');
    expect(limitOf({ memory: 0.9 }, { kind: 'copy' })).toBeUndefined();
  });
});
