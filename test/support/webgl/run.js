// Runs the functions of pages/ in a page, with and without the tracer.
const fs = require('node:fs');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { chromium } = require('playwright-core');
const { findChromium } = require('../outputs/browser');
const { LOOPBACK_ONLY, tracePage } = require('../pages/run');
const { pageWith, useSite } = require('../pages/site');
const { root } = require('../process');

const PAGES = path.join(__dirname, 'pages');

/** With these, Chromium has WebGL's timer queries without a GPU. */
const TIMER_FLAGS = ['--use-angle=swiftshader'];

const PAGE = pageWith(`
  const { file, name, options } = JSON.parse(new URLSearchParams(location.search).get('call'));
  const result = await (await import('/' + file))[name](options);
  await fetch('/result' + location.search, { method: 'POST', body: JSON.stringify(result ?? null) });
  document.title = 'done';`);

function useWebglPages() {
  let result;
  const siteUrl = useSite(PAGES, {
    page: `${PAGE}<body>`,
    'web.mjs': fs.readFileSync(`${root}/dist/web.mjs`),
    async result(request, response) {
      result = JSON.parse(await text(request));
      response.end();
    },
  });
  const urlOf = (file, name, options = {}) =>
    siteUrl(`page?${new URLSearchParams({ call: JSON.stringify({ file, name, options }) })}`);

  return {
    /** The run, with the page's `result`, its report's fields, and `row(kind, name)`. */
    async traced(call, runOptions) {
      const run = await tracePage(urlOf(...call), runOptions);
      expect(run).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/threw|Nothing was traced/) });
      const report = await run.report();
      const row = (kind, name) => report.zones.find((zone) => zone.kind === kind && zone.name === name);
      return { ...run, ...report, row, result };
    },
    /** The page's result in a browser of its own. `first` runs before the page. */
    async alone(call, { args = TIMER_FLAGS, first = () => {} } = {}) {
      const browser = await chromium.launch({
        executablePath: findChromium(),
        args: [LOOPBACK_ONLY, ...args],
      });
      try {
        const page = await browser.newPage();
        await page.addInitScript(first);
        const failed = new Promise((_, fail) => page.on('pageerror', fail));
        await page.goto(urlOf(...call));
        await Promise.race([
          failed,
          page.waitForFunction('document.title === "done"', null, { timeout: 120_000 }),
        ]);
        return result;
      } finally {
        await browser.close();
      }
    },
  };
}

/** The number of the line of a file in pages/ that has this text. */
const lineOf = (file, code) =>
  1 +
  fs
    .readFileSync(path.join(PAGES, file), 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(code));

module.exports = { lineOf, useWebglPages };
