// A user's project, in which the package is installed and its command is run.
const fs = require('node:fs');
const path = require('node:path');
const { root, start, temporaryDirectory } = require('../../support/process');
const { simulated, simulatedHostClock } = require('../../support/simulated/driver');

const parent = temporaryDirectory();

/** The command that runs app.js with one of its workloads. */
const app = (workload) => [process.execPath, path.join(__dirname, 'app.js'), workload];

class Project {
  folder = fs.mkdtempSync(path.join(parent, 'project-'));

  constructor() {
    fs.mkdirSync(this.path('node_modules'));
    fs.symlinkSync(root, this.path('node_modules/gpu-tracer'));
  }

  path(file) {
    return path.join(this.folder, file);
  }

  read(file) {
    return fs.readFileSync(this.path(file), 'utf8');
  }

  write(file, contents) {
    fs.writeFileSync(this.path(file), contents);
  }

  /** Starts Node in the project, on the simulated driver and the simulated host clock. */
  startNode(args, env) {
    const options = { cwd: this.folder, env: { ...simulated(), ...simulatedHostClock(), ...env } };
    return start(process.execPath, args, options);
  }

  /** Starts `gpu-tracer` with these arguments. */
  start(args, env) {
    const { bin } = JSON.parse(this.read('node_modules/gpu-tracer/package.json'));
    return this.startNode([path.join('node_modules/gpu-tracer', bin['gpu-tracer']), ...args], env);
  }

  /** Runs `gpu-tracer`, and expects the exit status 0. */
  async run(args, env) {
    const ended = await this.start(args, env).done;
    expect(ended).toMatchObject({ status: 0, stderr: expect.any(String) });
    return ended;
  }

  /** Traces a workload of app.js into `file`. */
  trace(file, workload, env) {
    return this.run(['run', '-o', file, '--', ...app(workload)], env);
  }

  async report(...args) {
    return JSON.parse((await this.run(['report', '--format', 'json', ...args])).stdout);
  }
}

module.exports = { Project, app };
