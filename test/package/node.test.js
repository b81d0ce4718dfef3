// The ways in which Node programs are written, tested, bundled and deployed.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { exports: entries } = require('../../package.json');
const { root, temporaryDirectory } = require('../support/process');
const { Project, tool } = require('./support/project');

const directory = temporaryDirectory();
/** Those that export something. */
const ENTRIES = Object.keys(entries)
  .filter((entry) => entries[entry].types)
  .map((entry) => path.posix.join('gpu-tracer', entry));

let project;
beforeAll(async () => {
  project = await new Project(directory).install();
  project.lend('node_modules/@opentelemetry');
  project.lend('node_modules/@playwright');
});

test.each(ENTRIES)('import and require of %s give the very same names', async (entry) => {
  const program = `const required = require('${entry}');
    import('${entry}').then((imported) => console.log(JSON.stringify(
      Object.keys(required).map((name) => [name, imported[name] === required[name]]))));`;
  const names = JSON.parse((await project.run(['node', '-e', program])).stdout);
  expect(names.length).toBeGreaterThan(0);
  expect(names.filter(([, same]) => !same)).toEqual([]);
});

test('TypeScript knows the types, through import and through require', async () => {
  const source = `import { createGpuTracer, type Zone } from 'gpu-tracer';
    import { measure } from 'gpu-tracer/bench';
    export const zones: Zone[] = [...createGpuTracer().collect()];
    // @ts-expect-error
    createGpuTracer({ detail: 'everything' });
    // @ts-expect-error
    export const wrong: number = measure;`;
  const files = ['typed.cts', 'typed.mts'];
  for (const file of files) project.write(file, source);
  const types = ['--typeRoots', path.join(root, 'node_modules/@types'), '--types', 'node'];
  const { stdout, status } = await project.attempt([
    tool('tsc'),
    '--noEmit',
    '--strict',
    '--module',
    'node16',
    ...types,
    ...files,
  ]);
  expect([stdout, status]).toEqual(['', 0]);
});

test('it attaches from a Worker', async () => {
  const program =
    "new (require('node:worker_threads').Worker)('./webgpu.mjs', { argv: ['worker.gputrace'] })";
  await project.run(['node', '-e', program]);
  await project.expectExampleIn('worker.gputrace');
});

test('it attaches inside jest, whose process.env is a copy', async () => {
  for (const name of ['first', 'second']) {
    project.write(
      `${name}.test.js`,
      `test('traces', async () => {
      process.argv[2] = '${name}.gputrace';
      await import('./webgpu.mjs');
    }, 170_000);`,
    );
  }
  project.write('jest.config.json', '{ "transform": {} }');
  // Both files run in one process, each with its own copy of every module.
  await project.run(['node', '--experimental-vm-modules', tool('jest'), '--runInBand', '--forceExit']);
  await project.expectExampleIn('first.gputrace');
  await project.expectExampleIn('second.gputrace');
});

test('it works from a node_modules that cannot be written', async () => {
  const locked = await new Project(directory).install();
  // The checkout may be closed to the user below.
  fs.rmSync(locked.path('node_modules/webgpu'));
  fs.cpSync(path.join(root, 'examples/node_modules/webgpu'), locked.path('node_modules/webgpu'), {
    recursive: true,
  });
  for (const folder of [directory, locked.folder]) fs.chmodSync(folder, 0o777);
  execFileSync('chmod', ['-R', 'a=rX', locked.path('node_modules')]);
  // Root may write anywhere.
  const user =
    process.getuid() === 0 ? ['/usr/bin/setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'] : [];
  try {
    const { stderr } = await locked.attempt([...user, 'sh', '-c', ': > node_modules/gpu-tracer/probe']);
    expect(stderr).toContain('Permission denied');
    await locked.run([
      ...user,
      'node_modules/.bin/gpu-tracer',
      'run',
      '-o',
      'run.gputrace',
      '--',
      'node',
      'webgpu.mjs',
      'api.gputrace',
    ]);
  } finally {
    execFileSync('chmod', ['-R', 'u+w', locked.path('node_modules')]);
  }
  await locked.expectExampleIn('api.gputrace');
  await locked.expectExampleIn('run.gputrace');
});

describe('bundled with esbuild', () => {
  const bundle = (file, outfile, ...flags) =>
    project.run([
      tool('esbuild'),
      file,
      '--bundle',
      '--platform=node',
      '--external:webgpu',
      `--outfile=${outfile}`,
      ...flags,
    ]);

  beforeAll(() => {
    // CommonJS has no await at the top level.
    const example = fs.readFileSync(project.path('webgpu.mjs'), 'utf8');
    const wrapped = example
      .replace(/^import (.*) from 'webgpu';$/m, "(async () => { const $1 = await import('webgpu');")
      .replace('{ output }', '{ output, console: true }');
    project.write('app.mjs', `${wrapped}})();`);
  });

  test('as CommonJS, it finds its libraries and its Worker in node_modules', async () => {
    await bundle('app.mjs', 'out/app.cjs', '--minify');
    const { stderr } = await project.run(['node', 'out/app.cjs', 'cjs.gputrace']);
    await project.expectExampleIn('cjs.gputrace');
    expect(stderr).toContain('attract');
  });

  test('away from node_modules, or beside another version, it says what to install', async () => {
    const away = path.join(directory, 'away');
    await bundle('app.mjs', path.join(away, 'app.cjs'));
    const modules = path.join(away, 'node_modules');
    fs.mkdirSync(path.join(modules, 'gpu-tracer'), { recursive: true });
    fs.symlinkSync(project.path('node_modules/webgpu'), path.join(modules, 'webgpu'));
    const failure = async () => (await project.attempt(['node', path.join(away, 'app.cjs')])).stderr;
    expect(await failure()).toMatch(
      /GpuTracerError: .* is in a bundle.* not installed.*"npm install gpu-tracer@\d/,
    );
    fs.writeFileSync(path.join(modules, 'gpu-tracer/package.json'), '{ "version": "0.0.1" }');
    expect(await failure()).toMatch(/GpuTracerError: .* installed near it is 0\.0\.1\. Run "npm install/);
  });

  test('as an ES module, it names the flag that makes it work', async () => {
    await bundle('webgpu.mjs', 'out/app.mjs', '--format=esm');
    const { stderr } = await project.attempt(['node', 'out/app.mjs']);
    const [, flag] = /GpuTracerError: .* with esbuild, (\S+)\.$/m.exec(stderr);
    await bundle('webgpu.mjs', 'out/app.mjs', '--format=esm', flag);
    await project.run(['node', 'out/app.mjs', 'esm.gputrace']);
    await project.expectExampleIn('esm.gputrace');
  });
});
