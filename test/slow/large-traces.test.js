const path = require('node:path');
const { useChromium } = require('../outputs/support/browser');
const { openReport, writeReport } = require('../outputs/support/report');
const { measureReport } = require('../outputs/support/measure');
const { writeLongTrace } = require('../outputs/support/traces');
const { temporaryDirectory } = require('../support/process');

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
  expect(await page.textContent('#matches')).toMatch(/^140,000 found/);
  expect(await page.textContent('#selection')).toMatch(/^silu · .* 2048x1x1 workgroups/);
  expect(faults).toEqual([]);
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
