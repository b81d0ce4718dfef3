// The flags of the browser, and the size of what a page gets.
const fs = require('node:fs');
const { gzipSync } = require('node:zlib');
const flags = require('../../dist/browser/flags');
const { startBrowser } = require('../../dist/browser/start');
const { findChromium } = require('../support/outputs/browser');
const { LOOPBACK_ONLY } = require('../support/pages/run');
const { root } = require('../support/process');

afterEach(() => jest.restoreAllMocks());

test('the sandbox is turned off only for root', () => {
  const hasSandbox = (uid) => {
    jest.spyOn(process, 'getuid').mockReturnValue(uid);
    return !flags.browserFlags(true, []).some((flag) => flag.includes('sandbox'));
  };
  expect([hasSandbox(1000), hasSandbox(0)]).toEqual([true, false]);
});

test("the user's features are added to ours, because a browser heeds only the last list", () => {
  expect(flags.browserFlags(true, ['--enable-features=Vulkan', '--enable-features=A,B']).at(-1)).toBe(
    '--enable-features=Vulkan,A,B',
  );
});

test('a browser that gets no GPU from its first flags is started again with those for software', async () => {
  const software = flags.graphicsChoices(true).at(-1);
  jest.spyOn(flags, 'graphicsChoices').mockReturnValue([['--disable-gpu'], software]);
  const browserArg = [LOOPBACK_ONLY, '--enable-automation'];
  const browser = await startBrowser({ browser: findChromium(), browserArg, headless: true });
  const given = await browser.connection.browser
    .send('Browser.getBrowserCommandLine')
    .finally(() => browser.close());
  expect(given.arguments).toContain('--use-webgpu-adapter=swiftshader');
  expect(given.arguments).not.toContain('--disable-gpu');
});

test('the recorder holds no decoder, and does not grow unnoticed', () => {
  const script = fs.readFileSync(`${root}/dist/recorder.js`, 'utf8');
  expect(script).not.toContain('a record belongs to no process');
  expect(gzipSync(script).length).toBeLessThan(46_000);
});
