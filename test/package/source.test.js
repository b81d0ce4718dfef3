// Building from source, and what a failed load says.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { root, temporaryDirectory } = require('../support/process');
const { INSTALL_MS, Project } = require('./support/project');

const directory = temporaryDirectory();
const WITH_COMPILER = { PATH: process.env.PATH };

/** A repository whose one commit is this working tree. */
function gitUrl() {
  const repository = path.join(directory, 'repository');
  const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
  const files = git('ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((each) => each && fs.existsSync(path.join(root, each)))) {
    fs.cpSync(path.join(root, file), path.join(repository, file));
  }
  const identity = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  for (const args of [
    ['init', '--quiet'],
    ['add', '--all'],
    [...identity, 'commit', '--quiet', '--message=Test'],
  ]) {
    git('-C', repository, ...args);
  }
  return `git+${pathToFileURL(repository)}`;
}

async function loadFailure(project) {
  const program = `try { require('gpu-tracer').createGpuTracer(); }
    catch ({ code, message }) { console.log(JSON.stringify({ code, message })); }`;
  const { code, message } = JSON.parse((await project.run(['node', '-e', program])).stdout);
  expect(code).toBe('ERR_NATIVE_LOAD');
  return message;
}

const fixIn = (message) => ['sh', '-c', /npm run .*$/.exec(message)[0]];

test(
  'installed from a git URL, it builds, and traces WebGPU',
  async () => {
    const project = await new Project(directory).install(['npm', 'install', gitUrl()], WITH_COMPILER);
    expect(fs.readdirSync(path.dirname(project.prebuild))).toEqual([path.basename(project.prebuild)]);
    await project.expectToTrace();
  },
  INSTALL_MS,
);

test(
  'a prebuild for another C library fails with its cause, and with a command that mends it',
  async () => {
    const project = await new Project(directory).install();
    const link = (...args) =>
      execFileSync('c++', ['-shared', '-nostdlib', '-xc', '/dev/null', '-xnone', ...args]);
    link('-Wl,-soname,libc.musl.so.1', '-o', project.path('musl.so'));
    link('-Wl,--no-as-needed', project.path('musl.so'), '-o', path.join(project.prebuild, 'gpu_tracer.node'));

    const message = await loadFailure(project);
    expect(message).toContain('libc.musl.so.1: cannot open shared object file');
    project.lend('node_modules/node-addon-api');
    // The test above makes the same build with optimization.
    await project.run(fixIn(message), { ...WITH_COMPILER, CXXFLAGS: '-O0' });
    await project.expectToTrace();
  },
  INSTALL_MS,
);

test("a layer that needs a newer glibc fails with the system's own words", async () => {
  const project = await new Project(directory).install();
  const layer = path.join(project.prebuild, 'gpu_tracer_layer.so');
  fs.writeFileSync(layer, fs.readFileSync(layer, 'latin1').replaceAll('GLIBC_2.17', 'GLIBC_9.17'), 'latin1');
  expect(await loadFailure(project)).toContain("version `GLIBC_9.17' not found");
});

test('with no prebuild and no tools, each thing that is missing is named, with the command that installs it', async () => {
  const project = await new Project(directory).install();
  fs.rmSync(project.prebuild, { recursive: true });
  const message = await loadFailure(project);
  expect(message).toMatch(/gpu_tracer\.node does not exist \(there are prebuilds for .*win32-x64/);

  const { status, stderr } = await project.attempt(fixIn(message), { VULKAN_SDK: project.folder });
  expect(stderr).toMatch(/a C\+\+ compiler\n +make\n +Python 3.*\n +Vulkan's headers.*VULKAN_SDK is /);
  expect(stderr).toContain('sudo apt-get install g++ make python3 libvulkan-dev\n');
  expect(stderr).toContain('npm install --save-dev node-addon-api\n');
  expect(status).toBe(1);
});
