// The places of stacks, calls, zones and samples, under the real compilers, bundlers and test runners.
const fs = require('node:fs');
const path = require('node:path');
const { promisify } = require('node:util');
const { condaEnvironment } = require('../../scripts/support/conda');
const { condaLavapipe } = require('../support/drivers');
const { root, runCli } = require('../support/process');
const { newFolder, traceRun } = require('../support/run/run');
const { readBatches } = require('../../dist/decode/read-trace');
const { stackFrom } = require('../../dist/model/stacks');

const installed = (name) => path.join(__dirname, 'programs/node_modules', name);
const NEWER_NODE = path.join(condaEnvironment('node', ['nodejs=26']), 'bin/node');

/** What stands between « and » is only in the TypeScript. */
const SCENE = `// A compiler drops or adds lines above the code.
«interface Gone {»
«  afterCompiling: true;»
«}»

export function arrangeScene(ms«: number»)«: number» {
  let sum = 0;

  for (const end = Date.now() + ms; Date.now() < end; ) for (let i = 0; i < 1e5; i++) sum += i % 7;
  return sum;
}

export const drawScene = (device«: any», pipeline«: any») => {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.dispatchWorkgroups(1);
  pass.dispatchWorkgroups(2);
  pass.end();
  device.queue.submit([encoder.finish()]);
};
`;
const APP = `import { createGpuTracer } from 'gpu-tracer';
import { arrangeScene, drawScene } from './scene«EXTENSION»';
«type Gone = {»
«};»

export async function runApp() {
  const tracer = createGpuTracer();
  const { gpu } = globalThis« as any»;
  const device = await (await (await gpu).requestAdapter()).requestDevice();
  const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn tiny() {}' });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  for (const step of [drawScene, () => 0, drawScene]) {
    tracer.zone('frame', () => step(device, pipeline));
    await device.queue.onSubmittedWorkDone();
    if (step !== drawScene) for (const hot of [arrangeScene]) hot(300);
  }
  await tracer.close();
  device.destroy();
}
`;
const lineOf = (text, part) => text.split('\n').findIndex((line) => line.includes(part)) + 1;

/** A project with the sources in src/. Its `main` has the statement `start`. */
function createProject(extension, { start = 'runApp();', main = 'main', type = 'commonjs', vitest } = {}) {
  const cwd = fs.realpathSync(newFolder());
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), text);
  };
  const suffix = type === 'module' ? `.${extension}` : '';
  const inLanguage = (text) =>
    text.replace('«EXTENSION»', suffix).replace(/«(.*?)»/g, extension === 'ts' ? '$1' : '');
  write(`src/scene.${extension}`, inLanguage(SCENE));
  write(`src/app.${extension}`, inLanguage(APP));
  write(`src/${main}.${extension}`, `import { runApp } from './app${suffix}';\n${start}\n`);
  write('package.json', JSON.stringify({ name: 'app', type: type === 'module' ? type : undefined }));
  write('tsconfig.json', '{ "compilerOptions": { "target": "es2022", "module": "commonjs" } }');
  // The package is an ES module, which not every one of these tools could load.
  write('gpu.cjs', "globalThis.gpu = import('webgpu').then(({ create }) => create([]));");
  fs.mkdirSync(path.join(cwd, 'node_modules'));
  const links = { 'gpu-tracer': root, webgpu: installed('webgpu'), ...(vitest && { vitest }) };
  for (const [name, target] of Object.entries(links))
    fs.symlinkSync(target, path.join(cwd, 'node_modules', name));
  return { cwd, write, source: (name) => `src/${name}.${extension}` };
}

async function placesOf({ cwd }, [node, ...args]) {
  const run = await traceRun([node, '--require', './gpu.cjs', ...args], {
    cwd,
    flags: ['--stacks', '--cpu'],
    env: condaLavapipe(),
  });
  expect(run).toMatchObject({ status: 0 });
  const [{ dispatches, zones }, { findings }] = await Promise.all([run.read(), run.report()]);
  let call;
  for await (const { marks } of readBatches(run.trace))
    call ??= marks.find(({ name }) => name?.text === 'createShaderModule');
  return {
    run,
    dispatches: dispatches.slice(0, 2).map(({ caller }) => caller),
    zone: zones.find(({ name }) => name === 'frame').source,
    call: stackFrom(call.process, call.stack).caller,
    hot: findings.find(({ type }) => type === 'javascript').functions[0],
  };
}

