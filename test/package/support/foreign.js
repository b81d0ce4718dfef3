// The tarball on another platform: unpacked beside the simulated driver and the C++ client, both built for it.
const fs = require('node:fs');
const path = require('node:path');
const { TOOLCHAINS } = require('../../../scripts/prebuild/toolchains');
const { copyVulkanHeaders } = require('../../../scripts/source/gyp');
const { driver } = require('../../support/drivers');
const { root, run } = require('../../support/process');
const { assertClean, runProgram } = require('../../support/program');
const { simulated } = require('../../support/simulated/driver');
const { INSTALL_MS, tarball } = require('./project');

const build = async (command, ...args) => assertClean(await run(command, args, { timeoutMs: INSTALL_MS }));

class Foreign {
  /** `node` holds the words that start that platform's Node, and `client` those that start the C++ client there. */
  constructor(parent, target, { node, client, env }) {
    Object.assign(this, { target, node, env, scratch: path.join(parent, target) });
    this.folder = path.join(parent, 'my prøjekt 日本');
    this.built = path.join(this.folder, 'build/Release');
    this.client = client(path.join(this.built, 'vulkan_client'));
  }

  /** Returns a way to compile more for that platform. */
  async setUp(system, linkFlags) {
    fs.mkdirSync(this.folder);
    await build('tar', '-xf', tarball, '--strip-components=1', '-C', this.folder);
    fs.cpSync(path.join(root, 'test/support'), path.join(this.folder, 'test/support'), { recursive: true });
    fs.mkdirSync(path.join(this.folder, 'node_modules'));
    fs.symlinkSync(path.join(root, 'node_modules/koffi'), path.join(this.folder, 'node_modules/koffi'));

    const { tools, compiler } = TOOLCHAINS[this.target]();
    const include = `-I${copyVulkanHeaders(path.join(this.scratch, 'include'))}`;
    const definitions = Object.entries({
      SYSTEM_NAME: system,
      UNITY_BUILD: 'ON',
      CXX_COMPILER: tools + compiler,
      CXX_FLAGS: [include, ...linkFlags].join(' '),
    }).map(([name, value]) => `-DCMAKE_${name}=${value}`);
    await build('cmake', '-S', 'test/driver', '-B', this.scratch, ...definitions);
    await build(
      'cmake',
      '--build',
      this.scratch,
      '--parallel',
      '2',
      '--target',
      'sim_driver',
      'vulkan_client',
    );
    fs.cpSync(path.join(this.scratch, 'Release'), this.built, { recursive: true });
    return (...args) => build(tools + compiler, include, ...linkFlags, ...args);
  }

  #environment(settings) {
    return { ...simulated(settings), ...driver(path.join(this.built, 'sim_driver.json')), ...this.env };
  }

  /** As runProgram. */
  program(program, { driver: settings, ...options } = {}) {
    const command = [...this.node, path.join(this.folder, 'test/support/program-main.js')];
    return runProgram(program, { ...options, command, env: this.#environment(settings), timeoutMs: 170_000 });
  }

  /** Runs `gpu-tracer` with these arguments. */
  cli(args, settings) {
    const [command, ...words] = [...this.node, 'dist/cli/main.js', ...args];
    return run(command, words, {
      cwd: this.folder,
      env: this.#environment({ keepRuns: false, ...settings }),
    });
  }

  /** Traces `command` with `gpu-tracer run`, and resolves to the path of the trace. */
  async trace(name, command, { flags = [], driver: settings } = {}) {
    const file = `${name} é.gputrace`;
    assertClean(await this.cli(['run', '-o', file, ...flags, '--', ...command], settings));
    return path.join(this.folder, file);
  }
}

module.exports = { Foreign };
