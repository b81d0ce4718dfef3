// The figures that kernels get from samples of a GPU's counters, on traces whose true rates are known.
const path = require('node:path');
const { openTrace } = require('../..');
const { GPU_METRICS } = require('../../dist/format/gpu-metrics');
const { GPU, PEAK_GB_PER_SECOND, RATES, runsOf, writeMetricsTrace } = require('../support/gpu-metrics');
const { writeTrace } = require('../support/outputs/trace-writer');
const { temporaryDirectory } = require('../support/process');
const { randomOf } = require('../trace/random-trace');

const file = path.join(temporaryDirectory(), 'metrics.gputrace');
const [US, MS] = [1e3, 1e6];
const copy = (ns) => ({ name: 'copy', ns, rates: RATES.streaming });
const spin = (ns) => ({ name: 'spin', ns, rates: RATES.computing });

/** The rows by their names, the finding on the sampling, and the warnings. */
async function measure(runs, options, choices) {
  const { zones, findings, warnings } = await (
    await openTrace(writeMetricsTrace(file, runs, options))
  ).report(choices);
  const sampling = findings.find(({ type }) => type === 'gpuMetrics');
  return { ...Object.fromEntries(zones.map((row) => [row.name, row])), sampling, warnings };
}

const truthOf = (rates) => ({ ...rates, memory: rates.memoryRead + rates.memoryWrite });

function expectRates({ gpuMetrics: { shares, intervals } }, rates, within = 0.01) {
  for (const [metric, share] of Object.entries(truthOf(rates))) {
    expect(Math.abs(shares[metric] - share)).toBeLessThanOrEqual(within);
    expect(share).toBeGreaterThanOrEqual(intervals[metric][0] - 0.001);
    expect(share).toBeLessThanOrEqual(intervals[metric][1] + 0.001);
  }
}

test.each(['before', 'among', 'after'])(
  'long kernels are measured, with samples %s the zones',
  async (order) => {
    const rows = await measure(runsOf([copy(2.1 * MS), spin(3.3 * MS)], { times: 5, gapNs: 90 * US }), {
      order,
    });
    expectRates(rows.copy, RATES.streaming);
    expectRates(rows.spin, RATES.computing);
    const { gbPerSecond, bytesPerRun, estimated, sampledShare } = rows.copy.gpuMetrics;
    expect(gbPerSecond / (0.9 * PEAK_GB_PER_SECOND)).toBeCloseTo(1, 2);
    expect(bytesPerRun / (0.9 * PEAK_GB_PER_SECOND * 2.1 * MS)).toBeCloseTo(1, 2);
    expect({ estimated, sampledShare, warnings: rows.warnings }).toEqual({ sampledShare: 1, warnings: [] });
    expect(rows.submit.gpuMetrics).toBeUndefined();
  },
);

test('one short run is measured if it is alone in its samples', async () => {
  const rows = await measure(runsOf([copy(60 * US), spin(130 * US)], { gapNs: 2.2 * MS }));
  expectRates(rows.copy, RATES.streaming);
  expectRates(rows.spin, RATES.computing);
});

test('two short runs that share their only sample get no figures', async () => {
  const rows = await measure(runsOf([copy(60 * US), spin(60 * US)], { start: 1.05 * MS }));
  expect([rows.copy, rows.spin]).toMatchObject([{ noGpuMetrics: 'tooShort' }, { noGpuMetrics: 'tooShort' }]);
});

test('nor do kernels that always follow each other, far more often than the samples', async () => {
  const rows = await measure(runsOf([copy(5 * US), spin(5 * US)], { times: 2000 }));
  expect([rows.copy, rows.spin]).toMatchObject([{ noGpuMetrics: 'tooShort' }, { noGpuMetrics: 'tooShort' }]);
});

