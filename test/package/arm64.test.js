// Linux arm64, under qemu: Debian's Node and Vulkan loader, and the simulated driver.
const path = require('node:path');
const { debianTree } = require('../../scripts/support/debian');
const { installDebianPackages } = require('../../scripts/support/setup');
const { temporaryDirectory } = require('../support/process');
const { Foreign } = require('./support/foreign');
const { foreignSuite } = require('./support/foreign-suite');
const { INSTALL_MS } = require('./support/project');

installDebianPackages({ 'qemu-user': 'runs programs for arm64' });
// Debian 13 is the first with Node 20.
const tree = debianTree('trixie', 'arm64', ['nodejs', 'libvulkan1']);
const emulated = (program) => ['qemu-aarch64', '-L', tree, program];
const arm64 = new Foreign(temporaryDirectory(), 'linux-arm64', {
  node: emulated(path.join(tree, 'usr/bin/node')),
  client: emulated,
});

beforeAll(() => arm64.setUp('Linux', ['-static-libstdc++', '-static-libgcc']), INSTALL_MS);

foreignSuite(arm64);
