// Installs what a fresh clone lacks, from Debian and npm, and builds the package.
const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { fail, root, run, say, succeeds } = require('./shell');

/** Debian's packages, each with what it is needed for. */
const PACKAGES = {
  build: {
    'g++': 'the C++ compiler',
    make: 'runs the build',
    cmake: 'configures the build',
    libvulkan1: 'the Vulkan loader',
    'libvulkan-dev': "Vulkan's headers",
    'glslang-tools': 'compiles the shaders of the tests and benchmarks',
    'mesa-vulkan-drivers': 'Vulkan drivers, among them lavapipe, which needs no GPU',
  },
  swiftShader: {
    'chromium-common': 'SwiftShader, a Vulkan driver that WebGPU accepts and that needs no GPU',
  },
  test: {
    'vulkan-validationlayers': 'checks every Vulkan call that the tests make',
    'vulkan-tools': 'vkcube, a program that the tests trace',
    xvfb: 'a display for vkcube',
    xauth: 'lets vkcube use that display',
    python3: 'wraps a traced program in a test',
    chromium: 'opens the HTML report in its tests',
    'firefox-esr': 'does the same',
    'golang-go': 'pprof, which reads the profiles in their tests',
  },
};

function isInstalled(name) {
  const { stdout } = spawnSync('dpkg-query', ['--show', '--showformat=${db:Status-Status}\n', name], {
    encoding: 'utf8',
  });
  return stdout.split('\n').includes('installed');
}

const describe = (packages) => packages.map(([name, purpose]) => `\n  ${name.padEnd(25)}${purpose}`).join('');

/** Installs those of `packages` that are missing. Without the rights to, prints the line to run, and exits. */
function installDebianPackages(packages) {
  if (!succeeds('dpkg-query', ['--version'])) {
    say(
      `this is not Debian, so nothing is installed. If a step fails, install the equivalents of:${describe(Object.entries(packages))}`,
    );
    return;
  }
  const missing = Object.entries(packages).filter(([name]) => !isInstalled(name));
  if (missing.length === 0) return;

  const install = ['install', '-y', '--no-install-recommends', ...missing.map(([name]) => name)];
  const isRoot = process.getuid() === 0;
  if (!isRoot && !succeeds('sudo', ['-n', 'true'])) {
    fail(
      `these Debian packages are missing:${describe(missing)}\nRun this line, then try again:\n\n` +
        `  sudo apt-get update && sudo apt-get ${install.join(' ')}\n`,
    );
  }
  say(`installing from Debian:${describe(missing)}`);
  for (const args of [['update'], install]) {
    const command = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-q', ...args];
    if (!isRoot) command.unshift('sudo');
    run(command[0], command.slice(1));
  }
}

/** Installs what the lock file in `directory` lists, unless that has been done. */
function installNpmPackages(directory, what, flags = []) {
  const stamp = path.join(directory, 'node_modules', '.gpu-tracer-lock-hash');
  const lock = fs.readFileSync(path.join(directory, 'package-lock.json'));
  const hash = createHash('sha256').update(lock).digest('hex');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === hash) return;
  say(`installing from npm: ${what}`);
  // `npm ci` refuses a lock file that lacks an optional package, even one for another platform.
  // `prepare` would make the build from source, and nothing else here needs its scripts.
  const args = [
    'install',
    '--no-save',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    ...flags,
  ];
  run('npm', args, { cwd: directory });
  fs.writeFileSync(stamp, hash);
}

/** Everything up to a built package and runnable examples. */
function setUp(debianPackages) {
  if (Number(process.versions.node.split('.')[0]) < 20) {
    fail(`Node ${process.versions.node} is too old. Install Node 20 or later.`);
  }
  installDebianPackages({ ...PACKAGES.build, ...debianPackages });
  installNpmPackages(root, 'the build and test tools');
  // llama.cpp's Vulkan build is published for x64 alone. Elsewhere npm would refuse the other examples too.
  const flags = process.platform === 'linux' && process.arch === 'x64' ? [] : ['--force'];
  installNpmPackages(
    path.join(root, 'examples'),
    'webgpu, node-llama-cpp and koffi, for the examples',
    flags,
  );
  say('building');
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL ?? String(os.availableParallelism());
  run('npm', ['run', '--silent', 'build'], { env: { CMAKE_BUILD_PARALLEL_LEVEL: jobs } });
}

module.exports = { PACKAGES, installDebianPackages, installNpmPackages, setUp };
