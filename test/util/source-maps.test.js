// How a script's map is found and read. test/libraries has the real compilers and bundlers.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { transformSync } = require('esbuild');
const { nameAt } = require('../../dist/util/source-maps/function-names');
const { root, runNode, temporaryDirectory } = require('../support/process');

const directory = fs.realpathSync(temporaryDirectory());

const SOURCE = `interface Gone {
  afterCompiling: true;
}
function renderScene(tracer: any): void {
  if (tracer) tracer.zone('frame', () => {});
  else throw new Error('never');
}
module.exports = (tracer: any) => [renderScene, renderScene].pop()!(tracer);
`;
const compile = (options) =>
  transformSync(SOURCE, { loader: 'ts', format: 'cjs', minify: true, sourcefile: 'scene.ts', ...options });
const inline = (map) => `\n//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`;

/** Writes the files, and has the function that `load` evaluates to begin a zone. Returns that zone's source. */
async function sourceOfZone(files, load, { flags = [], env } = {}) {
  const cwd = fs.mkdtempSync(path.join(directory, 'project-'));
  const main = `const fs = require('node:fs');
    const tracer = require(${JSON.stringify(root)}).createGpuTracer();
    const format = Error.prepareStackTrace;
    const stacks = [0, 1].map((i) => (i && (${load})(tracer), new Error().stack));
    const isSame = stacks[0] === stacks[1] && format === Error.prepareStackTrace;
    console.log(JSON.stringify({ ...[...tracer.closeSync()][0].source, isSame }));`;
  for (const [file, text] of Object.entries({ ...files, 'main.js': main })) {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), text);
  }
  const { stdout, stderr } = await runNode([...flags, 'main.js'], { cwd, env });
  const { isSame, file, ...rest } = JSON.parse(stdout || JSON.stringify({ isSame: stderr }));
  expect(isSame).toBe(true);
  return { file: file.replace(cwd + path.sep, ''), ...rest };
}

const IN_SOURCE = { file: 'scene.ts', line: 5, function: 'renderScene' };
const THROUGH_HOOK = `(require.extensions['.ts'] = (module, file) =>
  module._compile(fs.readFileSync('compiled', 'utf8'), file), require('./scene.ts'))`;

test.each([[[]], [['--enable-source-maps']]])(
  'a map that only V8 has seen gives the line and the name, with the flags %j',
  async (flags) => {
    const files = { 'scene.ts': SOURCE, compiled: compile({ sourcemap: 'inline' }).code };
    expect(await sourceOfZone(files, THROUGH_HOOK, { flags })).toEqual(IN_SOURCE);
  },
);

test("code that was compiled in memory without a map does not pass for its source's", async () => {
  const { code } = compile();
  expect(await sourceOfZone({ 'scene.ts': SOURCE, compiled: code }, THROUGH_HOOK)).toEqual({
    file: 'scene.ts (compiled)',
    line: 1,
    column: code.indexOf('zone(') + 1,
    function: expect.stringMatching(/^\w$/),
  });
});

const EVALUATED = `((module) => (eval(fs.readFileSync('compiled', 'utf8')), module.exports))({})`;

test('evaluated code is known by its sourceURL, and follows its map', async () => {
  const { code, map } = compile({ sourcemap: true, sourcesContent: false });
  const compiled = `${code}${inline(JSON.parse(map))}\n//# sourceURL=evaluated.js`;
  expect(await sourceOfZone({ compiled }, EVALUATED)).toEqual(IN_SOURCE);
});

test('the search for a map leaves the counts of coverage alone', async () => {
  const folder = fs.mkdtempSync(path.join(directory, 'coverage-'));
  const compiled = `${compile().code}\n//# sourceURL=evaluated.js`;
  await sourceOfZone({ compiled }, EVALUATED, { env: { NODE_V8_COVERAGE: folder } });
  const { result } = JSON.parse(fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0]), 'utf8'));
  const [topLevel] = result.find(({ url }) => url.endsWith('/main.js')).functions;
  expect(topLevel.isBlockCoverage).toBe(true);
});

const { code: MINIFIED, map: MAP_TEXT } = compile({ sourcemap: true, sourcesContent: false });
const MAP = JSON.parse(MAP_TEXT);
const NAMED = `${MINIFIED}//# sourceMappingURL=maps/scene.map`;

test.each([
  ['a root', { ...MAP, sourceRoot: '../src' }, 'src/scene.ts'],
  ['sections', { version: 3, sections: [{ offset: { line: 0, column: 0 }, map: MAP }] }, 'maps/scene.ts'],
])('a map with %s is read', async (_, map, file) => {
  const files = { 'scene.js': NAMED, 'maps/scene.map': JSON.stringify(map) };
  expect(await sourceOfZone(files, "require('./scene.js')")).toEqual({ ...IN_SOURCE, file });
});

test("a package's map is followed, unless it leads out of node_modules", async () => {
  const inPackage = (sourceRoot) =>
    sourceOfZone({ 'node_modules/a/index.js': MINIFIED + inline({ ...MAP, sourceRoot }) }, "require('a')");
  expect(await inPackage('src')).toEqual({ ...IN_SOURCE, file: 'node_modules/a/src/scene.ts' });
  expect(await inPackage('../..')).toMatchObject({ file: 'node_modules/a/index.js', line: 1 });
});

test('a map that is a pipe is not waited for', async () => {
  const pipe = path.join(directory, 'pipe');
  execFileSync('mkfifo', [pipe]);
  const files = { 'scene.js': `${MINIFIED}//# sourceMappingURL=${pipe}` };
  expect(await sourceOfZone(files, "require('./scene.js')")).toMatchObject({
    file: 'scene.js',
    column: MINIFIED.indexOf('zone(') + 1,
  });
});

test('jest, which compiles with Babel, gives the line in the source', async () => {
  const cwd = fs.mkdtempSync(path.join(directory, 'jest-'));
  fs.writeFileSync(path.join(cwd, 'package.json'), '{ "jest": { "cacheDirectory": "cache" } }');
  fs.writeFileSync(
    path.join(cwd, 'a.test.js'),
    `const tracer = require(${JSON.stringify(root)}).createGpuTracer();\n\n\n\n` +
      `test('a', () => { if (tracer) { tracer.zone('frame', () => {}); }\n` +
      `expect([...tracer.closeSync()][0].source).toEqual({ file: __filename, line: 5 }); });`,
  );
  const { status, stderr } = await runNode(
    [require.resolve('jest/bin/jest'), '--transformIgnorePatterns', root],
    { cwd },
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining('1 passed')]);
});

// ▸ is where the function is said to begin.
test.each([
  ['▸export async function* walk(tree) {', 'walk'],
  ['function ▸walk(tree) {', 'walk'],
  ['function walk<T>▸(tree: T) {', 'walk'],
  ['const walk: Walker = async ▸(tree) => {', 'walk'],
  ['let a=1,größe=▸b=>b', 'größe'],
  ['items.map(▸(item) => item)', undefined],
  ['const total = ▸count + 1;', undefined],
  ['  ▸walk(tree) {', undefined],
])('the function in %j is called %s', (line, name) => {
  expect(nameAt(line.replace('▸', ''), line.indexOf('▸') + 1)).toBe(name);
});