/** V8 gives a sample no column, so code on one line has no `hottestLine`. */
async function expectSourcePlaces(project, command, { isOneLine = false } = {}) {
  const { dispatches, zone, call, hot } = await placesOf(project, command);
  const [scene, app] = [project.source('scene'), project.source('app')];
  expect({ dispatches, zone, call, hot }).toEqual({
    dispatches: ['Workgroups(1)', 'Workgroups(2)'].map((part) => ({
      file: scene,
      line: lineOf(SCENE, part),
      function: 'drawScene',
    })),
    zone: { file: app, line: lineOf(APP, 'tracer.zone'), function: 'runApp' },
    call: { file: app, line: lineOf(APP, 'createShaderModule'), function: 'runApp' },
    hot: {
      file: scene,
      line: lineOf(SCENE, 'function arrangeScene'),
      function: 'arrangeScene',
      hottestLine: isOneLine ? undefined : lineOf(SCENE, 'sum +='),
      idleNs: expect.any(Number),
      nativeNs: expect.any(Number),
    },
  });
}

const NODE = process.execPath;

test.each(['commonjs', 'module'])('tsx, in a package of the type %s', (type) => {
  const command = [NODE, '--import', installed('tsx/dist/loader.mjs'), 'src/main.ts'];
  return expectSourcePlaces(createProject('ts', { type }), command, { isOneLine: true });
});

test('ts-node', () =>
  expectSourcePlaces(createProject('ts'), [NODE, installed('ts-node/dist/bin.js'), '-T', 'src/main.ts']));

test("Node's own stripping of types", () =>
  expectSourcePlaces(createProject('ts', { type: 'module' }), [NEWER_NODE, 'src/main.ts']));

test.each([
  ['vitest 4', NODE, 'vitest4'],
  ['vitest 5', NEWER_NODE, 'vitest'],
])('%s', (_, node, name) => {
  const start = "import { test } from 'vitest'; import '../gpu.cjs'; test('app', runApp);";
  const project = createProject('ts', { start, main: 'app.test', type: 'module', vitest: installed(name) });
  project.write(
    'vitest.config.js',
    `export default { test: { server: { deps: { external: [${JSON.stringify(root)}, /gpu\\.cjs/] } } } };`,
  );
  // Its other pool kills the process as soon as the test is over, which costs the last samples.
  return expectSourcePlaces(project, [node, 'node_modules/vitest/vitest.mjs', '--run', '--pool=threads']);
});

async function webpack(options) {
  const project = createProject('js');
  const stats = await promisify(require(installed('webpack')))({
    context: project.cwd,
    entry: './src/main.js',
    target: 'node',
    externals: { 'gpu-tracer': 'commonjs gpu-tracer' },
    output: { path: path.join(project.cwd, 'dist') },
    ...options,
  });
  expect(stats.compilation.errors).toEqual([]);
  return project;
}

test.each([
  ['its default for development, which has no map', { mode: 'development' }],
  ['eval-source-map', { mode: 'development', devtool: 'eval-source-map' }],
  ['a minified build', { mode: 'production', devtool: 'source-map' }],
])('webpack, with %s', async (_, options) => {
  const isOneLine = options.mode === 'production';
  await expectSourcePlaces(await webpack(options), [NODE, 'dist/main.js'], { isOneLine });
});

function esbuild(options) {
  const project = createProject('ts');
  require(installed('esbuild')).buildSync({
    absWorkingDir: project.cwd,
    entryPoints: ['src/main.ts'],
    outfile: 'dist/main.js',
    bundle: true,
    platform: 'node',
    packages: 'external',
    ...options,
  });
  return project;
}

test.each([
  ['a bundle', { sourcemap: 'inline' }, []],
  ['a minified bundle', { sourcemap: true, minify: true }, []],
  ['the same under --enable-source-maps', { sourcemap: true, minify: true }, ['--enable-source-maps']],
])('esbuild, with %s', (_, options, flags) =>
  expectSourcePlaces(esbuild(options), [NODE, ...flags, 'dist/main.js'], { isOneLine: options.minify }),
);

test("without a map, each place is the bundle's, with its column", async () => {
  const project = esbuild({ minify: true });
  const file = 'dist/main.js';
  const code = fs.readFileSync(path.join(project.cwd, file), 'utf8');
  const { run, dispatches, zone, call, hot } = await placesOf(project, [NODE, 'dist/main.js']);
  const at = (text) => ({ file, line: 1, column: code.indexOf(text) + 1 });
  expect({ dispatches, zone, call }).toMatchObject({
    dispatches: [at('dispatchWorkgroups(1)'), at('dispatchWorkgroups(2)')],
    zone: at('zone("frame"'),
    call: at('createShaderModule'),
  });
  expect(hot).toMatchObject({ file, line: 1 });
  expect(code.slice(hot.column - 1)).toMatch(/^\(\w\)\{let \w=0;for/);
  expect(run.stderr).toMatch(new RegExp(` +main\\.js:1:${hot.column}$`, 'm'));
  const { stdout } = await runCli(['report', run.trace, '--by', 'line']);
  for (const { column } of dispatches) expect(stdout).toContain(`main.js:1:${column} `);
});
