// `npm run bench:outputs`: what large traces cost each format, and how the HTML report copes with one.
// `npm run bench:outputs -- FOLDER` runs each format in turns with the built checkout in that folder.
/* global document, KeyboardEvent, requestAnimationFrame */
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { median } = require('../dist/stats/estimate');
const { launchChromium } = require('../test/support/outputs/browser');
const { measureReport } = require('../test/support/outputs/measure');
const { openReport } = require('../test/support/outputs/report');
const { writeLongTrace } = require('../test/support/outputs/traces');

const FORMATS = ['table', 'csv', 'html', 'chrome', 'perfetto', 'pprof'];
const ROUNDS = 3;
const FRAMES = 120;
/** The page is opened this often, and the median is given. */
const OPENINGS = 5;

const otherMain = process.argv[2] && path.resolve(process.argv[2], 'dist/cli/main.js');

/** Runs in the page: zooms in by some steps, pans to and fro, and returns the time from each frame to the next. */
async function pan({ zoomSteps, frames }) {
  const press = (key) =>
    document.getElementById('timeline').dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
  const nextFrame = () => new Promise((done) => requestAnimationFrame(() => done(performance.now())));
  press('0');
  for (let i = 0; i < zoomSteps; i++) press('+');
  const times = [await nextFrame()];
  for (let i = 0; i < frames; i++) {
    press(i % 2 ? 'a' : 'd');
    times.push(await nextFrame());
  }
  return times.slice(1).map((time, i) => time - times[i]);
}

async function measureFormats(traces) {
  const rows = {};
  for (const format of FORMATS) {
    rows[format] = {};
    for (const [size, trace] of Object.entries(traces)) {
      const [own, others] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        own.push(await measureReport(trace, format));
        if (otherMain) others.push(await measureReport(trace, format, os.devNull, otherMain));
      }
      const [seconds, peakBytes] = ['seconds', 'peakBytes'].map((key) =>
        median(own.map((each) => each[key])),
      );
      const ratio = otherMain && median(own.map((each, i) => each.seconds / others[i].seconds));
      rows[format][size] =
        `${seconds.toFixed(1)} s, ${Math.round(peakBytes / 1e6)} MB${ratio ? `, ratio ${ratio.toFixed(2)}` : ''}`;
    }
  }
  console.table(rows);
}

async function measurePage(trace) {
  const file = `${trace}.html`;
  await measureReport(trace, 'html', file);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    const openings = [];
    for (let i = 0; i < OPENINGS; i++) {
      await page.goto('about:blank');
      const startMs = performance.now();
      await openReport(page, file);
      openings.push((performance.now() - startMs) / 1000);
    }
    const seconds = median(openings);
    const megabytes = fs.statSync(file).size / 1e6;
    console.log(
      `The report of 1 million zones is ${megabytes.toFixed(1)} MB, and opens in ${seconds.toFixed(2)} s.`,
    );
    for (const zoomSteps of [1, 10, 20]) {
      const times = (await page.evaluate(pan, { zoomSteps, frames: FRAMES })).sort((a, b) => a - b);
      const [middle, p95] = [0.5, 0.95].map((share) => times[Math.floor(share * FRAMES)].toFixed(1));
      console.log(`Panning at zoom step ${zoomSteps}: a frame every ${middle} ms (p95 ${p95} ms).`);
    }
  } finally {
    await browser.close();
  }
}

async function main() {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-bench-'));
  process.on('exit', () => fs.rmSync(directory, { recursive: true, force: true }));
  const write = (zones) => writeLongTrace(path.join(directory, `${zones}.gputrace`), zones);
  const traces = { '1 million zones': write(1e6), '10 million zones': write(10e6) };
  console.log(`Node ${process.version} on ${os.availableParallelism()} cores of ${os.cpus()[0].model}`);
  await measureFormats(traces);
  await measurePage(traces['1 million zones']);
}

main();
