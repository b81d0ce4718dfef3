// Runs a function as a Vulkan program of its own, and hands back what it returned.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const v8 = require('node:v8');
const { run } = require('./process');
const { breaches, simulated, simulatedHostClock } = require('./simulated/driver');

const MAIN = path.join(__dirname, 'program-main.js');

/** The two ways in: the layer, and `createGpuTracer({ vulkan })`. */
const WAYS = ['layer', 'handles'];

/**
 * Runs `program(context, args)` in a child process; program-context.js describes `context`. The function travels
 * as text, so it can use nothing from around it.
 *
 * `way` is one of WAYS. `driver` holds the settings of the simulated driver, unless `env` selects another.
 * `simulatedClock` makes the program's `pause` move the host's clock forward instead of sleeping.
 * `command` starts program-main.js, where that is to be another Node's or another copy.
 * Resolves to `{ value, status, signal, stdout, stderr }`, however the child ends.
 */
async function launch(
  program,
  {
    way = 'layer',
    driver,
    simulatedClock = false,
    args,
    env,
    nodeFlags = [],
    command = [process.execPath, ...nodeFlags, MAIN],
    timeoutMs = 60_000,
  } = {},
) {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-program-'));
  try {
    const input = { source: String(program), way, simulatedClock, args };
    fs.writeFileSync(path.join(directory, 'input'), v8.serialize(input));
    const clock = simulatedClock && simulatedHostClock();
    const options = { env: { ...simulated(driver), ...clock, ...env }, timeoutMs };
    const ended = await run(command[0], [...command.slice(1), directory], options);
    const result = path.join(directory, 'result');
    return { ...ended, value: fs.existsSync(result) ? v8.deserialize(fs.readFileSync(result)) : undefined };
  } finally {
    fs.rmSync(directory, { recursive: true, force: true });
  }
}

/** Throws unless a process ended with status 0 and broke none of Vulkan's rules. */
function assertClean({ status, signal, stdout, stderr }) {
  if (status === 0 && breaches(stderr).length === 0) return;
  const what =
    status === 0 ? `broke Vulkan's rules: ${breaches(stderr).join('; ')}` : `ended with ${signal ?? status}`;
  throw new Error(`The program ${what}\n${stdout}${stderr}`);
}

/** Like launch, but resolves to the program's value, and rejects unless it ended cleanly. */
async function runProgram(program, options) {
  const ended = await launch(program, options);
  assertClean(ended);
  return ended.value;
}

module.exports = { WAYS, assertClean, launch, runProgram };
