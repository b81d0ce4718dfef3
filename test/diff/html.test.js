// `gpu-tracer diff -o diff.html`, in a browser.
const { pathToFileURL } = require('node:url');
const { useChromium } = require('../support/outputs/browser');
const { runCli } = require('../support/process');
const { loopOf, traceOf } = require('./support');

const newPage = useChromium();
const MARKUP = '<img src=x onerror="document.title=1">&amp;';

async function open(files, status, options) {
  const html = `${files[0]}.html`;
  expect(await runCli(['diff', ...files, '-o', html])).toMatchObject({ status, stdout: '' });
  const page = await newPage(options);
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('request', (request) => request.isNavigationRequest() || complaints.push(request.url()));
  await page.goto(pathToFileURL(html).href);
  expect(complaints).toEqual([]);
  return page;
}

test.each(['light', 'dark'])('in %s at 800 px, both sides stand next to each other', async (colorScheme) => {
  const run = (ns) =>
    traceOf((p) => p.repeat(20, { name: MARKUP.repeat(3), ns, groups: [8, 2, 1] }), {
      command: `node ${ns} ${MARKUP}`,
    });
  const files = [run(10_000), run(10_010), '--against', run(40_000), run(40_010)];
  const page = await open(files, 1, { colorScheme, viewport: { width: 800, height: 600 } });
  expect(await page.textContent('h1')).toMatch(/^all GPU time: slower, \+297%$/);
  expect(await page.textContent('.card.before')).toContain(`node 10000 ${MARKUP}`);
  expect(await page.locator('.card.after circle').count()).toBe(2);
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(800);

  const row = page.locator('.changes > tbody > tr').nth(1);
  const [before, after] = await Promise.all(
    ['.before', '.after'].map((side) => row.locator(`${side} rect`).boundingBox()),
  );
  expect(before.x + before.width).toBeLessThanOrEqual(after.x);
  expect(after.width).toBeGreaterThan(3 * before.width);

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  expect(await row.locator('details tbody').innerText()).toBe('8x2x1\t20 × 10.0 µs\t20 × 40.0 µs');
});

test('a comparison that cannot be trusted says so first', async () => {
  const page = await open([loopOf({ name: 'a', ns: 1000 }), loopOf({ name: 'b', ns: 1000 })], 2);
  expect(await page.textContent('h1')).toBe('These runs cannot be compared');
  expect(await page.textContent('.notes li')).toContain('in common');
});
