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
const started = names.map((name) => {
  console.log(`\n== ${name}`);
  const start = performance.now();
  const result = CHECKS[name]();
  return { name, result, seconds: (performance.now() - start) / 1000 };
});

/** The time of a check in the background is what was left of it after all the others. */
async function finish({ name, result, seconds }) {
  const start = performance.now();
  return { name, ...(await result), seconds: seconds + (performance.now() - start) / 1000 };
}

function report(results) {
  console.log();
  for (const failure of results.flatMap(({ failures = [] }) => failures)) console.log(`${failure}\n`);
  for (const { name, failed, seconds } of results) {
    console.log(`${failed ? 'FAILED' : 'ok    '} ${name.padEnd(15)}${seconds.toFixed(0).padStart(5)} s`);
  }
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`${total('passed')} passed, ${total('failed')} failed`);
  process.exitCode = total('failed') === 0 ? 0 : 1;
}

Promise.all(started.map(finish)).then(report);
