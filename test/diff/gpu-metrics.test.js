// What a diff shows of traces that have GPU metrics.
const { diffTraces } = require('../..');
const { RATES, runsOf, writeMetricsTrace } = require('../support/gpu-metrics');
const { file } = require('../support/outputs/timed-work');
const { runCli } = require('../support/process');

let traces = 0;

/** A kernel of `ns` takes turns with one that is the same in every trace. */
function traceOf(rates, { ns = 2e6, ...options } = {}) {
  const kernels = [
    { name: 'blur', ns, rates },
    { name: 'steady', ns: 1.1e6, rates: RATES.computing },
  ];
  return writeMetricsTrace(
    file(`${++traces}.gputrace`),
    runsOf(kernels, { times: 20, pauseNs: 1e6 }),
    options,
  );
}

async function blurOf(before, after, options) {
  const { changes } = await diffTraces(before, after, options);
  return changes.find(({ name }) => name.startsWith('blur'));
}

const streaming = traceOf(RATES.streaming);
const withOccupancy = (occupancy, options) => traceOf({ ...RATES.streaming, occupancy }, options);

test('every format has both figures, and an arrow only for a change', async () => {
  const after = traceOf({ ...RATES.computing, occupancy: 0.81 });
  const [table, markdown, html] = await Promise.all(
    ['table', 'markdown', 'html'].map(
      async (format) => (await runCli(['diff', streaming, after, `--format=${format}`])).stdout,
    ),
  );
  const cells = ['Bandwidth → Arithmetic', '1.8 TB/s → 100 GB/s', '90% → 5.0%', '80% ≈ 81%', '10% → 85%'];
  expect(table).toMatch(new RegExp(`^blur +${cells.join(' +')}$`, 'm'));
  expect(table).toMatch(/^steady +Arithmetic +100 GB\/s +5\.0% +50% +85%$/m);
  expect(markdown).toContain(`| blur | ${cells.join(' | ')} |`);
  expect(html).toContain(cells.join('</td><td>'));
});

test.each(['name', 'shape'])('the JSON by %s names the metrics that changed', async (by) => {
  expect(await blurOf(streaming, withOccupancy(0.75), { by })).toMatchObject({
    before: { gpuMetrics: { gbPerSecond: 1800, shares: { occupancy: 0.8 } }, limit: { type: 'bandwidth' } },
    after: { gpuMetrics: { shares: { occupancy: 0.75 } } },
    changedMetrics: ['occupancy'],
  });
});

test('the same share of a faster memory is another rate', async () => {
  const faster = traceOf(RATES.streaming, { peakGbPerSecond: 3000 });
  expect((await blurOf(streaming, faster)).changedMetrics).toEqual(['gbPerSecond']);
});

test('estimates are marked, and no change is claimed within their intervals', async () => {
  const [before, after] = [0.8, 0.77].map((occupancy) => withOccupancy(occupancy, { ns: 60_000 }));
  expect((await runCli(['diff', before, after])).stdout).toMatch(/^blur .* ~80% ≈ ~77% /m);
});

test("no change is claimed within the spread of a side's files", async () => {
  const { before, changedMetrics } = await blurOf(
    [0.7, 0.8, 0.9].map((each) => withOccupancy(each)),
    withOccupancy(0.75),
  );
  expect(before.gpuMetrics.intervals.occupancy).toEqual([expect.closeTo(0.7), expect.closeTo(0.9)]);
  expect(changedMetrics).toEqual([]);
});

test('a side without figures has a dash, and without any there is no table', async () => {
  const [unsampled, cut] = [-2e6, 3e6].map((toNs) => traceOf(RATES.streaming, { toNs }));
  const diffOf = async (...files) => (await runCli(['diff', ...files])).stdout;
  const [ofUnsampled, ofCut, ofNeither] = await Promise.all([
    diffOf(streaming, unsampled),
    diffOf(cut, streaming),
    diffOf(unsampled, traceOf({}, { toNs: -2e6 })),
  ]);
  expect(ofUnsampled).toMatch(/^blur +Bandwidth \/ - +1\.8 TB\/s \/ - .* 10% \/ -$/m);
  expect(ofCut).toMatch(/^blur .* - \/ 10% +\(before\) No GPU metrics: too little/m);
  expect(ofNeither).toMatch(/^blur +same/m);
  expect(ofNeither).not.toContain('GPU metrics');
});
