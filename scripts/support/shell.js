// Running commands from the set-up scripts, which may use nothing but Node itself.
const { spawnSync } = require('node:child_process');
const path = require('node:path');

const root = path.resolve(__dirname, '../..');

function say(message) {
  process.stderr.write(`gpu-tracer: ${message}\n`);
}

function fail(message) {
  say(message);
  process.exit(1);
}

/** Runs a command on this process's streams and returns its exit status. `env` is added to our own. */
function attempt(command, args, { env, ...options } = {}) {
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, ...env },
    ...options,
  });
  if (error && options.stdio !== 'ignore') say(`could not run ${command}: ${error.message}`);
  return status ?? 1;
}

/** Like `attempt`, but a failure ends the script. */
function run(command, args, options) {
  if (attempt(command, args, options) !== 0) fail(`\`${[command, ...args].join(' ')}\` failed.`);
}

/** Whether a command succeeds. Its output is discarded. */
function succeeds(command, args, options) {
  return attempt(command, args, { ...options, stdio: 'ignore' }) === 0;
}

module.exports = { attempt, fail, root, run, say, succeeds };
