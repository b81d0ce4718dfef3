// Makes the manual's picture of the HTML report. The trace should be from a real GPU.
//
//   node scripts/report-picture.js TRACE [PICTURE] [FLAGS OF REPORT...]
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { launchChromium } = require('../test/support/outputs/browser');
const { openReport } = require('../test/support/outputs/report');
const { cli } = require('../test/support/process');
const { fail, root, run } = require('./support/shell');

/** How far to zoom out from a typical run of the costliest kernel, so that its neighbours show. */
const ZOOM_STEPS = 3;

async function main([trace, picture = path.join(root, 'docs/report.png'), ...flags]) {
  if (!trace) fail('Name a trace: node scripts/report-picture.js TRACE [PICTURE] [FLAGS OF REPORT...]');
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-picture-'));
  process.on('exit', () => fs.rmSync(directory, { recursive: true, force: true }));
  const file = path.join(directory, 'report.html');
  run(process.execPath, [cli, 'report', path.resolve(trace), '-o', file, ...flags]);

  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 1100 } });
    await openReport(page, file);
    await page.click('tr.row button');
    await page.click('#highlighted');
    for (let i = 0; i < ZOOM_STEPS; i++) await page.keyboard.press('s');
    await page.evaluate('scrollTo(0, 0)');
    await page.mouse.move(0, 0);
    await page.screenshot({ path: picture });
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
