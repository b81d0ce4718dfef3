// Builds through binding.gyp, packs the result as npm would publish it, and traces with that package.
// It works in a copy, because node-gyp and cmake-js both claim build/.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { lavapipe } = require('../test/support/drivers');
const { fail, root, run } = require('./support/shell');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-prebuild-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));
const source = path.join(scratch, 'source');
const app = path.join(scratch, 'app');

const listing = ['ls-files', '--cached', '--others', '--exclude-standard'];
const files = execFileSync('git', listing, { cwd: root, encoding: 'utf8' }).trim().split('\n');
for (const file of [...files, 'dist'])
  fs.cpSync(path.join(root, file), path.join(source, file), { recursive: true });
fs.symlinkSync(path.join(root, 'node_modules'), path.join(source, 'node_modules'));

// With the headers that came with Node, node-gyp downloads nothing.
const nodePrefix = path.resolve(process.execPath, '../..');
const hasHeaders = fs.existsSync(path.join(nodePrefix, 'include/node/node_api.h'));
const env = { JOBS: 'max', ...(hasHeaders && { npm_config_nodedir: nodePrefix }) };
run('npm', ['run', '--silent', 'build:prebuild'], { cwd: source, env });

fs.mkdirSync(app);
run('npm', ['pack', '--silent', '--ignore-scripts', '--pack-destination', app], { cwd: source });
const [tarball] = fs.readdirSync(app);
fs.rmSync(source, { recursive: true });
fs.writeFileSync(path.join(app, 'package.json'), '{ "private": true }');
run('npm', ['install', '--no-audit', '--no-fund', '--ignore-scripts', `./${tarball}`], { cwd: app });
fs.symlinkSync(path.join(root, 'node_modules/koffi'), path.join(app, 'node_modules/koffi'));
fs.cpSync(path.join(root, 'examples/vulkan.mjs'), path.join(app, 'vulkan.mjs'));

// The example takes the addon's way in; `run` adds the layer's.
const cli = path.join(app, 'node_modules/.bin/gpu-tracer');
run(cli, ['run', '-o', 'app.gputrace', '--', process.execPath, 'vulkan.mjs'], { cwd: app, env: lavapipe() });
const report = JSON.parse(execFileSync(cli, ['report', '--format', 'json', 'app.gputrace'], { cwd: app }));
if (!report.zones.some((row) => row.kind === 'copy')) fail('the packed layer timed no copy.');
run(cli, ['report', '--format', 'html', '-o', 'app.html', 'app.gputrace'], { cwd: app });