test('for random short kernels, noise and clocks, the intervals hold the truth', async () => {
  let [held, all] = [0, 0];
  for (let seed = 1; seed <= 12; seed++) {
    const random = randomOf(seed);
    const share = (most) => random.between(0, most) / 100;
    const kernels = ['a', 'b', 'c', 'd'].map((name) => ({
      name,
      ns: random.between(15, 200) * US,
      rates: { memoryRead: share(60), memoryWrite: share(30), occupancy: share(90), issue: share(90) },
    }));
    const runs = runsOf(kernels, { times: 150, gapNs: random.between(0, 5) * US, pauseNs: 37 * US });
    const change = (value, metric) => (metric === 'multiprocessors' ? value : value * (0.95 + share(10)));
    const rows = await measure(runs, { offsetNs: random.between(-80, 80) * US, change });
    for (const { name, rates } of kernels) {
      if (!rows[name].gpuMetrics) continue;
      for (const [metric, truth] of Object.entries(truthOf(rates))) {
        const [low, high] = rows[name].gpuMetrics.intervals[metric];
        [held, all] = [held + Number(low <= truth && truth <= high), all + 1];
      }
    }
  }
  expect(all).toBeGreaterThan(0.75 * 12 * 4 * 5);
  expect(held / all).toBeGreaterThanOrEqual(0.95);
});

test.each([-90 * US, 0, 70 * US])(
  'clocks that are %i ns apart are measured, and allowed for',
  async (offsetNs) => {
    const runs = runsOf([copy(83 * US), spin(47 * US)], { times: 200, pauseNs: 61 * US });
    const { sampling, ...rows } = await measure(runs, { offsetNs });
    expect(Math.abs(sampling.clockOffsetNs - offsetNs)).toBeLessThanOrEqual(sampling.clockErrorNs);
    expect(sampling.clockErrorNs).toBeLessThan(5 * US);
    expectRates(rows.copy, RATES.streaming, 0.02);
    expectRates(rows.spin, RATES.computing, 0.02);
    expect(rows.spin.gpuMetrics.estimated).toBe(true);
  },
);

describe('on a clock that is estimated from the submissions', () => {
  /** As with Dawn's queries: the first runs start late, and each submit that is quicker moves the estimate. */
  const runs = runsOf([copy(254 * US)], { times: 5, gapNs: 1130 * US }).map((run, index) => ({
    ...run,
    submitted: run.start - [170, 110, 70, 45, 45][index] * US,
    seen: run.end + 200 * US,
  }));
  const app = { isCalibrated: false };

  test('runs that are each off by another amount are not taken for other work', async () => {
    const rows = await measure(runs, { app });
    expectRates(rows.copy, RATES.streaming);
    expect([rows.copy.gpuMetrics.sampledShare, rows.warnings]).toEqual([1, []]);
  });

  test('other work right after the runs is still noticed', async () => {
    const others = runs.map(({ end }) => ({ ...spin(), start: end, end: end + 150 * US, foreign: true }));
    expect((await measure([...runs, ...others], { app })).copy.noGpuMetrics).toBe('shared');
  });
});

test('a kernel gets no more than its samples hold, whatever fits them best', async () => {
  // As in llama.cpp, one shape has a long run at a high rate and a short one at a low rate, beside kernels that read nothing.
  const read = (ns, memoryRead) => ({ name: 'read', ns, rates: { memoryRead, issue: 0.1 } });
  const small = { name: 'small', ns: 25 * US, rates: { issue: 0.1 } };
  const layer = [read(60 * US, 0.6), small, read(60 * US, 0.6), small, read(313 * US, 0.75)];
  const { gpuMetrics } = (await measure(runsOf(layer, { times: 300 }))).read;
  const bytes = (PEAK_GB_PER_SECOND * (120 * 0.6 + 313 * 0.75) * US) / 3;
  expect(gpuMetrics.bytesPerRun / bytes).toBeCloseTo(1, 2);
});

test('lost samples are counted, and the rest give the figures', async () => {
  const rows = await measure(runsOf([copy(2.1 * MS)], { times: 20, gapNs: MS }), {
    lost: [[10 * MS, 30 * MS]],
  });
  expectRates(rows.copy, RATES.streaming);
  expect(rows.copy.gpuMetrics).toMatchObject({ estimated: true, sampledShare: expect.closeTo(0.67, 1) });
  expect(rows.sampling.lostSamples).toBe(80);
  expect(rows.warnings).toEqual([expect.stringContaining('lost 80 samples')]);
});

