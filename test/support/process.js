// Runs programs as a user would: in a process of their own.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const root = path.resolve(__dirname, '../..');
const cli = path.join(root, require('../../package.json').bin['gpu-tracer']);

/** scripts/sanitize.js sets this. Jest itself loads no native code, and runs without it. */
const { GPU_TRACER_TEST_PRELOAD } = process.env;
const sanitizer = GPU_TRACER_TEST_PRELOAD && { LD_PRELOAD: GPU_TRACER_TEST_PRELOAD };

/**
 * Starts `command`. `env` is added to this process's own; `input` is written to stdin; a child that outlives
 * `timeoutMs` is killed, and `done` rejects with what it had printed.
 *
 * Returns `child`; `done`, a promise of `{ status, signal, stdout, stderr }`; and `waitFor(pattern)`, a promise
 * of the first match in stdout or stderr.
 */
function start(command, args = [], { env, cwd = root, input, timeoutMs = 170_000 } = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...sanitizer, ...env } });
  const output = { stdout: '', stderr: '' };
  const failure = (what) =>
    new Error(`${[command, ...args].join(' ')} ${what}\nstdout: ${output.stdout}\nstderr: ${output.stderr}`);

  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  }
  // A child may exit without reading its input.
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);

  const done = new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      // Its own children may still hold these open, which would keep the tests from ending.
      child.stdout.destroy();
      child.stderr.destroy();
      reject(failure(`did not end within ${timeoutMs} ms`));
    }, timeoutMs);
    child.on('error', reject);
    child.on('close', (status, signal) => {
      clearTimeout(timer);
      resolve({ status, signal, ...output });
    });
  });

  const waitFor = (pattern) =>
    new Promise((resolve, reject) => {
      const check = () => {
        const match = pattern.exec(output.stdout) ?? pattern.exec(output.stderr);
        if (match) resolve(match);
      };
      child.stdout.on('data', check);
      child.stderr.on('data', check);
      check();
      done.then(() => reject(failure(`ended without printing ${pattern}`)), reject);
    });

  return { child, done, waitFor };
}

/** Runs `command` to its end. Options are those of `start`; `input: null` there leaves stdin open. */
const run = (command, args, options) => start(command, args, options).done;

/** Runs Node on a file, or on a list of arguments. */
const runNode = (args, options) => run(process.execPath, [args].flat(), options);

/** Runs `gpu-tracer` with these arguments. */
const runCli = (args, options) => run(process.execPath, [cli, ...args], options);

const startNode = (args, options) => start(process.execPath, [args].flat(), options);
const startCli = (args, options) => start(process.execPath, [cli, ...args], options);

/** A new directory that is removed after the tests of the calling file. Call it outside any test. */
function temporaryDirectory() {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-test-'));
  afterAll(() => fs.rmSync(directory, { recursive: true, force: true }));
  return directory;
}

module.exports = { cli, root, run, runCli, runNode, start, startCli, startNode, temporaryDirectory };
