// A user's project, outside the checkout, in which the package is installed and used.
const fs = require('node:fs');
const path = require('node:path');
const { name, version } = require('../../../package.json');
const { swiftShader } = require('../../support/drivers');
const { root, run } = require('../../support/process');
const { readZones } = require('../../support/trace');

const tarball = path.join(root, `${name}-${version}.tgz`);
if (!fs.existsSync(tarball)) throw new Error(`${tarball} is missing. Run \`npm run package\`.`);

/** Long enough for a build from source on a busy machine. */
const INSTALL_MS = 900_000;
const EXAMPLE_DISPATCHES = { scatter: 1, attract: 20, advance: 20 };

const tool = (command) => path.join(root, 'node_modules/.bin', command);

/** A PATH with Node, npm and what their shell scripts call, and so no compiler. */
function barePath(folder, node) {
  fs.mkdirSync(folder);
  fs.symlinkSync(node, path.join(folder, 'node'));
  for (const command of ['npm', 'npx', 'sh', 'sed', 'dirname', 'uname']) {
    const places = process.env.PATH.split(path.delimiter).map((place) => path.join(place, command));
    fs.symlinkSync(places.find(fs.existsSync), path.join(folder, command));
  }
  return folder;
}

class Project {
  /** Every project's path has a space and letters outside ASCII. */
  constructor(parent, node = process.execPath) {
    this.folder = fs.mkdtempSync(path.join(parent, 'my prøjekt 日本 '));
    this.installed = this.path('node_modules/gpu-tracer');
    this.prebuild = path.join(this.installed, `prebuilds/${process.platform}-${process.arch}`);
    // What `npm run` has set for the checkout would point the project's npm at it.
    const inherited = Object.keys(process.env).filter((key) =>
      /^npm_(package|lifecycle|config_local)/.test(key),
    );
    this.env = {
      ...Object.fromEntries(inherited.map((key) => [key, undefined])),
      ...swiftShader(),
      PATH: barePath(this.path('bin'), node),
      npm_config_audit: 'false',
      npm_config_fund: 'false',
    };
    this.write('package.json', '{ "private": true }');
    fs.cpSync(path.join(root, 'examples/webgpu.mjs'), this.path('webgpu.mjs'));
  }

  path(file) {
    return path.join(this.folder, file);
  }

  write(file, text) {
    fs.writeFileSync(this.path(file), text);
  }

  attempt([command, ...args], env) {
    return run(command, args, { cwd: this.folder, env: { ...this.env, ...env }, timeoutMs: INSTALL_MS });
  }

  /** Like attempt, but rejects unless the command succeeds. */
  async run(words, env) {
    const ended = await this.attempt(words, env);
    if (ended.status !== 0) throw new Error(`${words.join(' ')} failed:\n${ended.stdout}${ended.stderr}`);
    return ended;
  }

  /** Runs the installer, and then lends the project the examples' WebGPU. */
  async install(words = ['npm', 'install', tarball], env = {}) {
    await this.run(words, env);
    this.lend('examples/node_modules/webgpu');
    return this;
  }

  lend(module) {
    fs.symlinkSync(path.join(root, module), this.path(`node_modules/${path.basename(module)}`));
  }

  /** Expects the trace `file` to hold every dispatch of the WebGPU example. */
  async expectExampleIn(file) {
    const { zones, dropped, complete } = await readZones(path.resolve(this.folder, file));
    const counts = {};
    for (const zone of zones.filter(({ kind, durationNs }) => kind === 'dispatch' && durationNs > 0)) {
      counts[zone.name] = (counts[zone.name] ?? 0) + 1;
    }
    expect({ counts, dropped, complete }).toEqual({ counts: EXAMPLE_DISPATCHES, dropped: 0, complete: true });
  }

  /** Traces the example through the API and through the command line, and reports on it. */
  async expectToTrace() {
    await this.run(['node', 'webgpu.mjs', 'api.gputrace']);
    await this.expectExampleIn('api.gputrace');
    const npx = ['npx', '--no', 'gpu-tracer'];
    const untraced = ['sh', '-c', 'GPU_TRACER_ENABLED=0 node webgpu.mjs'];
    const { stderr } = await this.run([...npx, 'run', '-o', 'run.gputrace', '--', ...untraced]);
    expect(stderr).toMatch(/attract +\S* +20 /);
    await this.expectExampleIn('run.gputrace');
    await this.run([...npx, 'report', '--format', 'html', '-o', 'run.html', 'run.gputrace']);
    expect(fs.readFileSync(this.path('run.html'), 'utf8')).toContain('<title>GPU trace</title>');
  }
}

module.exports = { INSTALL_MS, Project, tarball, tool };
