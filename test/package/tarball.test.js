// The tarball, installed with no compiler at hand.
const fs = require('node:fs');
const path = require('node:path');
const { condaEnvironment } = require('../../scripts/support/conda');
const { run, temporaryDirectory } = require('../support/process');
const { Project, tarball, tool } = require('./support/project');

const directory = temporaryDirectory();

test.each([
  ['npm, with scripts', ['npm', 'install', '--ignore-scripts=false']],
  ['npm, without scripts', ['npm', 'install', '--ignore-scripts']],
  ['pnpm', [tool('pnpm'), 'add', '--store-dir', path.join(directory, 'store')]],
])('installed by %s, it traces WebGPU', async (_, installer) => {
  const project = await new Project(directory).install([...installer, tarball]);
  expect(fs.existsSync(path.join(project.installed, 'build'))).toBe(false);
  await project.expectToTrace();
});

test('it traces WebGPU on the newest Node', async () => {
  const node = path.join(condaEnvironment('node', ['nodejs=26']), 'bin/node');
  const project = await new Project(directory, node).install();
  expect((await project.run(['node', '--version'])).stdout).toMatch(/^v26\./);
  await project.expectToTrace();
});

test('it needs no other package, runs no script, and brings the C header', async () => {
  const project = new Project(directory);
  expect((await project.run(['npm', 'install', '--loglevel=warn', tarball])).stderr).not.toMatch(/script/);
  const { scripts } = JSON.parse(fs.readFileSync(path.join(project.installed, 'package.json'), 'utf8'));
  expect(Object.keys(scripts)).toEqual(['build:source']);
  const { packages } = JSON.parse(fs.readFileSync(project.path('package-lock.json'), 'utf8'));
  expect(Object.keys(packages)).toEqual(['', 'node_modules/gpu-tracer']);
  expect(packages['node_modules/gpu-tracer'].hasInstallScript).toBeUndefined();
  const { stdout } = await project.run(['node', '-p', "require('gpu-tracer').includeDir"]);
  expect(fs.readdirSync(stdout.trim())).toContain('gpu_tracer.h');
});

test.each([
  ['publint', ['run', '--strict'], /All good/],
  ['attw', [], /No problems found/],
])('%s finds no fault', async (name, flags, verdict) => {
  const { status, stdout } = await run(tool(name), [...flags, tarball]);
  expect(stdout).toMatch(verdict);
  expect(status).toBe(0);
});