test('a counter that is missing costs only itself', async () => {
  const metrics = GPU_METRICS.filter((metric) => metric !== 'occupancy');
  const rows = await measure(runsOf([copy(2.1 * MS)], { times: 3, gapNs: MS }), { metrics });
  const others = Object.entries(RATES.streaming).filter(([metric]) => metrics.includes(metric));
  expectRates(rows.copy, Object.fromEntries(others));
  expect(rows.copy.gpuMetrics.shares).not.toHaveProperty('occupancy');
  expect([rows.copy.limit.type, rows.sampling.missing]).toEqual(['bandwidth', ['occupancy']]);
});

describe('work that is not in the trace', () => {
  const other = (ns) => ({
    name: 'other',
    ns,
    foreign: true,
    rates: { ...RATES.computing, switching: 0.01 },
  });

  test('leaves no figures if it takes turns with the kernels', async () => {
    const rows = await measure(runsOf([copy(2.1 * MS), other(2 * MS)], { times: 10 }));
    expect(rows.copy).toMatchObject({ noGpuMetrics: 'shared' });
    expect([rows.copy.gpuMetrics, rows.copy.limit]).toEqual([undefined, undefined]);
    // What follows the program's last run does not count.
    expect(rows.sampling.otherWorkNs / (18 * MS)).toBeCloseTo(1, 1);
    expect(rows.warnings).toEqual([expect.stringContaining('shared the GPU')]);
  });

  test('is noticed inside a run by the switches of context', async () => {
    const runs = runsOf([copy(5 * MS)], { times: 4, gapNs: MS });
    const inside = runs.map(({ start }) => ({
      ...other(),
      rates: { multiprocessors: 0, switching: 0.1 },
      start: start + 2 * MS,
      end: start + 2.1 * MS,
    }));
    expect((await measure([...runs, ...inside])).copy).toMatchObject({ noGpuMetrics: 'shared' });
  });

  test('costs only the runs that it meets, if it is rare', async () => {
    const runs = runsOf([copy(2.1 * MS)], { times: 20, gapNs: MS });
    const rows = await measure([...runs, { ...other(), start: runs[7].end, end: runs[7].end + 0.8 * MS }]);
    expectRates(rows.copy, RATES.streaming);
    expect(rows.copy.gpuMetrics.sampledShare).toBeLessThan(1);
    expect(rows.warnings).toEqual([]);
  });
});

describe('under a limit on overhead', () => {
  const oneIn20 = (runs) => runs.map((run, i) => ({ ...run, chance: 50_000, untimed: i % 20 !== 7 }));

  test.each([-70 * US, 0, 40 * US])('the submissions set clocks that are %i ns apart', async (offsetNs) => {
    const runs = oneIn20(runsOf([copy(431 * US)], { times: 2000, gapNs: 43 * US }));
    const { sampling, ...rows } = await measure(runs, { offsetNs });
    expect(Math.abs(sampling.clockOffsetNs - offsetNs)).toBeLessThanOrEqual(sampling.clockErrorNs);
    expect(sampling.clockErrorNs).toBeLessThan(5 * US);
    expectRates(rows.copy, RATES.streaming, 0.02);
  });

  test('submissions that begin with no active multiprocessor are not taken for a late clock', async () => {
    const quiet = { name: 'copy', ns: 431 * US, rates: { multiprocessors: 0 } };
    const runs = oneIn20(runsOf([quiet], { times: 2000, gapNs: 43 * US })).flatMap((run) => [
      run,
      { ...copy(), foreign: true, start: run.start + 100 * US, end: run.end },
    ]);
    const { sampling } = await measure(runs);
    expect(Math.abs(sampling.clockOffsetNs)).toBeLessThanOrEqual(sampling.clockErrorNs);
  });

  test.each([400 * MS, 2500 * MS])(
    'a timed run counts for those that were left untimed, from %i ns on',
    async (start) => {
      const first = runsOf([{ ...spin(2 * MS), name: 'copy' }], { times: 100, gapNs: MS });
      const later = oneIn20(runsOf([copy(2 * MS)], { times: 900, gapNs: MS, start }));
      const { gpuMetrics } = (await measure([...first, ...later])).copy;
      expect(gpuMetrics.shares.memory).toBeCloseTo(0.1 * 0.05 + 0.9 * 0.9, 2);
    },
  );

  test('a timed run also counts for those that share all their samples with untimed ones', async () => {
    const first = runsOf([{ ...spin(100 * US), name: 'copy' }], { times: 500, gapNs: 900 * US });
    const crowded = oneIn20(runsOf([copy(100 * US)], { times: 4000, start: 2500 * MS }));
    const apart = oneIn20(runsOf([copy(100 * US)], { times: 500, gapNs: 900 * US, start: 2901 * MS }));
    const { gpuMetrics } = (await measure([...first, ...crowded, ...apart])).copy;
    expect(gpuMetrics.shares.memory).toBeCloseTo(0.1 * 0.05 + 0.9 * 0.9, 2);
  });
});

