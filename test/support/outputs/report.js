const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const { gunzipSync } = require('node:zlib');
const { HtmlExporter } = require('../../../dist/outputs/html/exporter');
const { exportTraces } = require('./traces');

/** Writes the report of one or more traces beside the first, and returns its path. */
async function writeReport(traces, { maxSpans, ...options } = {}) {
  const { bytes } = await exportTraces(
    traces,
    (write, reading) => new HtmlExporter(write, reading, options, maxSpans),
  );
  const file = `${[traces].flat()[0]}.html`;
  fs.writeFileSync(file, bytes);
  return file;
}

/** The ReportData in the text of a report. */
function dataOf(html) {
  const bytes = gunzipSync(Buffer.from(/H4sI[\w+/=]+/.exec(html)[0], 'base64'));
  return JSON.parse(bytes.subarray(4, 4 + bytes.readUInt32LE(0)));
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

module.exports = { dataOf, openReport, writeReport };
