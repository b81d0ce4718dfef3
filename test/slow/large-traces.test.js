const path = require('node:path');
const { useChromium } = require('../support/outputs/browser');
const { measureReport } = require('../support/outputs/measure');
const { openReport, writeReport } = require('../support/outputs/report');
const { writeLongTrace } = require('../support/outputs/traces');
const { expectedLines, lines } = require('../support/outputs/tracy-lines');
const { capture } = require('../support/outputs/tracy-viewer');
const { startCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const newPage = useChromium();

test('the report holds a million zones one by one', async () => {
  const page = await newPage();
  const faults = await openReport(
    page,
    await writeReport(writeLongTrace(path.join(directory, 'million.gputrace'), 1e6)),
  );
  expect(await page.textContent('#facts')).toMatch(/^1,000,000 zones/);
  expect(await page.textContent('#warnings')).toBe('');
  await page.fill('#search', 'silu');
  await page.press('#search', 'Shift+Enter');
  expect(await page.textContent('#matches')).toMatch(/^140,000 of 140,000$/);
  expect(await page.textContent('#selection')).toMatch(/ silu .* 2048x1x1 workgroups/);
  expect(faults).toEqual([]);
});

test.each([76, 82])('200,000 zones reach a Tracy viewer whole, in protocol %i', async (version) => {
  const trace = writeLongTrace(path.join(directory, 'tracy.gputrace'), 200_000);
  const { done, waitFor } = startCli(['tracy', trace, '--port', '0']);
  const { gpuZones } = await capture(Number((await waitFor(/127\.0\.0\.1:(\d+)/))[1]), { version });
  expect(gpuZones).toHaveLength(200_000);
  const expected = await expectedLines(trace);
  expect(lines(gpuZones).find((line, i) => line !== expected[i])).toBeUndefined();
  expect((await done).status).toBe(0);
});

describe('ten million zones', () => {
  const trace = path.join(directory, 'ten-million.gputrace');
  beforeAll(() => void writeLongTrace(trace, 10e6));

  test.each(['table', 'csv', 'html', 'chrome', 'perfetto'])(
    'become %s in under 300 MB',
    async (format) => expect((await measureReport(trace, format)).peakBytes).toBeLessThan(300e6),
    600_000,
  );
});
