// Runs `gpu-tracer explain` and `tune` in a folder that has the `webgpu` package.
const fs = require('node:fs');
const path = require('node:path');
const { swiftShader } = require('../drivers');
const { root, startCli, temporaryDirectory } = require('../process');

const parent = temporaryDirectory();

const programOf = (file, ...args) => [process.execPath, path.join(__dirname, file), ...args];

/** Its `temporary` folder is that of the commands. */
function newProject(driver = swiftShader) {
  const cwd = fs.mkdtempSync(path.join(parent, 'project-'));
  const temporary = path.join(cwd, 'tmp');
  fs.mkdirSync(temporary);
  fs.symlinkSync(path.join(root, 'examples/node_modules'), path.join(cwd, 'node_modules'));
  const start = (args, env) => startCli(args, { cwd, env: { ...driver(), TMPDIR: temporary, ...env } });
  const run = (args, env) => start(args, env).done;
  return {
    cwd,
    temporary,
    start,
    run,
    path: (file) => path.join(cwd, file),
    write: (file, text) => fs.writeFileSync(path.join(cwd, file), text),
    /** The report, with how the command ended. */
    async json([command, ...args], env) {
      const ended = await run([command, '--format=json', ...args], env);
      if (!ended.stdout) throw new Error(ended.stderr);
      return { ...ended, ...JSON.parse(ended.stdout) };
    },
  };
}

/** Writes a capture with these buffers, at the bindings of group 0, as if `wgsl` had changed none of them. */
function writeCapture(folder, wgsl, buffers, fields) {
  const fixture = JSON.parse(
    fs.readFileSync(path.join(root, 'test/fixtures/v1.capture/capture.json'), 'utf8'),
  );
  fs.mkdirSync(folder);
  buffers.forEach((values, index) => fs.writeFileSync(path.join(folder, `${index}.before.bin`), values));
  const capture = {
    ...fixture,
    name: 'kernel',
    wgsl,
    entryPoint: 'main',
    constants: {},
    immediates: [],
    bindings: buffers.map((_, binding) => ({ group: 0, binding, resource: binding })),
    resources: buffers.map(({ byteLength }) => ({ kind: 'buffer', bytes: byteLength, isStorage: true })),
    ...fields,
  };
  fs.writeFileSync(path.join(folder, 'capture.json'), JSON.stringify(capture));
  fs.writeFileSync(path.join(folder, 'kernel.wgsl'), wgsl);
}

/** The kernels of limits-app.mjs, each with the limit that is planted in it. */
const PLANTED = {
  stream: 'bandwidth',
  grind: 'arithmetic',
  scatter: 'scatteredAccess',
  narrow: 'tooLittleWork',
  lopsided: 'divergence',
  crowd: 'contention',
};

/** Explains one of those, and expects the counts that the program prints. */
async function explainPlanted(project, name, env) {
  const report = await project.json(['explain', name, '--', ...programOf('limits-app.mjs')], {
    ONLY: name,
    ...env,
  });
  const { kernel, limit, ...truth } = JSON.parse(/^\{"kernel".*/m.exec(report.stderr)[0]);
  expect([kernel, limit]).toEqual([name, expect.any(String)]);
  expect(report.counts).toMatchObject({ flops: 0, atomics: 0, ...truth });
  return report;
}

module.exports = { PLANTED, explainPlanted, newProject, programOf, writeCapture };
