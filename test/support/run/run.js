// Runs `gpu-tracer run` on lavapipe, each time in a folder of its own.
const fs = require('node:fs');
const path = require('node:path');
const { lavapipe } = require('../drivers');
const { runCli, startCli, temporaryDirectory } = require('../process');
const { readZones } = require('../trace');

const TRACE = 'app.gputrace';
const parent = temporaryDirectory();

const newFolder = () => fs.mkdtempSync(path.join(parent, 'run-'));

/** The command of program.js with these steps, as words and as a line for a shell. */
const program = (...steps) => [process.execPath, path.join(__dirname, 'program.js'), ...steps];
const line = (...steps) =>
  program(...steps)
    .map((word) => `'${word}'`)
    .join(' ');

/** Returns what startCli does, and `trace`, `read()`, and `report()` and `text()` for the report as JSON and as a table. `output: []` leaves the path to the settings, and `driver: false` leaves the driver to `env`. */
function startRun(
  command,
  { flags = [], output = ['-o', TRACE], cwd = newFolder(), env, driver = true, ...options } = {},
) {
  const trace = path.join(cwd, TRACE);
  const read = async (file = trace) => {
    const contents = await readZones(file);
    const dispatches = contents.zones.filter(({ kind }) => kind === 'dispatch');
    return { ...contents, dispatches, kernels: dispatches.map(({ name }) => name) };
  };
  const report = async () => JSON.parse((await runCli(['report', '--format=json', trace])).stdout);
  const text = async () => (await runCli(['report', trace])).stdout;
  const args = ['run', ...output, ...flags, '--', ...command];
  return {
    ...startCli(args, { cwd, env: { ...(driver && lavapipe()), ...env }, ...options }),
    cwd,
    trace,
    read,
    report,
    text,
  };
}

/** Likewise, with how it ended. */
async function traceRun(command, options) {
  const started = startRun(command, options);
  return { ...started, ...(await started.done) };
}

module.exports = { TRACE, line, newFolder, program, startRun, traceRun };
