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
