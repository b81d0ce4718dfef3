const fs = require('node:fs');
const path = require('node:path');
const { chromium } = require('playwright-core');

/** No name resolves, so nothing that a test opens can reach the network. */
const OFFLINE_FLAGS = ['--host-resolver-rules=MAP * ~NOTFOUND'];

/** The path of the first of these programs that is on the PATH. */
function findBrowser(...names) {
  const found = names
    .flatMap((name) => process.env.PATH.split(path.delimiter).map((directory) => path.join(directory, name)))
    .find((file) => fs.existsSync(file));
  if (!found) throw new Error(`${names[0]} is not on the PATH. Run \`npm test\`, which installs it.`);
  return found;
}

const findChromium = () => findBrowser('chromium', 'chromium-browser');

/** Starts the Chromium on the PATH, without a window. Playwright turns its sandbox off, which containers need. */
function launchChromium() {
  return chromium.launch({ executablePath: findChromium(), args: OFFLINE_FLAGS });
}

/** One browser for the tests of the calling file. Returns a function that opens a page in it. */
function useChromium() {
  let browser;
  beforeAll(async () => (browser = await launchChromium()));
  afterEach(() => Promise.all(browser?.contexts().map((context) => context.close()) ?? []));
  afterAll(() => browser?.close());
  return async (options) => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 1000 }, ...options });
    page.setDefaultTimeout(120_000);
    return page;
  };
}

module.exports = { OFFLINE_FLAGS, findBrowser, findChromium, launchChromium, useChromium };
