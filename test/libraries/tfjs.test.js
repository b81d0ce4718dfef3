const path = require('node:path');
const { newFolder } = require('../support/run/run');
const { traceProgram, untraced } = require('./support');

test.each([
  ['an ES module that loads the layers late', 'tfjs.mjs'],
  ['a CommonJS program with a model inside a model', 'tfjs.js'],
])('names the layers of %s, and changes no result or error', async (_, file) => {
  const run = await traceProgram([file]);
  expect(run).toMatchObject({ ...(await untraced([file])), notes: [], top: 'big_conv' });
  expect(new Set(run.labels.filter(Boolean))).toEqual(new Set(['small_conv', 'big_conv', 'pool', 'scores']));
  // The last dispatch comes after a layer has thrown, and is in no layer.
  expect(run.labels.at(-1)).toBeUndefined();
});

test('a changed library costs the names and nothing else', async () => {
  const run = await traceProgram(['tfjs.js'], { env: { CHANGED: '1' } });
  expect(run).toMatchObject(await untraced(['tfjs.js']));
  expect(run.notes).toEqual([expect.stringMatching(/TensorFlow\.js .* has no method apply\(\)/)]);
  expect(new Set(run.labels)).toEqual(new Set([undefined]));
});

/** The labels of tfjs-kinds.mjs: a graph model, the same with a branch, and a layer that is trained. */
const KINDS = ['graph/product', 'graph/wave', 'branch/sine', 'trained', 'trained (gradient)'];

describe('graph models and training', () => {
  let plain;
  beforeAll(async () => (plain = await untraced(['tfjs-kinds.mjs'])));

  async function expectLabels(file) {
    const run = await traceProgram([file]);
    expect(run).toMatchObject({ ...plain, notes: [] });
    expect([...new Set(run.labels.filter(Boolean))]).toEqual(KINDS);
    expect(run.labels.at(-1)).toBeUndefined();
  }

  test('are named in the packages', () => expectLabels('tfjs-kinds.mjs'));

  test('are named in a minified bundle', () => {
    const outfile = path.join(newFolder(), 'bundle.mjs');
    const programs = path.join(__dirname, 'programs');
    const webgpu = require.resolve('webgpu', { paths: [programs] });
    require('esbuild').buildSync({
      entryPoints: [path.join(programs, 'tfjs-kinds.mjs')],
      outfile,
      bundle: true,
      minify: true,
      platform: 'node',
      format: 'esm',
      alias: { webgpu },
      external: [webgpu],
      banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
      logLevel: 'error',
    });
    return expectLabels(outfile);
  });
});
