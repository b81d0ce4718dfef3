// Opens pages that have WebGPU, from a server on loopback.
const { chromium } = require('playwright-core');
const { findChromium } = require('../outputs/browser');
const { useSite } = require('../pages/site');

/** Only loopback resolves. WebGPU needs a secure context, which that is. */
const FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-webgl-developer-extensions',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

const launchOptions = () => ({ executablePath: findChromium(), args: FLAGS });

/** A server and a browser for the tests of the calling file. Returns a function that opens one of the files. */
function useWebGpuPages(folder) {
  const serverUrl = useSite(folder);
  let browser;
  beforeAll(async () => (browser = await chromium.launch(launchOptions())));
  afterAll(() => browser?.close());
  return async (file = '') => {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', ({ message }) => errors.push(message));
    // Chromium prints WebGPU's validation errors on the console.
    page.on(
      'console',
      (message) => /While (calling|encoding)/.test(message.text()) && errors.push(message.text()),
    );
    await page.goto(serverUrl() + file, { timeout: 120_000 });
    return Object.assign(page, { errors });
  };
}

module.exports = { launchOptions, useWebGpuPages };
