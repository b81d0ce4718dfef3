// Opens pages that have WebGPU, from a server on loopback.
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { chromium } = require('playwright-core');
const { findChromium } = require('../outputs/browser');

/** Only loopback resolves. WebGPU needs a secure context, which that is. */
const FLAGS = ['--enable-unsafe-webgpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];

const launchOptions = () => ({ executablePath: findChromium(), args: FLAGS });

/** One server for the tests of the calling file, with the files in `folder`. Returns a function that gives its URL. */
function useServer(folder) {
  const server = http.createServer(({ url }, response) => {
    const file = path.join(folder, new URL(url, 'http://page').pathname.replace(/\/$/, '/index.html'));
    response.setHeader('content-type', /\.m?js$/.test(file) ? 'text/javascript' : 'text/html');
    response.end(fs.existsSync(file) ? fs.readFileSync(file) : '<!doctype html>');
  });
  beforeAll(() => new Promise((done) => server.listen(0, '127.0.0.1', done)));
  afterAll(() => void server.close());
  return () => `http://127.0.0.1:${server.address().port}/`;
}

/** The same with a browser. Returns a function that opens one of the files. */
function useWebGpuPages(folder) {
  const serverUrl = useServer(folder);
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

module.exports = { launchOptions, useServer, useWebGpuPages };