test('kernels that run together get no figures, unless one only starts a moment early', async () => {
  const half = (kernel, queue) => ({ ...kernel, queue, rates: { ...kernel.rates, multiprocessors: 0.5 } });
  const together = [half(copy(2 * MS), 'one'), half(spin(2 * MS), 'two')].flatMap((kernel) =>
    runsOf([kernel], { times: 5, gapNs: MS }),
  );
  const rows = await measure(together.sort((a, b) => a.start - b.start));
  expect([rows.copy, rows.spin]).toMatchObject([
    { noGpuMetrics: 'concurrent' },
    { noGpuMetrics: 'concurrent' },
  ]);

  const early = runsOf([copy(33 * US), spin(21 * US)], { times: 500, gapNs: -6 * US, pauseNs: 17 * US });
  const app = { traits: { gpu: GPU, timedByDriver: 1 } };
  expect((await measure(early, { app })).copy.noGpuMetrics).not.toBe('concurrent');
});

test('kernels on another GPU get nothing, and a warning says so', async () => {
  const rows = await measure(runsOf([copy(2 * MS)], { times: 3 }), { gpu: 'GPU-other' });
  expect(rows.copy.gpuMetrics).toBeUndefined();
  expect(rows.warnings).toEqual([expect.stringMatching(/^No kernel has GPU metrics.*uses that GPU/)]);
});

test('rows by other keys have their own figures, and a part of the trace has those of the part', async () => {
  const runs = [
    ...runsOf([{ ...copy(2 * MS), groups: [8, 1, 1] }], { times: 5, gapNs: MS }),
    ...runsOf([{ ...spin(2 * MS), name: 'copy', groups: [9, 1, 1] }], {
      times: 5,
      gapNs: MS,
      start: 20 * MS,
    }),
  ];
  const byShape = await measure(runs, {}, { by: 'shape' });
  expectRates(byShape['copy 8x1x1'], RATES.streaming);
  expectRates(byShape['copy 9x1x1'], RATES.computing);
  expect((await measure(runs)).copy.gpuMetrics.shares.memory).toBeCloseTo((0.9 + 0.05) / 2, 2);
  expectRates((await measure(runs, {}, { from: '17ms' })).copy, RATES.computing);
});

test('what a filter leaves of a row has its own figures', async () => {
  const runs = runsOf([copy(2 * MS), spin(2 * MS)], { times: 5, gapNs: MS });
  const { zones } = await (
    await openTrace(writeMetricsTrace(file, runs))
  ).report({ by: 'process', filter: 'spin' });
  expect(zones).toHaveLength(1);
  expectRates(zones[0], RATES.computing);
});

test.each([
  ['the same GPU', { gpu: GPU }, { gpuMetrics: { estimated: true, sampledShare: 0.1 } }],
  ['another', {}, { noGpuMetrics: 'unsampled' }],
])('runs from a trace without samples, on %s, count as unsampled', async (_, traits, row) => {
  const plain = writeTrace(`${file}.plain`, (addProcess) => {
    const app = addProcess({ pid: 7, traits });
    for (const zone of runsOf([copy(2 * MS)], { times: 45 })) app.submit({ ...zone, zones: [zone] });
  });
  const sampled = writeMetricsTrace(file, runsOf([copy(2 * MS)], { times: 5, gapNs: MS }));
  const trace = await openTrace([plain, sampled]);
  expect((await trace.report()).zones.find(({ name }) => name === 'copy')).toMatchObject(row);
});

test('a kernel that outlasts the samples that are held at once is measured', async () => {
  const rows = await measure(runsOf([copy(5000 * MS)]));
  expectRates(rows.copy, RATES.streaming);
  expect(rows.copy.gpuMetrics.bytesPerRun / (0.9 * PEAK_GB_PER_SECOND * 5000 * MS)).toBeCloseTo(1, 2);
});
