// Runs a function as a Node program that uses CUDA. It gets the context of ../program-context.js.
const path = require('node:path');
const { cli, runCli } = require('../process');
const { launch } = require('../program');
const { newFolder } = require('../run/run');
const { readZones } = require('../trace');

const MAIN = require.resolve('../program-main');

/** What the tests ask of a trace file. */
async function openTrace(trace) {
  const contents = await readZones(trace);
  const json = async (...args) => JSON.parse((await runCli([...args, '--format=json'])).stdout);
  return {
    ...contents,
    trace,
    named: (name) => contents.zones.filter((zone) => zone.name === name),
    report: (...flags) => json('report', trace, ...flags),
    kernel: (name) => json('kernel', trace, name),
  };
}

/** Runs it under `gpu-tracer run`. Resolves to how it ended, and to what openTrace() gives if there is a trace. */
async function traceProgram(program, { flags = [], hasTrace = true, ...options }) {
  const trace = path.join(newFolder(), 'cuda.gputrace');
  const command = [process.execPath, cli, 'run', '-o', trace, ...flags, '--', process.execPath, MAIN];
  const ended = await launch(program, { ...options, command });
  return { ...ended, ...(hasTrace && (await openTrace(trace))) };
}

/** How many zones there are of each kind and name, by keys such as "dispatch spin". */
function countsOf(zones) {
  const counts = {};
  for (const { kind, name } of zones) counts[`${kind} ${name}`] = (counts[`${kind} ${name}`] ?? 0) + 1;
  return counts;
}

module.exports = { countsOf, openTrace, traceProgram };
