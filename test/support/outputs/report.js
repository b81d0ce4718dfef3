const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const { Overview } = require('../../../dist/analysis/overview');
const { HtmlExporter } = require('../../../dist/outputs/html/exporter');
const { exportTraces } = require('./traces');

/** Writes the report of a trace beside it, and returns its path. */
async function writeReport(trace, maxSpans) {
  const overview = new Overview();
  const { bytes } = await exportTraces(trace, (write) => {
    const html = new HtmlExporter(write, () => overview.report(), maxSpans);
    return {
      add: (batch) => [overview, html].forEach((each) => each.add(batch)),
      finish: () => html.finish(),
    };
  });
  fs.writeFileSync(`${trace}.html`, bytes);
  return `${trace}.html`;
}

/** Opens a report. Returns a list that gathers its errors, and anything else that it tries to load. */
async function openReport(page, file) {
  const url = `${pathToFileURL(file)}`;
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url() !== url && faults.push(request.url()));
  await page.goto(url);
  await page.waitForSelector('[data-ready]');
  return faults;
}

module.exports = { openReport, writeReport };
