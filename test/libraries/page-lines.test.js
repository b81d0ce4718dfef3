// The lines of pages that Vite and webpack serve or have built.
const fs = require('node:fs');
const path = require('node:path');
const { tracePage } = require('../support/pages/run');
const { DEFINE_RUN, KIT_FOLDER, placesOf, sceneSource } = require('../support/pages/scenes');
const { useSite } = require('../support/pages/site');
const { runNode, startNode, temporaryDirectory } = require('../support/process');

const modules = path.join(__dirname, 'programs/node_modules');
const vite = path.join(modules, 'vite/bin/vite.js');
const directory = fs.realpathSync(temporaryDirectory());
const project = path.join(directory, 'app');
const url = useSite(path.join(project, 'dist'));

const FILES = {
  'index.html':
    '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/src/main.js"></script>',
  'src/start.js': `import { openDevice } from './kit.mjs';\nexport async function start() {${DEFINE_RUN} return kit; }`,
  'src/kit.mjs': fs.readFileSync(path.join(KIT_FOLDER, 'kit.mjs')),
  'src/main.js': `import { dispatchOnce } from 'engine';
    import { start } from './start.js';
    start().then(async (kit) => {
      run('library', function callEngine(pass) { dispatchOnce(pass); });
      await import('./page.ts');
      await import('../../shared/src/outside.ts');
      await kit.read();
      new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).onmessage = () => (document.title = 'done');
    });`,
  'src/worker.js': `import { start } from './start.js';
    start().then(async (kit) => (await import('./inWorker.ts'), await kit.read(), postMessage(0)));`,
  'src/page.ts': sceneSource('page'),
  'src/inWorker.ts': sceneSource('inWorker'),
  '../shared/src/outside.ts': sceneSource('outside'),
  'node_modules/engine/package.json':
    '{ "name": "engine", "version": "1.0.0", "type": "module", "main": "index.js" }',
  'node_modules/engine/index.js':
    'export function dispatchOnce(pass) {\n  pass.dispatchWorkgroups(1);\n}\nglobalThis.notInlined = dispatchOnce;',
  'package.json': '{ "name": "app" }',
  'vite.config.mjs': "export default { worker: { format: 'es' }, server: { fs: { allow: ['..'] } } };",
  'loader.js': `module.exports = function (source) {
    const options = { loader: 'ts', sourcemap: 'external', sourcefile: this.resourcePath };
    const { code, map } = require(${JSON.stringify(require.resolve('esbuild'))}).transformSync(source, options);
    this.callback(null, code, JSON.parse(map));
  };`,
  'webpack.js': `const [mode, devtool] = process.argv.slice(2);
    const rules = [{ test: /ts$/, loader: require.resolve('./loader.js') }];
    const config = { mode, devtool, entry: './src/main.js', module: { rules }, output: { clean: true, module: false } };
    require(${JSON.stringify(path.join(modules, 'webpack'))})(config, (error, stats) => {
      if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
      require('node:fs').writeFileSync('dist/index.html', '<!doctype html><script src="main.js"></script>');
    });`,
};

beforeAll(() => {
  for (const [file, text] of Object.entries(FILES)) {
    fs.mkdirSync(path.dirname(path.join(project, file)), { recursive: true });
    fs.writeFileSync(path.join(project, file), text);
  }
});

async function traceBuilt(...command) {
  expect(await runNode(command, { cwd: project })).toMatchObject({ status: 0 });
  return tracePage(url(), { flags: ['--stacks'] });
}

async function expectSourceLines(run) {
  const { places, warnings } = await placesOf(run);
  const inScene = (file) => ({ file, line: 5, function: 'drawScene' });
  expect(places).toMatchObject({
    page: inScene('src/page.ts'),
    inWorker: inScene('src/inWorker.ts'),
    outside: inScene(expect.stringMatching(/^(…|shared)\/src\/outside.ts$/)),
    library: { file: 'node_modules/engine/index.js', line: 2 },
  });
  const { stack } = (await run.read()).dispatches.find(({ name }) => name === 'library');
  expect(stack[1]).toMatchObject({ file: 'src/main.js', line: 4 });
  expect(warnings.join()).not.toContain('compiled');
  expect(fs.readFileSync(run.trace, 'latin1')).not.toContain(path.basename(directory));
}

test("Vite's development server", async () => {
  const server = startNode([vite, '--host=127.0.0.1', '--port=0'], { cwd: project, env: { NO_COLOR: '1' } });
  try {
    const [address] = await server.waitFor(/http:\S+/);
    await expectSourceLines(await tracePage(address, { flags: ['--stacks'] }));
  } finally {
    server.child.kill();
    await server.done;
  }
});

test("Vite's build", async () => expectSourceLines(await traceBuilt(vite, 'build', '--sourcemap')));

test.each([
  ['development', 'eval-source-map'],
  ['production', 'source-map'],
])("webpack's %s build with %s", async (...args) =>
  expectSourceLines(await traceBuilt('webpack.js', ...args)),
);

test("webpack's eval has no map, so its lines are marked, and the remedy is given", async () => {
  const run = await traceBuilt('webpack.js', 'development', 'eval');
  expect((await placesOf(run)).places.page.file).toBe('src/page.ts (compiled)');
  expect(run.stderr).toContain("devtool: 'source-map'");
});
