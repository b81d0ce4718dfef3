// Writes traces in whole milliseconds, and reports on them.
const path = require('node:path');
const { runCli, temporaryDirectory } = require('../process');
const { writeTrace } = require('./trace-writer');

const MS = 1e6;
const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
let traces = 0;

/** Writes a trace, and returns its path. `fill` gets its first process, and a function that adds another. */
function trace(fill, options) {
  return writeTrace(file(`${++traces}.gputrace`), (add) => fill(add(options), add));
}

/** One submission at `atMs`, which runs `kernels` back to back. Each is a name and its milliseconds. */
function submit(app, atMs, kernels, options) {
  let now = atMs * MS;
  const zones = kernels.map(([name, ms, kind]) => ({ name, kind, start: now, end: (now += ms * MS) }));
  app.submit({ start: atMs * MS, end: now, zones, ...options });
}

/** The JSON report, with `found(type)` for the findings of a type and `counts` for the runs of each name. */
async function reportOf(...args) {
  const { status, stdout, stderr } = await runCli(['report', '--format=json', ...args]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const report = JSON.parse(stdout);
  return {
    ...report,
    found: (type) => report.findings.filter((finding) => finding.type === type),
    counts: Object.fromEntries(report.zones.map(({ name, count }) => [name, count])),
  };
}

const refusal = (text) => ({ status: 2, stdout: '', stderr: expect.stringContaining(text) });

module.exports = { MS, file, refusal, reportOf, submit, trace };
