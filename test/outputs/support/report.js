const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const { Findings } = require('../../../dist/analysis/findings');
const { Summary } = require('../../../dist/analysis/summary');
const { HtmlExporter } = require('../../../dist/outputs/html/exporter');
const { exportTraces } = require('./traces');

/** Writes the report of a trace beside it, and returns its path. */
async function writeReport(trace, maxSpans) {
  const [summary, findings] = [new Summary(), new Findings()];
  const { bytes } = await exportTraces(trace, (write) => {
    const conclusions = () => ({ zones: summary.rows(), findings: findings.list(), warnings: [] });
    const html = new HtmlExporter(write, conclusions, maxSpans);
    return {
      add: (batch) => [summary, findings, html].forEach((each) => each.add(batch)),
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
