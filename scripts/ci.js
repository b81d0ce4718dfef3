// The checks behind .ci/run. A failed check does not stop the others.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { condaEnvironment } = require('./support/conda');
const { installDebianPackages } = require('./support/setup');
const { attempt, fail, root } = require('./support/shell');

const DEBIAN_PACKAGES = {
  'clang-format-19': 'checks the format of the C++',
  'clang-tidy-22': 'lints the C++',
  git: 'lists the files to check',
  iproute2: "brings up loopback in the network that isolates Tracy's client",
};
const CONDA_PACKAGES = [
  'actionlint',
  'mesa-lavapipe',
  'vulkan-validation-layers',
  // The layer's tables are made from this one's vk.xml.
  'libvulkan-headers=1.4.341',
  'libvulkan-loader',
  'tracy-profiler-client=0.13',
];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-ci-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

const outcome = (status) => (status === 0 ? { passed: 1, failed: 0 } : { passed: 0, failed: 1 });
const command = (name, ...args) => outcome(attempt(name, args));
const npmScript = (name) => command('npm', 'run', '--silent', name);

/** How much of each failed test's message is repeated at the end, where a log that was cut short still has it. */
const FAILURE_LINES = 8;

function describeFailures({ testResults }) {
  const describe = (title, message) =>
    [title, ...stripVTControlCharacters(message).split('\n').filter(Boolean).slice(0, FAILURE_LINES)]
      .map((line) => line.slice(0, 200))
      .join('\n    ');
  return testResults.flatMap(({ name, status, message, assertionResults }) => {
    const file = path.relative('.', name);
    const failed = assertionResults.filter((test) => test.status === 'failed');
    if (failed.length === 0) return status === 'failed' ? [describe(file, message)] : [];
    return failed.map((test) => describe(`${file}: ${test.fullName}`, test.failureMessages[0]));
  });
}

/** Runs an npm script that ends in jest, and counts each of its tests. */
function tests(script) {
  const file = path.join(scratch, `${script}.json`);
  const status = attempt('npm', ['run', script, '--', '--ci', '--json', `--outputFile=${file}`]);
  if (!fs.existsSync(file)) return outcome(1);
  const result = JSON.parse(fs.readFileSync(file, 'utf8'));
  // A test that was skipped has checked nothing.
  const failed =
    result.numFailedTests + result.numRuntimeErrorTestSuites + result.numPendingTests + result.numTodoTests;
  return {
    passed: result.numPassedTests,
    failed: Math.max(failed, status === 0 ? 0 : 1),
    failures: describeFailures(result),
  };
}

/**
 * Runs an npm script beside the later checks, at the lowest priority. Many of those leave a core idle, and so it takes
 * little time of its own. Its output is printed when it is awaited.
 */
async function inBackground(name) {
  const log = path.join(scratch, `${name}.log`);
  const output = fs.openSync(log, 'w');
  const child = spawn('nice', ['-n', '19', 'npm', 'run', '--silent', name], {
    cwd: root,
    stdio: ['ignore', output, output],
  });
  const [status] = await once(child, 'exit');
  console.log(`\n== ${name}, in the background\n${fs.readFileSync(log, 'utf8')}`);
  return outcome(status);
}

const CHECKS = {
  test: () => tests('test'),
  'test-cuda': () => tests('test:cuda'),
  prebuilds: () => npmScript('package'),
  // The three before it have installed all that it needs, so it never competes for a package manager's lock.
  'clang-tidy': () => inBackground('lint:native'),
  demo: () => npmScript('demo'),
  types: () => npmScript('typecheck'),
  eslint: () => npmScript('lint:js'),
  includes: () => npmScript('lint:includes'),
  format: () => npmScript('format:check'),
  'test-package': () => tests('test:package'),
  macos: () => command(process.execPath, 'scripts/check-macos.js'),
  workflows: () => command(path.join(condaPrefix, 'bin/actionlint')),
  headers: () => command(process.execPath, 'scripts/check-headers.js', path.join(condaPrefix, 'include')),
  'test-conda': () => tests('test:conda'),
  'test-libraries': () => tests('test:libraries'),
  'test-slow': () => tests('test:slow'),
  sanitizers: () => command(process.execPath, 'scripts/sanitize.js'),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS);
for (const name of names) {
  if (!Object.hasOwn(CHECKS, name))
    fail(`no check is called ${name}. Choose from: ${Object.keys(CHECKS).join(', ')}.`);
}

installDebianPackages(DEBIAN_PACKAGES);
const condaPrefix = condaEnvironment('conda', CONDA_PACKAGES);

/** The time that has passed, and the CPU time of all descendants that have been waited for, both in seconds. */
function readClocks() {
  // After the command's name come the fields from the third on. The 16th and 17th count hundredths of a second.
  const fields = fs.readFileSync('/proc/self/stat', 'latin1').split(') ').at(-1).split(' ');
  return { seconds: performance.now() / 1000, cpuSeconds: (Number(fields[13]) + Number(fields[14])) / 100 };
}

function timeSince(start) {
  const { seconds, cpuSeconds } = readClocks();
  return { seconds: seconds - start.seconds, cpuSeconds: cpuSeconds - start.cpuSeconds };
}

/** The times of a check in the background are what was left of it after all the others, and all its CPU time. */
async function finish({ name, result, time }, start) {
  return { name, ...(await result), ...(result instanceof Promise ? timeSince(start) : time) };
}

function report(results) {
  console.log();
  for (const failure of results.flatMap(({ failures = [] }) => failures)) console.log(`${failure}\n`);
  for (const { name, failed, seconds, cpuSeconds } of results) {
    const [wall, cpu] = [seconds, cpuSeconds].map((value) => value.toFixed(0).padStart(5));
    console.log(`${failed ? 'FAILED' : 'ok    '} ${name.padEnd(15)}${wall} s ${cpu} s of CPU`);
  }
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`${total('passed')} passed, ${total('failed')} failed`);
  process.exitCode = total('failed') === 0 ? 0 : 1;
}

const started = names.map((name) => {
  console.log(`\n== ${name}`);
  const start = readClocks();
  const result = CHECKS[name]();
  return { name, result, time: timeSince(start) };
});
const othersEnded = readClocks();
Promise.all(started.map((check) => finish(check, othersEnded))).then(report);
