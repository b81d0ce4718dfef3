// Opens the pages of programs/, with `gpu-tracer run URL` and untraced.
const fs = require('node:fs');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { chromium } = require('playwright-core');
const { findChromium } = require('../support/outputs/browser');
const { LOOPBACK_ONLY, tracePage } = require('../support/pages/run');
const { useSite } = require('../support/pages/site');
const { runCli } = require('../support/process');

const programs = path.join(__dirname, 'programs');
const pages = path.join(programs, 'pages');
const read = (file) => fs.readFileSync(path.join(pages, file), 'utf8');
const lineOf = (file, code) =>
  1 +
  read(file)
    .split('\n')
    .findIndex((line) => line.includes(code));

/** The untraced browser draws with the driver that `run` takes where there is no GPU, and `run` is told to as well. */
const SWIFTSHADER = [
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];
const IS_DONE = 'document.title === "done"';

/** `routes` are as for useSite(). `outcomeCode` is an expression that gives what a page has made, as text. */
function useLibraryPages(routes, outcomeCode) {
  let outcome;
  const urlOf = useSite(programs, {
    ...routes,
    async outcome(request, response) {
      outcome = await text(request);
      response.setHeader('access-control-allow-origin', '*').end();
    },
  });

  const outcomes = new Map();
  let browser;
  beforeAll(async () => {
    const args = ['--enable-unsafe-webgpu', LOOPBACK_ONLY, ...SWIFTSHADER];
    browser = await chromium.launch({ executablePath: findChromium(), args });
  });
  afterAll(() => browser?.close());

  async function untraced(name) {
    if (!outcomes.has(name)) {
      const page = await browser.newPage();
      await page.goto(urlOf(name));
      await page.waitForFunction(IS_DONE, null, { timeout: 120_000, polling: 100 });
      outcomes.set(name, await page.evaluate(outcomeCode));
      await page.close();
    }
    return outcomes.get(name);
  }

  /** Its report by zone, with its `outcome`, and the `rows` as their counts by name. */
  async function traced(url) {
    const post = `(r => (r.open("POST", "${urlOf('outcome')}", false), r.send(${outcomeCode}), true))(new XMLHttpRequest())`;
    outcome = undefined;
    const run = await tracePage(url, {
      ending: [`--until=${IS_DONE} && ${post}`],
      flags: SWIFTSHADER.map((flag) => `--browser-arg=${flag}`),
    });
    expect(run).toMatchObject({ status: 0 });
    const report = JSON.parse((await runCli(['report', run.trace, '--by=zone', '--format=json'])).stdout);
    const rows = Object.fromEntries(report.zones.map(({ name, count }) => [name, count]));
    return {
      ...report,
      outcome,
      rows,
      notes: report.warnings.filter((warning) => /not named/.test(warning)),
    };
  }

  return { urlOf, traced, untraced };
}

module.exports = { lineOf, pages, read, useLibraryPages };
